import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getTsconfig } from 'get-tsconfig';
import { SETUP_FILE } from '../catalog/model.js';

/** What the generated code needs to know of the project around it. */
export interface ProjectEnvironment {
  hasSetup: boolean;
  isModule: boolean;
  /** What ends the name by which a handler is imported. */
  importExtension: '.js' | '';
}

export function environmentOf(dir: string): ProjectEnvironment {
  return {
    hasSetup: existsSync(join(dir, SETUP_FILE)),
    isModule: isModule(dir),
    importExtension: isNextApp(dir) ? '' : '.js',
  };
}

/** As Node decides it: by the nearest package.json. */
function isModule(dir: string): boolean {
  const manifest = join(dir, 'package.json');
  if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readFileSync(manifest, 'utf8'));
  return join(dir, '..') !== join(dir) && isModule(join(dir, '..'));
}

/** Next.js's bundler does not take `x.js` to mean `x.ts`. Next.js itself puts both of these settings in tsconfig.json. */
function isNextApp(dir: string): boolean {
  try {
    const { moduleResolution, plugins } = getTsconfig(dir)?.config.compilerOptions ?? {};
    return moduleResolution === 'bundler' && !!plugins?.some(({ name }) => name === 'next');
  } catch {
    // A tsconfig.json that cannot be read is for TypeScript to report.
    return false;
  }
}
