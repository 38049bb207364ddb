import { claimName } from '../base/words.js';
import { IDEMPOTENCY_ARGUMENT } from '../catalog/model.js';
import type { SchemaObject } from '../schema/schema.js';

/** Renames a field that has the name which toolc keeps for itself. `mapping` is then the template that names it back. */
export function asArguments(fields: SchemaObject): { input: SchemaObject; mapping?: Record<string, string> } {
  const properties = Object.entries(fields.properties ?? {});
  const names = properties.map(([name]) => name);
  if (!names.includes(IDEMPOTENCY_ARGUMENT)) return { input: fields };
  const other = claimName(`request_${IDEMPOTENCY_ARGUMENT}`, new Set(names));
  const rename = (name: string) => (name === IDEMPOTENCY_ARGUMENT ? other : name);
  return {
    input: {
      ...fields,
      properties: Object.fromEntries(properties.map(([name, schema]) => [rename(name), schema])),
      ...(fields.required && { required: fields.required.map(rename) }),
    },
    mapping: Object.fromEntries(names.map((name) => [name, `{${rename(name)}}`])),
  };
}
