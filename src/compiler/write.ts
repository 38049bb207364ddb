import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Files } from './emit/index.js';

/** Writes all the new texts beside their places before moving any, so that a full disk leaves the old files whole. */
export function writeAll(root: string, files: Files): void {
  const paths = [...files.keys()];
  const draft = (path: string) => join(root, `${path}.${process.pid}.tmp`);
  try {
    for (const folder of new Set(paths.map(dirname))) mkdirSync(join(root, folder), { recursive: true });
    for (const [path, text] of files) writeFileSync(draft(path), text);
    for (const path of paths) renameSync(draft(path), join(root, path));
  } catch (error) {
    for (const path of paths.map(draft).filter(existsSync)) rmSync(path);
    throw error;
  }
}

/** Writes those of `files` that do not exist, and gives their paths. Another run may be creating the same ones. */
export function createMissing(root: string, files: Files): string[] {
  const created: string[] = [];
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    try {
      writeFileSync(join(root, path), text, { flag: 'wx' });
      created.push(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  return created;
}
