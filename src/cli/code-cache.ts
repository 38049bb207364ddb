// Node's own compile cache came after Node 20, and this one works the same way on every release.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import zlib from 'node:zlib';

/**
 * Runs a script whose value is a function of `require` and its own path. What V8 compiled for it is kept beside it, for
 * the next run with the same `purpose`, release of Node and flags. V8 checks only the script's length, so its name must
 * change with its text.
 */
export function runCached(filename: string, purpose: string): void {
  const cache = join(
    dirname(filename),
    `.${basename(filename)}.${purpose}.${process.version}.${cachedDataVersionTag()}`,
  );
  const cachedData = ifPossible(() => load(cache));
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  // V8 compiles a function when it is first called, so only a run that did its work has all that the next one needs.
  if (!cachedData || script.cachedDataRejected)
    process.once('exit', (code) => code === 0 && ifPossible(() => keep(cache, script)));
  script.runInThisContext()(createRequire(filename), filename);
}

/** V8 runs a garbled cache, or crashes on it, so each file ends with a checksum of the rest. */
const checksumOf = (data: Buffer) => Buffer.from(Uint32Array.of(zlib.crc32(data)).buffer);

function load(path: string): Buffer | undefined {
  const bytes = readFileSync(path);
  const data = bytes.subarray(0, -4);
  return checksumOf(data).equals(bytes.subarray(-4)) ? data : undefined;
}

/** A cache is code, so only its owner can write it, whatever the umask. */
function keep(path: string, script: Script): void {
  accessSync(dirname(path), constants.W_OK);
  const draft = `${path}.${process.pid}`;
  try {
    const data = script.createCachedData();
    writeFileSync(draft, Buffer.concat([data, checksumOf(data)]), { mode: 0o644 });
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
