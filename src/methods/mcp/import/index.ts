import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { SetupError } from '../../../base/setup-error.js';
import type { ImportContext, Imported, Importer, Operation } from '../../../importers/imported.js';
import { apiOf } from './api.js';
import { modernised } from './schemas.js';
import type { ToolList } from './server.js';

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Where no server is known, definitions have no method, so each tool gets a handler stub to move its code into. */
export const importer: Importer = async (context) => {
  const isLive = context.isUrl || context.command !== undefined;
  const { title, tools, notes } = isLive
    ? await (await import('./server.js')).listOfServer(context)
    : await savedList(context);
  const api = apiOf(context, title);
  const imported: Imported = { title, api, operations: [], schemas: {}, skipped: [], notes };
  const seen = new Set<string>();
  for (const [index, tool] of tools.entries()) {
    const name = text(valueAt(tool, ['name']));
    if (!name || !isObject(tool) || !isObject(tool.inputSchema)) {
      imported.skipped.push({ id: name ?? `entry ${index + 1}`, reason: 'it needs a name and an inputSchema' });
    } else if (seen.has(name)) {
      imported.skipped.push({ id: name, reason: 'an earlier entry has its name' });
    } else if (context.wants({ id: name, name })) {
      seen.add(name);
      if (!api) imported.operations.push(operationOf(name, tool));
      else if (valueAt(tool, ['execution', 'taskSupport']) === 'required')
        imported.skipped.push({ id: name, reason: 'it runs only as a task, and toolc makes plain calls' });
      else
        imported.operations.push({
          ...operationOf(name, tool),
          method: { mcp: { tool: name } },
          watched: watchedIn(tool),
        });
    }
  }
  return imported;
};

const titleOf = (tool: JsonObject) => text(tool.title ?? valueAt(tool, ['annotations', 'title']));

function operationOf(name: string, tool: JsonObject): Operation {
  const hint = (key: string) => [valueAt(tool, ['annotations', key])].find((it) => typeof it === 'boolean');
  return {
    id: name,
    name,
    evidence: { hints: { readOnly: hint('readOnlyHint'), destructive: hint('destructiveHint') } },
    title: titleOf(tool),
    description: text(tool.description),
    input: modernised(tool.inputSchema as JsonObject),
    output: isObject(tool.outputSchema) ? modernised(tool.outputSchema) : undefined,
    notes: leftOut(tool),
  };
}

/** As the server wrote them, since a definition shortens some and leaves out others. */
function watchedIn(tool: JsonObject): Operation['watched'] {
  const { title, ...hints } = isObject(tool.annotations) ? tool.annotations : {};
  return {
    title: titleOf(tool),
    description: tool.description,
    input: tool.inputSchema,
    output: tool.outputSchema,
    hints,
  };
}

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
