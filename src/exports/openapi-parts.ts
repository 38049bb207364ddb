// What the parts of an OpenAPI document are written with.
import type { Schema, SchemaObject } from '../schema/schema.js';

export const COMPONENT = '#/components/schemas/';
export const text = { type: 'string' } as const;
export const record = (properties: Record<string, Schema>, optional: Record<string, Schema> = {}): SchemaObject => ({
  type: 'object',
  properties: { ...properties, ...optional },
  required: Object.keys(properties),
});
export const json = (schema: Schema) => ({ 'application/json': { schema } });
export const query = (name: string, description: string) => ({ name, in: 'query', description, schema: text });
export const answer = (description: string, schema: Schema) => ({ 200: { description, content: json(schema) } });
export const failures = (statuses: readonly number[]) =>
  Object.fromEntries(statuses.map((status) => [status, { $ref: `#/components/responses/${status}` }]));
