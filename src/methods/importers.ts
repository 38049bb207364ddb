import type { Importer } from '../importers/imported.js';
import { METHODS } from './registry.js';

/**
 * Loads one of `IMPORT_KINDS`, with the library that it stands on. A descriptor does not import its importer, as a
 * server's main thread could then reach it. A bundler takes this path for a pattern, and includes each match.
 */
export async function loadImporter(kind: string): Promise<Importer> {
  const method = METHODS.find(({ importKind }) => importKind === kind);
  const loading = method ? import(`./${method.name}/import/index.js`) : import('../importers/mcp/index.js');
  return (await loading).importer;
}
