import type { JSONSchema } from 'json-schema-to-typescript';
import { getOwn, mapValues } from '../../base/json.js';
import { possibleParts } from '../../schema/applies.js';
import { defaultOf } from '../../schema/defaults.js';
import {
  isSchemaObject,
  type JsonType,
  type Resolve,
  type Schema,
  type SchemaObject,
  typesOf,
} from '../../schema/schema.js';
import { commentText, literal } from './typescript.js';

export interface ShapeContext {
  resolve: Resolve;
  /** The name of the type that stands for a reference. */
  nameOf(ref: string): string;
  /** Whether defaults have been filled in, so that a property with one is always there. */
  filled: boolean;
  /** The library walks each distinct object some twenty times, so shapes that hold no other are shared. */
  leaves: Map<string, JSONSchema>;
}

const UNKNOWN = { tsType: 'unknown' };

/**
 * Reduces a schema to the few forms that json-schema-to-typescript prints well. No keyword of a definition is passed
 * on as it stands: the library would paste `tsType` into code, follow a `$ref` in an enum and unroll `maxItems`.
 */
export function shapeOf(schema: Schema | undefined, context: ShapeContext): JSONSchema {
  if (!isSchemaObject(schema)) return schema === false ? { tsType: 'never' } : { ...UNKNOWN };
  const shapes = (schemas: Schema[]) => schemas.map((it) => shapeOf(it, context));
  const parts = [
    ...(schema.$ref === undefined ? [] : [{ tsType: context.nameOf(schema.$ref) }]),
    ...shapes(schema.allOf ?? []),
    ownShape(withConditionalKeys(schema, context.resolve), context),
    ...[schema.anyOf, schema.oneOf].map((branches) => (branches ? union(shapes(branches)) : UNKNOWN)),
  ].filter((part) => part.tsType !== 'unknown');
  const shape: JSONSchema = parts.length > 1 ? { allOf: parts } : (parts[0] ?? UNKNOWN);
  const described = schema.description ? { ...shape, description: commentText(schema.description) } : { ...shape };
  const leaf = shape.tsType ?? (shape.type === 'object' || shape.type === 'array' ? undefined : shape.type);
  if (leaf === undefined) return described;
  const key = `${leaf} ${schema.description ?? ''}`;
  if (!context.leaves.has(key)) context.leaves.set(key, described);
  return context.leaves.get(key) as JSONSchema;
}

/** A key that only a condition declares is optional, with any of the types that it is declared with. */
function withConditionalKeys(schema: SchemaObject, resolve: Resolve): SchemaObject {
  const conditions = [schema.if, schema.then, schema.else, ...Object.values(schema.dependentSchemas ?? {})].filter(
    isSchemaObject,
  );
  if (conditions.length === 0) return schema;
  const declared = new Map<string, Schema[]>();
  for (const part of conditions.flatMap((condition) => possibleParts(condition, resolve))) {
    for (const [name, property] of Object.entries(part.properties ?? {})) {
      if (!getOwn(schema.properties, name)) declared.set(name, [...(declared.get(name) ?? []), property]);
    }
  }
  // Where composed parts declare keys too, a condition only narrows those.
  const composed = possibleParts(
    { $ref: schema.$ref, allOf: schema.allOf, anyOf: schema.anyOf, oneOf: schema.oneOf },
    resolve,
  );
  const added = [...declared].filter(([name]) => !composed.some((part) => getOwn(part.properties, name)));
  if (added.length === 0) return schema;
  return {
    ...schema,
    properties: { ...schema.properties, ...Object.fromEntries(added.map(([name, anyOf]) => [name, { anyOf }])) },
  };
}

function union(shapes: JSONSchema[]): JSONSchema {
  if (shapes.some((shape) => shape.tsType === 'unknown')) return UNKNOWN;
  return shapes.length > 1 ? { anyOf: shapes } : (shapes[0] ?? { tsType: 'never' });
}

function ownShape(schema: SchemaObject, context: ShapeContext): JSONSchema {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (values)
    return { tsType: values.length > 1 ? `(${values.map(literal).join(' | ')})` : (values.map(literal)[0] ?? 'never') };
  const implied: JsonType[] = schema.properties || schema.required ? ['object'] : schema.items ? ['array'] : [];
  const types = typesOf(schema) ?? implied;
  if (types.length === 0) return UNKNOWN;
  return union(
    types.map((type) => {
      if (type === 'object') return objectShape(schema, context, types.length === 1);
      return type === 'array' ? arrayShape(schema, context) : { type };
    }),
  );
}

function objectShape(schema: SchemaObject, context: ShapeContext, isOnlyType: boolean): JSONSchema {
  const names = Object.keys(schema.properties ?? {});
  const defaulted = context.filled ? names.filter((name) => defaultOf(schema.properties?.[name], context.resolve)) : [];
  const required = [...new Set([...(schema.required ?? []), ...defaulted])];
  const properties = {
    ...Object.fromEntries(required.filter((name) => !names.includes(name)).map((name) => [name, true])),
    ...schema.properties,
  };
  const stated = schema.additionalProperties ?? schema.unevaluatedProperties;
  const isComposed = schema.$ref !== undefined || schema.allOf || schema.anyOf || schema.oneOf;
  const isBare = Object.keys(properties).length === 0;
  if (isBare && isComposed && isOnlyType && !stated) return UNKNOWN;
  // An object that lists its keys gets no index signature unless it asks for one, so that a misspelt key is an error.
  const others = [...Object.values(schema.patternProperties ?? {}), stated ?? (isBare && !schema.patternProperties)];
  const otherShapes = others.filter((it) => it !== false).map((it) => shapeOf(it, context));
  return {
    type: 'object',
    properties: mapValues(properties, (property) => shapeOf(property, context)),
    required,
    additionalProperties: otherShapes.length > 0 && { ...union(otherShapes) },
  };
}

function arrayShape(schema: SchemaObject, context: ShapeContext): JSONSchema {
  const rest = shapeOf(schema.items, context);
  if (!schema.prefixItems) return { type: 'array', items: rest };
  const items = schema.prefixItems.map((item) => shapeOf(item, context));
  const isClosed = schema.items === false || (schema.maxItems ?? Number.POSITIVE_INFINITY) <= items.length;
  return {
    type: 'array',
    items,
    minItems: Math.min(schema.minItems ?? 0, items.length),
    ...(!isClosed && { additionalItems: rest }),
  };
}
