// Node's own compile cache came after Node 20, and this one works the same way on every release.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';

/**
 * Runs a script whose value is a function of `require` and its own path. What V8 compiled for it is kept beside it, for
 * the next run with the same `purpose`. V8 checks only the script's length, so its name must change with its text.
 */
export function runCached(filename: string, purpose: string): void {
  const cache = join(dirname(filename), `.${basename(filename)}.${purpose}.${process.version}.${process.arch}`);
  const cachedData = ifPossible(() => readFileSync(cache));
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  // V8 compiles a function when it is first called, so only a run that did its work has all that the next one needs.
  if (!cachedData || script.cachedDataRejected)
    process.once('exit', (code) => code === 0 && ifPossible(() => keep(cache, script.createCachedData())));
  script.runInThisContext()(createRequire(filename), filename);
}

/** V8 does not notice a cache that is cut short or garbled, so nobody may read one while it is being written. */
function keep(path: string, data: Buffer): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, data, { flush: true });
  renameSync(draft, path);
}

/** An installation may be read-only. A command then takes a little longer, and nothing else changes. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
