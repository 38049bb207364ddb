import { isObject, mapValues, type Path } from '../base/json.js';
import { isSchemaObject, type Schema, type SchemaObject, SUBSCHEMA_KEYWORDS } from './schema.js';

/** A copy in which `change` has replaced each direct subschema. Data such as `default` is never taken for one. */
export function mapSubschemas(schema: SchemaObject, change: (child: Schema, steps: Path) => Schema): SchemaObject {
  const copy = { ...schema };
  for (const keyword in schema) {
    const shape = SUBSCHEMA_KEYWORDS.get(keyword);
    if (!shape) continue;
    const held = schema[keyword];
    if (shape === 'one') copy[keyword] = change(held as Schema, [keyword]);
    else if (shape === 'list' && Array.isArray(held)) copy[keyword] = held.map((it, i) => change(it, [keyword, i]));
    else if (shape === 'map' && isObject(held)) {
      copy[keyword] = mapValues(held, (child, key) => change(child as Schema, [keyword, key]));
    }
  }
  return copy;
}

/** Visits a schema and every schema written inside it. References are not followed. */
export function walkSchema(schema: unknown, visit: (node: SchemaObject) => void): void {
  if (!isSchemaObject(schema)) return;
  visit(schema);
  for (const keyword in schema) {
    const shape = SUBSCHEMA_KEYWORDS.get(keyword);
    if (!shape) continue;
    const held = schema[keyword];
    if (shape === 'one') walkSchema(held, visit);
    else if (typeof held === 'object' && held) for (const it of Object.values(held)) walkSchema(it, visit);
  }
}

/** A copy in which `change` has replaced every schema object, innermost first. */
export function transformSchema(schema: Schema, change: (node: SchemaObject) => SchemaObject): Schema {
  if (!isSchemaObject(schema)) return schema;
  return change(mapSubschemas(schema, (child) => transformSchema(child, change)));
}
