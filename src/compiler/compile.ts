import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Catalog, SETUP_FILE } from '../catalog/model.js';
import { emit, type Files, type Surroundings } from './emit/index.js';
import { filesOnDisk } from './load/files.js';
import { loadProject } from './load/project.js';
import type { Diagnostic } from './load/sources.js';

export interface Compilation {
  /** Missing if there is any error. */
  catalog?: Catalog;
  diagnostics: Diagnostic[];
  /** What belongs under `generated/`, by path from the project's root. Empty if there is any error. */
  files: Files;
}

/** Compiles the project whose `toolc.yaml` is in `dir`. Nothing is written. */
export async function compile(dir: string): Promise<Compilation> {
  const { catalog, findings, sources } = loadProject(filesOnDisk(dir));
  const files = catalog ? await emit(catalog, surroundingsOf(dir)) : new Map();
  return { catalog, diagnostics: sources.diagnose(findings.all), files };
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
