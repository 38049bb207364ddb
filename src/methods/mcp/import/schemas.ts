import type { JsonObject } from '../../../base/json.js';
import { orNull, tupleOf } from '../../../importers/schemas.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../../schema/schema.js';
import { mapSubschemas, transformSchema } from '../../../schema/walk.js';

/** Servers often write draft 7 or OpenAPI's dialect, and those in Python give `null` as the default of any type. */
export function modernised({ $schema, ...root }: JsonObject): SchemaObject {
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
