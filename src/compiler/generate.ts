import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasHandler } from '../catalog/model.js';
import { readCache, writeCache } from './cache.js';
import { digestOf } from './digest.js';
import { driftOf, fixDrift } from './drift.js';
import type { Spans } from './emit/draft.js';
import { emit, emitStubs, OPTIONAL_FILES } from './emit/index.js';
import type { TypeNotes } from './emit/types.js';
import { environmentOf } from './environment.js';
import { type Inputs, type Outcome, saveLastRun } from './last-run.js';
import type { ProjectFiles } from './load/files.js';
import { type EarlierLoad, loadProject } from './load/project.js';
import { createMissing } from './write.js';

export interface Generation extends Outcome {
  /** Missing if nothing was written. */
  written?: { files: number; stubs: number };
}

/** What a run keeps, so that the next checks and writes only what has changed. */
interface Results extends Pick<EarlierLoad, 'checks' | 'offsets'> {
  types: TypeNotes;
  /** The generated files themselves hold the text of their parts. */
  files: Record<string, { digest: string; spans: Spans }>;
}

/** Brings `generated/` and the stubs up to date, or given `'check'` reports how they are not. */
export async function generateIn(root: string, project: ProjectFiles, inputs: Inputs | 'check'): Promise<Generation> {
  const last = inputs !== 'check' && inputs.results ? readCache<Results>(root, 'results', inputs.results) : undefined;
  const { catalog, findings, sources, checks, unchanged } = await loadProject(project, last);
  const outcome = () => ({ tools: catalog?.tools.length ?? 0, diagnostics: sources.diagnose(findings.all) });
  if (!catalog) return outcome();

  const present = new Map<string, Buffer>();
  const found = (path: string) => {
    if (!present.has(path) && existsSync(join(root, path))) present.set(path, readFileSync(join(root, path)));
    return present.get(path);
  };
  const file = (path: string) => {
    const kept = last?.files[path];
    const bytes = kept && found(path);
    return bytes && digestOf(bytes) === kept.digest ? { bytes, spans: kept.spans } : undefined;
  };
  const emitted = emit(catalog, environmentOf(root), { unchanged, file, types: last?.types });
  const files = new Map([...emitted.files].map(([path, { bytes }]) => [path, bytes]));
  const drift = driftOf(root, files, found);
  const handled = catalog.tools.filter(hasHandler);
  const unhandled = handled.filter(({ handler }) => !existsSync(join(root, handler)));
  if (inputs === 'check') {
    for (const [file, state] of drift) findings.report('generated-drift', { file, path: [] }, state);
    for (const { handler } of unhandled) findings.report('missing-handler', { file: handler, path: [] }, handler);
    return outcome();
  }

  fixDrift(root, files, drift);
  const stubs = createMissing(root, emitStubs(unhandled));
  const contents = new Map<string, Uint8Array | undefined>([
    ...[...sources.all].map(([file, { bytes }]) => [file, bytes] as const),
    ...OPTIONAL_FILES.map((file) => [file, undefined] as const),
    ...files,
  ]);
  const done = outcome();
  const results = writeCache(root, 'results', {
    checks,
    offsets: sources.offsets,
    types: emitted.types,
    files: Object.fromEntries(
      [...emitted.files].map(([path, { bytes, spans }]) => [path, { digest: digestOf(bytes), spans }]),
    ),
  } satisfies Results);
  saveLastRun(root, inputs, { contents, handlers: handled.map(({ handler }) => handler), results }, done);
  return { ...done, written: { files: drift.size, stubs: stubs.length } };
}
