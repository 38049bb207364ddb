import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { hasHandler } from '../catalog/model.js';
import { emit, emitOpenApi, emitStubs, OPENAPI, OPTIONAL_FILES } from './emit/index.js';
import { filesOnDisk } from './load/files.js';
import { loadProject } from './load/project.js';
import { keepReceipt, type Outcome } from './receipt.js';
import { surroundingsOf } from './surroundings.js';
import { createMissing, driftOf, mendDrift } from './write.js';

const VALIDATOR = new URL('./emit/validate-openapi.worker.js', import.meta.url);

export interface Generation extends Outcome {
  /** Missing if nothing was written. */
  written?: { files: number; stubs: number };
}

/** Brings `generated/` and the stubs up to date, or with `isCheck` reports how they are not. */
export async function generateIn(root: string, setting: string, isCheck: boolean): Promise<Generation> {
  const { catalog, findings, sources } = loadProject(filesOnDisk(root));
  const outcome = () => ({ tools: catalog?.tools.length ?? 0, diagnostics: sources.diagnose(findings.all) });
  if (!catalog) return outcome();

  const openApi = emitOpenApi(catalog);
  const isNew = !isCheck && driftOf(root, new Map([[OPENAPI, openApi]])).has(OPENAPI);
  const [, files] = await Promise.all([
    isNew && once(new Worker(VALIDATOR, { workerData: openApi }), 'exit'),
    emit(catalog, surroundingsOf(root), openApi),
  ]);
  const drift = driftOf(root, files);
  const handled = catalog.tools.filter(hasHandler);
  const unhandled = handled.filter(({ handler }) => !existsSync(join(root, handler)));
  if (isCheck) {
    for (const [file, state] of drift) findings.report('generated-drift', { file, path: [] }, state);
    for (const { handler } of unhandled) findings.report('missing-handler', { file: handler, path: [] }, handler);
    return outcome();
  }

  mendDrift(root, files, drift);
  const stubs = createMissing(root, emitStubs(unhandled));
  const texts = new Map<string, string | undefined>([
    ...[...sources.all].map(([file, { text }]) => [file, text] as const),
    ...OPTIONAL_FILES.map((file) => [file, undefined] as const),
    ...files,
  ]);
  const done = outcome();
  keepReceipt(root, setting, { texts, handlers: handled.map(({ handler }) => handler) }, done);
  return { ...done, written: { files: drift.size, stubs: stubs.length } };
}
