import type { Catalog } from '../catalog/model.js';
import { emit } from './emit/index.js';
import { environmentOf } from './environment.js';
import { filesOnDisk } from './load/files.js';
import { loadProject } from './load/project.js';
import type { Diagnostic } from './load/sources.js';

export interface Compilation {
  /** Missing if there is any error. */
  catalog?: Catalog;
  diagnostics: Diagnostic[];
  /** What belongs under `generated/`, by path from the project's root. Empty if there is any error. */
  files: Map<string, string>;
}

/** Compiles the project whose `toolc.yaml` is in `dir`. Nothing is written. */
export async function compile(dir: string): Promise<Compilation> {
  const { catalog, findings, sources } = await loadProject(filesOnDisk(dir));
  const emitted = catalog ? emit(catalog, environmentOf(dir)).files : [];
  const files = new Map([...emitted].map(([path, { bytes }]) => [path, bytes.toString()]));
  return { catalog, diagnostics: sources.diagnose(findings.all), files };
}
