import type { Catalog } from '../catalog/model.js';
import { emit, type Helpers } from './emit/index.js';
import { emitTypes } from './emit/types.js';
import { validateOpenApi } from './emit/validate-openapi.js';
import { filesOnDisk } from './load/files.js';
import { loadProject } from './load/project.js';
import type { Diagnostic } from './load/sources.js';
import { environmentOf } from './surroundings.js';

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
  const helpers: Helpers = {
    types: (json, hasSetup) => emitTypes(JSON.parse(json), hasSetup),
    validate: validateOpenApi,
  };
  const emitted = catalog ? await emit(catalog, environmentOf(dir), helpers) : [];
  const files = new Map([...emitted].map(([path, text]) => [path, text.toString()]));
  return { catalog, diagnostics: sources.diagnose(findings.all), files };
}
