import { count } from '../../base/words.js';
import { compareWithLastRun } from '../../compiler/last-run.js';
import { filesOnDisk, snapshotOf } from '../../compiler/load/files.js';
import { removeStaleDrafts } from '../../compiler/stale-drafts.js';
import type { ExitCode } from '../exit-code.js';
import { printDiagnostics, type ReportFormat } from '../report.js';
import { projectRoot } from '../root.js';

interface Options {
  check?: boolean;
  format: ReportFormat;
}

export async function generate({ check = false, format }: Options, root = projectRoot()): Promise<ExitCode> {
  if (!check) removeStaleDrafts(root);
  const files = snapshotOf(filesOnDisk(root));
  // `--check` is what CI relies on, so it takes nothing on trust.
  const last = check ? { inputs: 'check' as const } : compareWithLastRun(root, files);
  const { tools, diagnostics, written } =
    'upToDate' in last
      ? { ...last.upToDate, written: { files: 0, stubs: 0 } }
      : await (await import('../../compiler/generate.js')).generateIn(root, files, last.inputs);
  if (written)
    console.error(
      `Compiled ${count(tools, 'tool')}: ${count(written.files, 'generated file')} changed, ${count(written.stubs, 'handler stub')} created.`,
    );
  printDiagnostics(diagnostics, { root, command: 'generate', format });
  return diagnostics.some(({ severity }) => severity === 'error') ? 1 : 0;
}
