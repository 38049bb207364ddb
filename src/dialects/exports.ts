import { mapValues } from '../catalog/json.js';
import type { Catalog, ExportName, Tool } from '../catalog/model.js';
import { resolver, type SchemaObject, standalone, typesOf } from '../catalog/schema.js';
import { descriptionOf, withIdempotencyKey } from './wire.js';

type Item = (tool: Tool, schema: SchemaObject, catalog: Catalog) => object;

const ITEMS: Record<ExportName, Item> = {
  ayinbox: (tool, input_schema) => ({ name: tool.name, description: descriptionOf(tool), input_schema }),
  openai: (tool, schema) => ({
    type: 'function',
    function: {
      name: tool.name,
      description: descriptionOf(tool),
      parameters: { ...schema, properties: schema.properties ?? {} },
    },
  }),
  mcp: (tool, schema, catalog) => ({
    name: tool.name,
    title: tool.title,
    description: descriptionOf(tool),
    inputSchema: forMcpClients(schema),
    outputSchema: mcpOutput(tool, catalog)?.schema,
    annotations: {
      readOnlyHint: tool.class === 'read',
      destructiveHint: tool.destructive ?? false,
    },
  }),
};

/** `tools` in a provider's own shape. Whoever calls this has decided that a model may see them. */
export function exportTools(tools: readonly Tool[], catalog: Catalog, name: ExportName): object[] {
  return tools.map((tool) => {
    const schema = standalone(tool.input, catalog.schemas);
    return ITEMS[name](tool, tool.class === 'read' ? schema : withIdempotencyKey(schema, resolver(schema)), catalog);
  });
}

/**
 * How a tool's result is sent as MCP's structured content, if it is: hosts may show that to a model in place of the
 * fenced text. Older clients drop a whole list over one output that is not an object, so such a result is wrapped.
 */
export function mcpOutput(tool: Tool, catalog: Catalog): { schema: SchemaObject; isWrapped: boolean } | undefined {
  if (!tool.output || !(tool.trusted || catalog.mcp.structuredContent)) return undefined;
  const whole = standalone(tool.output, catalog.schemas);
  if (isAlwaysObject(whole, whole)) return { schema: forMcpClients({ ...whole, type: 'object' }), isWrapped: false };
  const { $defs, $schema, ...result } = whole;
  return { schema: { type: 'object', properties: { result }, required: ['result'], $defs }, isWrapped: true };
}

function isAlwaysObject(schema: SchemaObject, root: SchemaObject): boolean {
  const target = schema.$ref === undefined ? undefined : resolver(root)(schema.$ref);
  return typesOf(schema)?.join() === 'object' || (typeof target === 'object' && isAlwaysObject(target, root));
}

/** The official clients take only objects for a root's properties, and `true` and `false` have object spellings. */
function forMcpClients(schema: SchemaObject): SchemaObject {
  if (!schema.properties) return schema;
  return { ...schema, properties: mapValues(schema.properties, (it) => (it === true ? {} : it || { not: {} })) };
}
