import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Files, OPTIONAL_FILES } from './emit/index.js';

export type Drift = Map<string, 'missing' | 'changed' | 'stale'>;

/** Git may have checked the same text out with CRLF. */
function isSame(found: Buffer, text: string | Buffer): boolean {
  if (found.includes('\r')) return found.toString().replaceAll('\r\n', '\n') === text.toString();
  return found.equals(typeof text === 'string' ? Buffer.from(text) : text);
}

/** How the disk differs from `files`. */
export function driftOf(root: string, files: Files): Drift {
  const drift: Drift = new Map();
  for (const [path, text] of files) {
    if (!existsSync(join(root, path))) drift.set(path, 'missing');
    else if (!isSame(readFileSync(join(root, path)), text)) drift.set(path, 'changed');
  }
  for (const path of OPTIONAL_FILES) if (!files.has(path) && existsSync(join(root, path))) drift.set(path, 'stale');
  return drift;
}

export function mendDrift(root: string, files: Files, drift: Drift): void {
  writeAll(root, new Map([...files].filter(([path]) => drift.has(path))));
  for (const [path, state] of drift) if (state === 'stale') rmSync(join(root, path));
}

/** Writes all the new texts beside their places before moving any, so that a full disk leaves the old files whole. */
export function writeAll(root: string, files: Files): void {
  const paths = [...files.keys()];
  const draft = (path: string) => join(root, `${path}.${process.pid}.tmp`);
  try {
    for (const [path, text] of files) {
      mkdirSync(dirname(draft(path)), { recursive: true });
      writeFileSync(draft(path), text);
    }
    for (const path of paths) renameSync(draft(path), join(root, path));
  } catch (error) {
    for (const path of paths.map(draft).filter(existsSync)) rmSync(path);
    throw error;
  }
}

/** Writes those of `files` that do not exist, and gives their paths. */
export function createMissing(root: string, files: Files): string[] {
  const missing = [...files].filter(([path]) => !existsSync(join(root, path)));
  for (const [path, text] of missing) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { flag: 'wx' });
  }
  return missing.map(([path]) => path);
}
