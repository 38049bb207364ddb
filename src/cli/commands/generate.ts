import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasHandler } from '../../catalog/model.js';
import { count } from '../../catalog/words.js';
import { surroundingsOf } from '../../compiler/compile.js';
import { emit, emitStubs, OPENAPI } from '../../compiler/emit/index.js';
import { filesOnDisk } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';
import { createMissing, driftOf, mendDrift } from '../../compiler/write.js';
import type { ExitCode } from '../exit-code.js';
import { projectRoot } from '../project.js';
import { printDiagnostics, type ReportFormat } from '../report.js';

interface Options {
  check?: boolean;
  format: ReportFormat;
}

export async function generate({ check, format }: Options, root = projectRoot()): Promise<ExitCode> {
  const { catalog, findings, sources } = loadProject(filesOnDisk(root));
  if (catalog) {
    const files = await emit(catalog, surroundingsOf(root));
    const drift = driftOf(root, files);
    const unhandled = catalog.tools.filter(hasHandler).filter(({ handler }) => !existsSync(join(root, handler)));
    if (check) {
      for (const [file, state] of drift) findings.report('generated-drift', { file, path: [] }, state);
      for (const { handler } of unhandled) findings.report('missing-handler', { file: handler, path: [] }, handler);
    } else {
      if (drift.has(OPENAPI))
        await (await import('../../compiler/emit/validate-openapi.js')).validateOpenApi(files.get(OPENAPI) as string);
      mendDrift(root, files, drift);
      const stubs = createMissing(root, emitStubs(unhandled));
      const changes = `${count(drift.size, 'generated file')} changed, ${count(stubs.length, 'handler stub')} created`;
      console.error(`Compiled ${count(catalog.tools.length, 'tool')}: ${changes}.`);
    }
  }
  printDiagnostics(sources.diagnose(findings.all), { root, command: 'generate', format });
  return findings.errors > 0 ? 1 : 0;
}
