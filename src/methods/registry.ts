import { valueAt } from '../base/json.js';
import type { MethodName } from '../catalog/config.js';
import type { Tool } from '../catalog/model.js';
import type { SchemaObject } from '../schema/schema.js';
import * as listed from './index.js';
import type { AnyMethod, Method } from './method.js';

const byName: { [Name in MethodName]: Method<Name> } = listed;

export const METHODS = Object.entries(byName)
  .map(([name, method]) => ({ name, ...method }) as AnyMethod)
  .sort((a, b) => (a.order ?? Number.MAX_VALUE) - (b.order ?? Number.MAX_VALUE));

/** What `toolc import` reads. */
export const IMPORT_KINDS = METHODS.flatMap(({ importKind }) => importKind ?? []);

/** Nothing for a tool that has a handler. */
export function methodOf(tool: { [Name in MethodName]?: unknown }): AnyMethod | undefined {
  return METHODS.find(({ name }) => tool[name] !== undefined);
}

/** The JSON Schemas in a tool's configuration, each with its key. */
export function schemasIn(tool: Partial<Tool>): [key: string, schema: SchemaObject][] {
  const method = methodOf(tool);
  if (!method) return [];
  return method.schemas.flatMap((key) => {
    const schema = valueAt(tool, [method.name, key]);
    return schema ? [[key, schema as SchemaObject]] : [];
  });
}
