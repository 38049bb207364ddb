import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../base/setup-error.js';

type Ranges = Record<string, string>;

export interface Manifest {
  name?: string;
  version?: string;
  license?: unknown;
  files?: string[];
  main?: string;
  packageManager?: unknown;
  workspaces?: unknown;
  scripts?: Record<string, string>;
  dependencies?: Ranges;
  devDependencies?: Ranges;
  optionalDependencies?: Ranges;
  peerDependencies?: Ranges;
  allowScripts?: Record<string, boolean>;
}

/** A folder's package.json, which is empty if there is none. */
export function manifestOf(folder: string): Manifest {
  const path = join(folder, 'package.json');
  try {
    return existsSync(path) ? { ...JSON.parse(new TextDecoder().decode(readFileSync(path))) } : {};
  } catch (error) {
    throw new SetupError(`${path} cannot be read: ${(error as Error).message}`);
  }
}
