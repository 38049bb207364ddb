import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { hasHandler } from '../../catalog/model.js';
import { count } from '../../catalog/words.js';
import { surroundingsOf } from '../../compiler/compile.js';
import { emit, emitOpenApi, emitStubs, OPENAPI } from '../../compiler/emit/index.js';
import { filesOnDisk } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';
import { createMissing, driftOf, mendDrift } from '../../compiler/write.js';
import type { ExitCode } from '../exit-code.js';
import { projectRoot } from '../project.js';
import { printDiagnostics, type ReportFormat } from '../report.js';

const VALIDATOR = new URL('../../compiler/emit/validate-openapi.worker.js', import.meta.url);

interface Options {
  check?: boolean;
  format: ReportFormat;
}

export async function generate({ check, format }: Options, root = projectRoot()): Promise<ExitCode> {
  const { catalog, findings, sources } = loadProject(filesOnDisk(root));
  if (catalog) {
    const openApi = emitOpenApi(catalog);
    const isNew = !check && driftOf(root, new Map([[OPENAPI, openApi]])).has(OPENAPI);
    const [, files] = await Promise.all([
      isNew && once(new Worker(VALIDATOR, { workerData: openApi }), 'exit'),
      emit(catalog, surroundingsOf(root), openApi),
    ]);
    const drift = driftOf(root, files);
    const unhandled = catalog.tools.filter(hasHandler).filter(({ handler }) => !existsSync(join(root, handler)));
    if (check) {
      for (const [file, state] of drift) findings.report('generated-drift', { file, path: [] }, state);
      for (const { handler } of unhandled) findings.report('missing-handler', { file: handler, path: [] }, handler);
    } else {
      mendDrift(root, files, drift);
      const stubs = createMissing(root, emitStubs(unhandled));
      const changes = `${count(drift.size, 'generated file')} changed, ${count(stubs.length, 'handler stub')} created`;
      console.error(`Compiled ${count(catalog.tools.length, 'tool')}: ${changes}.`);
    }
  }
  printDiagnostics(sources.diagnose(findings.all), { root, command: 'generate', format });
  return findings.errors > 0 ? 1 : 0;
}
