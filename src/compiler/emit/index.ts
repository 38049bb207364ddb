import { importPath } from '../../base/typescript.js';
import { type Catalog, type HandledTool, hasHandler, reachesModels } from '../../catalog/model.js';
import type { ExportName } from '../../dialects/formats.js';
import { EXPORT_NAMES, EXPORTS } from '../../dialects/formats.js';
import { exportTools } from '../../exports/lists.js';
import { openApiDocument } from '../../exports/openapi.js';
import type { ProjectEnvironment } from '../surroundings.js';
import { readableJson, readableList } from './json.js';
import { render } from './templates.js';

/** Text, or its UTF-8, by its path from the project's root. */
export type Files = Map<string, string | Buffer>;

const TYPES = 'generated/types.ts';
const SERVER = 'generated/server.ts';
const exportPath = (name: string): string => `generated/exports/${name}.json`;

/** The files that are toolc's own but that a project can switch off. */
export const OPTIONAL_FILES = EXPORT_NAMES.map(exportPath);

/** The slow steps, which a caller may have other threads take. */
export interface Helpers {
  types(catalogJson: string, hasSetup: boolean): Promise<string>;
  validate(openApiJson: string): Promise<void>;
}

/** Everything under `generated/`. */
export async function emit(catalog: Catalog, environment: ProjectEnvironment, helpers: Helpers): Promise<Files> {
  const { hasSetup, isModule, importExtension } = environment;
  const catalogJson = readableJson(catalog);
  const types = helpers.types(catalogJson, hasSetup);
  const forModels = catalog.tools.filter(reachesModels);
  const actions = catalog.tools.filter((tool) => tool.class !== 'operator');
  const openApi = readableJson(openApiDocument(catalog, { agent: forModels, actions }));
  const helped = Promise.all([types, helpers.validate(openApi)]);
  const handlers = catalog.tools
    .filter(hasHandler)
    .map(({ name, handler }) => ({ name, path: importPath(SERVER, handler).replace(/\.js$/, importExtension) }));
  const exports = catalog.exports.map(
    (name) => [exportPath(name), readableList(exportTools(forModels, catalog, EXPORTS[name as ExportName]))] as const,
  );
  return new Map<string, string | Buffer>([
    ['generated/catalog.json', catalogJson],
    [TYPES, (await helped)[0]],
    [SERVER, render('server.ts', { handlers, isModule })],
    ['generated/contract.test.ts', render('contract.test.ts', { hasSetup })],
    ['generated/openapi.json', openApi],
    ...exports,
  ]);
}

/** A first handler for each tool. It is written only where there is none, and then belongs to its author. */
export function emitStubs(tools: readonly HandledTool[]): Files {
  return new Map(
    tools.map((tool) => [tool.handler, render('handler.ts', { ...tool, types: importPath(tool.handler, TYPES) })]),
  );
}
