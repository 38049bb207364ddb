import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SETUP_FILE } from '../catalog/model.js';

/** What the generated code needs to know of the project around it. */
export interface Surroundings {
  hasSetup: boolean;
  isModule: boolean;
}

export function surroundingsOf(dir: string): Surroundings {
  return { hasSetup: existsSync(join(dir, SETUP_FILE)), isModule: isModule(dir) };
}

/** As Node decides it: by the nearest package.json. */
function isModule(dir: string): boolean {
  const manifest = join(dir, 'package.json');
  if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readFileSync(manifest, 'utf8'));
  return join(dir, '..') !== join(dir) && isModule(join(dir, '..'));
}
