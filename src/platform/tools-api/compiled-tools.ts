import { uuidOf } from '../../base/ids.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { methodOf } from '../../methods/registry.js';
import { standalone } from '../../schema/references.js';
import { executionMethodOf, type ToolFields, type ToolRecord } from './tenants/records.js';

/** A tool of the project, as the Tools API shows it. How it runs is the project's own business, and is left out. */
export interface CompiledTool extends Omit<ToolRecord, 'kind'> {
  kind: 'compiled';
}

const NEVER = new Date(0).toISOString();
const made = new WeakMap<Catalog, Map<string, CompiledTool>>();

/** A UUID that follows from the name alone (RFC 9562, version 8). */
function idOf(name: string): string {
  return uuidOf(`toolc tool ${name}`, 8);
}

function asRecord(tool: Tool, { schemas }: Catalog): CompiledTool {
  const fields = {
    name: tool.name,
    description: tool.description,
    type: 'function',
    status: tool.deprecated ? 'deprecated' : 'active',
    executionMethod: executionMethodOf(methodOf(tool)?.name) ?? null,
    // A large catalog's schemas are put together only for the page that is asked for.
    get parameters() {
      return standalone(tool.input, schemas);
    },
    get output() {
      return tool.output && standalone(tool.output, schemas);
    },
    configuration: { timeout: tool.timeoutMs },
    class: tool.class,
    scopes: tool.scopes,
    toolsets: tool.toolsets,
  };
  return {
    id: idOf(tool.name),
    kind: 'compiled',
    version: 1,
    createdAt: NEVER,
    updatedAt: NEVER,
    fields: fields as ToolFields,
  };
}

/** By id. */
export function compiledTools(project: Catalog): Map<string, CompiledTool> {
  const tools =
    made.get(project) ?? new Map(project.tools.map((tool) => asRecord(tool, project)).map((it) => [it.id, it]));
  made.set(project, tools);
  return tools;
}
