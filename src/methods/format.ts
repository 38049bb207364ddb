// The published format: the catalog's own, with what the methods, the importers and the providers add.
import project from '../catalog/format/project.json' with { type: 'json' };
import tool from '../catalog/format/tool.json' with { type: 'json' };
import { EXPORT_NAMES } from '../dialects/formats.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import { IMPORT_KINDS, METHODS } from './registry.js';

type Format = SchemaObject & { properties: Schemas; $defs: Schemas };

function extended(base: { properties: object; $defs: object }, properties: Schemas, $defs: Schemas = {}): Format {
  return { ...base, properties: { ...base.properties, ...properties }, $defs: { ...base.$defs, ...$defs } };
}

const named = structuredClone(project);
Object.assign(named.properties.exports.items, { enum: EXPORT_NAMES });
Object.assign(named.properties.apis.additionalProperties.properties.imports.items.properties.kind, {
  enum: IMPORT_KINDS,
});

export const FORMATS = {
  tool: extended(
    tool,
    Object.fromEntries(METHODS.map(({ name, format }) => [name, format])),
    Object.fromEntries(METHODS.flatMap(({ definitions = {} }) => Object.entries(definitions))),
  ),
  project: extended(
    named,
    Object.fromEntries(METHODS.flatMap(({ name, settings }) => (settings ? [[name, settings.format]] : []))),
  ),
};
