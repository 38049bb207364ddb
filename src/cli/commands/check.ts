import { count } from '../../base/words.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { filesOnDisk } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';
import { lintExports } from '../../exports/lint.js';
import type { ExitCode } from '../exit-code.js';
import { toolsForModels } from '../project.js';
import { printDiagnostics, type ReportFormat } from '../report.js';
import { projectRoot } from '../root.js';

export async function check({ format, verbose }: { format: ReportFormat; verbose?: boolean }): Promise<ExitCode> {
  const root = projectRoot();
  const project = await loadProject(filesOnDisk(root));
  const { catalog, sound, findings, sources } = project;
  if (sound) (await import('../../compiler/handlers.js')).checkHandlers(root, sound, project);
  if (sound) lintExports(sound, project.places, findings);
  if (sound?.budget) {
    const { tokens } = (await import('../../exports/budget.js')).budgetOf(sound, toolsForModels(sound, {}));
    if (tokens > sound.budget.tokens)
      findings.report('over-budget', { file: PROJECT_FILE, path: ['budget', 'tokens'] }, tokens, sound.budget.tokens);
  }
  printDiagnostics(sources.diagnose(findings.all), { root, command: 'check', format, verbose });
  if (!catalog || findings.errors > 0) return 1;
  console.error(`Checked ${count(catalog.tools.length, 'tool')}.`);
  return 0;
}
