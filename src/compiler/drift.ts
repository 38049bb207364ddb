import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, OPTIONAL_FILES } from './emit/index.js';
import { writeAll } from './write.js';

export type Drift = Map<string, 'missing' | 'changed' | 'stale'>;

/** Git may have checked the same text out with CRLF. */
function isSame(found: Buffer, bytes: Buffer): boolean {
  return (
    found.equals(bytes) || (found.includes('\r') && found.toString().replaceAll('\r\n', '\n') === bytes.toString())
  );
}

/** How the disk differs from `files`. `found` has those of them that exist. */
export function driftOf(root: string, files: Map<string, Buffer>, found: (path: string) => Buffer | undefined): Drift {
  const drift: Drift = new Map();
  for (const [path, bytes] of files) {
    const present = found(path);
    if (!present) drift.set(path, 'missing');
    else if (!isSame(present, bytes)) drift.set(path, 'changed');
  }
  for (const path of OPTIONAL_FILES) if (!files.has(path) && existsSync(join(root, path))) drift.set(path, 'stale');
  return drift;
}

export function fixDrift(root: string, files: Files, drift: Drift): void {
  writeAll(root, new Map([...files].filter(([path]) => drift.has(path))));
  for (const [path, state] of drift) if (state === 'stale') rmSync(join(root, path));
}
