import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { mapSubschemas, transformSchema } from '../../schema/walk.js';
import type { ImportContext, Imported, Importer } from '../imported.js';
import { orNull, tupleOf } from '../schemas.js';
import type { ToolList } from './server.js';

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Gives definitions without a method, so each tool gets a handler stub to move its code into. */
export const importer: Importer = async (context) => {
  const { title, tools, notes } = context.isUrl
    ? await (await import('./server.js')).listOfServer(context)
    : await savedList(context);
  const imported: Imported = { title, operations: [], schemas: {}, skipped: [], notes };
  const seen = new Set<string>();
  for (const [index, tool] of tools.entries()) {
    const name = text(valueAt(tool, ['name']));
    if (!name || !isObject(tool) || !isObject(tool.inputSchema)) {
      imported.skipped.push({ id: name ?? `entry ${index + 1}`, reason: 'it needs a name and an inputSchema' });
    } else if (seen.has(name)) {
      imported.skipped.push({ id: name, reason: 'an earlier entry has its name' });
    } else if (context.wants({ id: name, name })) {
      seen.add(name);
      const hint = (key: string) => [valueAt(tool, ['annotations', key])].find((it) => typeof it === 'boolean');
      imported.operations.push({
        id: name,
        name,
        evidence: { hints: { readOnly: hint('readOnlyHint'), destructive: hint('destructiveHint') } },
        title: text(tool.title ?? valueAt(tool, ['annotations', 'title'])),
        description: text(tool.description),
        input: modernised(tool.inputSchema),
        output: isObject(tool.outputSchema) ? modernised(tool.outputSchema) : undefined,
        notes: leftOut(tool),
      });
    }
  }
  return imported;
};

const KEPT = new Set(['name', 'title', 'description', 'inputSchema', 'outputSchema', 'annotations']);
const KEPT_ANNOTATIONS = new Set(['title', 'readOnlyHint', 'destructiveHint']);

/** A note for each part of a tool that a definition has no place for. */
function leftOut(tool: JsonObject): string[] {
  const { annotations, outputSchema, execution } = tool;
  // Some servers state the default, which is what toolc does.
  const hasNoTasks = valueAt(execution, ['taskSupport']) === 'forbidden';
  return [
    ...Object.keys(tool).filter((key) => !KEPT.has(key) && tool[key] !== null && !(key === 'execution' && hasNoTasks)),
    ...Object.keys(isObject(annotations) ? annotations : {})
      .filter((key) => !KEPT_ANNOTATIONS.has(key))
      .map((key) => `annotations.${key}`),
    ...(isObject(outputSchema ?? {}) ? [] : ['outputSchema']),
  ].map((key) => `Its "${key}" was left out, so clients are not told it.`);
}

/** The whole JSON-RPC answer, its result, or only the list. */
async function savedList({ source, readText, parse }: ImportContext): Promise<ToolList> {
  const saved = parse(await readText(source), source);
  const result = valueAt(saved, ['result']) ?? saved;
  const tools = valueAt(result, ['tools']) ?? result;
  if (!Array.isArray(tools)) throw new SetupError(`${source} is not a tools/list result: it has no list of tools.`);
  const isPartial = valueAt(result, ['nextCursor']);
  return {
    tools,
    notes: isPartial ? ['This is one page of a longer list. Import the others too, or the server itself.'] : [],
  };
}

/** Servers often write draft 7 or OpenAPI's dialect, and those in Python give `null` as the default of any type. */
function modernised({ $schema, ...root }: JsonObject): SchemaObject {
  return transformSchema(withTuple(root), ({ nullable, ...written }) => {
    const node = nullable === true ? orNull(written) : written;
    const refusesNull = node.type !== undefined && ![node.type].flat().includes('null');
    if (node.default === null && (refusesNull || node.$ref)) delete node.default;
    return node;
  }) as SchemaObject;
}

function withTuple(schema: Schema): Schema {
  if (!isSchemaObject(schema)) return schema;
  const { additionalItems, ...node } = schema;
  return mapSubschemas({ ...node, ...tupleOf(schema) }, withTuple);
}
