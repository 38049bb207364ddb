import { isSchemaObject, type SchemaObject } from '../schema/schema.js';

export const MIRROR_KEYWORD = 'x-mcp-header';

/** An argument that MCP clients repeat in an `Mcp-Param-<name>` header, for gateways to route by. */
export interface MirroredArgument {
  schema: SchemaObject;
  path: string[];
}

/** MCP honours the keyword only where `properties` alone lead to it. */
export function mirroredArguments(schema: SchemaObject, path: string[] = []): MirroredArgument[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    if (!isSchemaObject(property)) return [];
    const own = MIRROR_KEYWORD in property ? [{ schema: property, path: [...path, name] }] : [];
    return [...own, ...mirroredArguments(property, [...path, name])];
  });
}
