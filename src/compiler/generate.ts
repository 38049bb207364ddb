import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasHandler } from '../catalog/model.js';
import { driftOf, mendDrift } from './drift.js';
import { emit, emitStubs, OPTIONAL_FILES } from './emit/index.js';
import { helper } from './helper.js';
import { filesOnDisk } from './load/files.js';
import { loadProject } from './load/project.js';
import { keepReceipt, type Outcome, type Setting } from './receipt.js';
import { environmentOf } from './surroundings.js';
import { createMissing } from './write.js';

export interface Generation extends Outcome {
  /** Missing if nothing was written. */
  written?: { files: number; stubs: number };
}

/** Brings `generated/` and the stubs up to date, or given `'check'` reports how they are not. */
export async function generateIn(root: string, setting: Setting | 'check'): Promise<Generation> {
  const helpers = { types: helper('types'), validate: helper('validate') };
  const { catalog, findings, sources } = await loadProject(filesOnDisk(root));
  const outcome = () => ({ tools: catalog?.tools.length ?? 0, diagnostics: sources.diagnose(findings.all) });
  if (!catalog) return outcome();

  const files = await emit(catalog, environmentOf(root), helpers);
  const drift = driftOf(root, files);
  const handled = catalog.tools.filter(hasHandler);
  const unhandled = handled.filter(({ handler }) => !existsSync(join(root, handler)));
  if (setting === 'check') {
    for (const [file, state] of drift) findings.report('generated-drift', { file, path: [] }, state);
    for (const { handler } of unhandled) findings.report('missing-handler', { file: handler, path: [] }, handler);
    return outcome();
  }

  mendDrift(root, files, drift);
  const stubs = createMissing(root, emitStubs(unhandled));
  const contents = new Map<string, string | Uint8Array | undefined>([
    ...[...sources.all].map(([file, { bytes }]) => [file, bytes] as const),
    ...OPTIONAL_FILES.map((file) => [file, undefined] as const),
    ...files,
  ]);
  const done = outcome();
  keepReceipt(root, setting, { contents, handlers: handled.map(({ handler }) => handler) }, done);
  return { ...done, written: { files: drift.size, stubs: stubs.length } };
}
