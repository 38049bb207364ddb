// Node's own compile cache came after Node 20, and this one works the same way on every release.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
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
    process.once('exit', (code) => code === 0 && ifPossible(() => keep(cache, script)));
  script.runInThisContext()(createRequire(filename), filename);
}

/** V8 does not notice a cache that is garbled, so one gets its name only when all of it is on the disk. */
function keep(path: string, script: Script): void {
  accessSync(dirname(path), constants.W_OK);
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** An installation may be read-only. A command then takes a little longer, and nothing else changes. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
