import { mapValues } from '../../base/json.js';
import { importPath } from '../../base/typescript.js';
import { type Catalog, type HandledTool, hasHandler, reachesModels, type Tool } from '../../catalog/model.js';
import type { ExportName } from '../../dialects/formats.js';
import { EXPORT_NAMES, EXPORTS } from '../../dialects/formats.js';
import { DIALECTS } from '../../dialects/providers/index.js';
import { exportTools, itemOf, offerOf } from '../../exports/lists.js';
import { type Defer, openApiDocument } from '../../exports/openapi.js';
import type { ProjectEnvironment } from '../environment.js';
import type { Unchanged } from '../load/reuse.js';
import { checkOpenApi, type OpenApiDocument } from './check-openapi.js';
import { Draft, type Written } from './draft.js';
import { Part, readableJson, readableList } from './json.js';
import { render } from './templates.js';
import { emitTypes, type TypeNotes } from './types.js';

/** Text, or its UTF-8, by its path from the project's root. */
export type Files = Map<string, string | Buffer>;

const TYPES = 'generated/types.ts';
const CATALOG = 'generated/catalog.json';
const OPENAPI = 'generated/openapi.json';
const SERVER = 'generated/server.ts';
const exportPath = (name: string): string => `generated/exports/${name}.json`;

/** The files that are toolc's own but that a project can switch off. */
export const OPTIONAL_FILES = EXPORT_NAMES.map(exportPath);

/** What an earlier run wrote, and which of today's tools and shared schemas it had too. */
export interface Earlier {
  unchanged: Unchanged;
  /** Gives nothing for a file that is no longer as it was written. */
  file(path: string): Written | undefined;
  types?: TypeNotes;
}

const NOTHING_EARLIER: Earlier = { unchanged: { tools: new Set(), schemas: new Set() }, file: () => undefined };

/** Everything under `generated/`. It is the same with `earlier` as without. */
export function emit(catalog: Catalog, environment: ProjectEnvironment, earlier = NOTHING_EARLIER) {
  const { hasSetup, isModule, importExtension } = environment;
  const { unchanged } = earlier;
  const draftOf = (path: string) => new Draft(earlier.file(path));
  const defer = (...[key, owner, make]: Parameters<Defer>) =>
    new Part(key, typeof owner === 'string' ? unchanged.schemas.has(owner) : unchanged.tools.has(owner.name), make);

  const tools = catalog.tools.map((tool) => defer(`tool ${tool.name}`, tool, () => tool));
  const schemas = mapValues(catalog.schemas, (schema, name) => defer(`shared ${name}`, name, () => schema));
  const typesDraft = draftOf(TYPES);
  const types = emitTypes(catalog, hasSetup, typesDraft, unchanged, earlier.types);
  const handlers = catalog.tools
    .filter(hasHandler)
    .map(({ name, handler }) => ({ name, path: importPath(SERVER, handler).replace(/\.js$/, importExtension) }));
  const whole = (text: string) => new Draft().add(text).finish();
  const files = new Map<string, Written>([
    [CATALOG, readableJson({ ...catalog, tools, schemas }, draftOf(CATALOG))],
    [TYPES, typesDraft.finish()],
    [SERVER, whole(render('server.ts', { handlers, isModule }))],
    ['generated/contract.test.ts', whole(render('contract.test.ts', { hasSetup }))],
    [OPENAPI, emitOpenApi(catalog, defer, draftOf(OPENAPI))],
  ]);
  for (const name of catalog.exports)
    files.set(exportPath(name), readableList(itemsOf(catalog, name as ExportName, defer), draftOf(exportPath(name))));
  return { files, types };
}

function emitOpenApi(catalog: Catalog, defer: Defer, draft: Draft): Written {
  const actions = catalog.tools.filter((tool) => tool.class !== 'operator');
  const tools = { agent: catalog.tools.filter(reachesModels), actions };
  const document = openApiDocument(catalog, tools, defer) as unknown as OpenApiDocument;
  const written = readableJson(document, draft);
  // A part that was copied was checked when it was made.
  const made = (members: Record<string, unknown>) =>
    Object.fromEntries(
      Object.entries(members)
        .filter(([, it]) => !(it instanceof Part) || it.isMade)
        .map(([key, it]) => [key, it instanceof Part ? it.value : it]),
    );
  const { paths, components } = document;
  checkOpenApi(
    { ...document, paths: made(paths), components: { ...components, schemas: made(components.schemas) } },
    document,
  );
  return written;
}

function* itemsOf(catalog: Catalog, name: ExportName, defer: Defer): Generator<object> {
  const format = EXPORTS[name];
  const tools = catalog.tools.filter(reachesModels);
  const item = (tool: Tool) => itemOf(offerOf(tool, catalog, format.dialect), catalog, format);
  // Under a budget, each tool's form depends on those before it.
  if (DIALECTS[format.dialect].budget) yield* exportTools(tools, catalog, format);
  else for (const tool of tools) yield defer(`tool ${tool.name}`, tool, () => item(tool)) as Part;
}

/** A first handler for each tool. It is written only where there is none, and then belongs to its author. */
export function emitStubs(tools: readonly HandledTool[]): Files {
  return new Map(
    tools.map((tool) => [tool.handler, render('handler.ts', { ...tool, types: importPath(tool.handler, TYPES) })]),
  );
}
