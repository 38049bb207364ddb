import { type SchemaObject, type Schemas, SHARED } from '../catalog/schema.js';

/** Puts those of `lines` that say anything before the schema's own description. */
export function described(schema: SchemaObject, ...lines: (string | null | undefined)[]): SchemaObject {
  const description = [...lines, schema.description].filter(Boolean).join('\n');
  return description ? { ...schema, description } : schema;
}

/** A reference to the shared schema of that name, which is built when it is first asked for. */
export function share(shared: Schemas, name: string, build: () => SchemaObject): SchemaObject {
  if (!Object.hasOwn(shared, name)) {
    // The name is taken first, since a type may hold itself.
    shared[name] = true;
    shared[name] = build();
  }
  return { $ref: SHARED + name };
}
