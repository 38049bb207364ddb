import type { Importer } from '../importers/imported.js';
import type { AnyMethod } from './method.js';
import { METHODS } from './registry.js';

/**
 * Loads the importer of the method that has this `importKind`. A descriptor does not import its importer, as a server's
 * main thread could then reach it. A bundler takes this path for a pattern, and includes each match.
 */
export async function loadImporter(kind: string): Promise<Importer> {
  const { name } = METHODS.find(({ importKind }) => importKind === kind) as AnyMethod;
  return (await import(`./${name}/import/index.js`)).importer;
}
