import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT_FILE } from './model.js';

/** The nearest folder, from `dir` upwards, that holds a project. */
export function findProjectRoot(dir: string): string | undefined {
  if (existsSync(join(dir, PROJECT_FILE))) return dir;
  return dirname(dir) === dir ? undefined : findProjectRoot(dirname(dir));
}

export function stateDirOf(root: string): string {
  return join(root, '.toolc');
}
