import type { JSONSchema } from 'json-schema-to-typescript';
import { mapValues } from '../../base/json.js';
import { commentText, literal } from '../../base/typescript.js';
import {
  branchesOf,
  declarationsOf,
  declaredKeys,
  includedIn,
  outcomesOf,
  possibleParts,
  schemasOfOtherKeys,
} from '../../schema/applies.js';
import { defaultOf } from '../../schema/defaults.js';
import type { Resolve } from '../../schema/references.js';
import {
  isSchemaObject,
  type JsonType,
  type Schema,
  type SchemaObject,
  type Schemas,
  typesOf,
} from '../../schema/schema.js';

export interface TypeContext {
  resolve: Resolve;
  /** The name of the type that stands for a reference. */
  nameOf(ref: string, isFilled: boolean): string;
  /** Set where defaults have been filled in: a property with one is there, unless it is among these. */
  uncertain?: ReadonlySet<Schema | undefined>;
  /** The library walks each distinct object some twenty times, so types that hold no other are shared. */
  leaves: Map<string, JSONSchema>;
}

const UNKNOWN = { tsType: 'unknown' };

/**
 * Reduces a schema to the few forms that json-schema-to-typescript prints well. No keyword of a definition is passed
 * on as it stands: the library would paste `tsType` into code, follow a `$ref` in an enum and unroll `maxItems`.
 */
export function typeSchemaOf(schema: Schema | undefined, context: TypeContext): JSONSchema {
  if (!isSchemaObject(schema)) return schema === false ? { tsType: 'never' } : { ...UNKNOWN };
  const each = (schemas: Schema[]) => schemas.map((it) => typeSchemaOf(it, context));
  const parts = [
    ...(schema.$ref === undefined ? [] : [{ tsType: context.nameOf(schema.$ref, context.uncertain !== undefined) }]),
    ...each(schema.allOf ?? []),
    ownType(schema, context),
    ...[schema.anyOf, schema.oneOf].map((branches) => (branches ? union(each(branches)) : UNKNOWN)),
  ].filter((part) => part.tsType !== 'unknown');
  const type: JSONSchema = parts.length > 1 ? { allOf: parts } : (parts[0] ?? UNKNOWN);
  const described = schema.description ? { ...type, description: commentText(schema.description) } : { ...type };
  const leaf = type.tsType ?? (type.type === 'object' || type.type === 'array' ? undefined : type.type);
  if (leaf === undefined) return described;
  const key = `${leaf} ${schema.description ?? ''}`;
  if (!context.leaves.has(key)) context.leaves.set(key, described);
  return context.leaves.get(key) as JSONSchema;
}

/** A key that only a condition declares is optional, with any of the types that it is declared with. */
function conditionalKeys(schema: SchemaObject, resolve: Resolve): Schemas {
  const conditions = [schema.if, ...outcomesOf(schema)].flatMap((it) => possibleParts(it, resolve));
  if (conditions.length === 0) return {};
  // Where other parts declare a key too, a condition only narrows it.
  const stated = declaredKeys([
    schema,
    ...possibleParts([...includedIn(schema, resolve), ...branchesOf(schema)], resolve),
  ]);
  const names = declaredKeys(conditions).filter((name) => !stated.includes(name));
  return Object.fromEntries(names.map((name) => [name, { anyOf: declarationsOf(conditions, name) }]));
}

function union(types: JSONSchema[]): JSONSchema {
  if (types.some((type) => type.tsType === 'unknown')) return UNKNOWN;
  return types.length > 1 ? { anyOf: types } : (types[0] ?? { tsType: 'never' });
}

function ownType(schema: SchemaObject, context: TypeContext): JSONSchema {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (values)
    return { tsType: values.length > 1 ? `(${values.map(literal).join(' | ')})` : (values.map(literal)[0] ?? 'never') };
  const conditional = conditionalKeys(schema, context.resolve);
  const hasKeys = schema.properties || schema.required || Object.keys(conditional).length > 0;
  const implied: JsonType[] = hasKeys ? ['object'] : schema.items ? ['array'] : [];
  const types = typesOf(schema) ?? implied;
  if (types.length === 0) return UNKNOWN;
  return union(
    types.map((type) => {
      if (type === 'object') return objectType(schema, conditional, context, types.length === 1);
      return type === 'array' ? arrayType(schema, context) : { type };
    }),
  );
}

function objectType(schema: SchemaObject, conditional: Schemas, context: TypeContext, isOnlyType: boolean): JSONSchema {
  const { resolve, uncertain } = context;
  /** For what may not be the schema that a value is filled by. */
  const unfilled = (it: Schema) => typeSchemaOf(it, { ...context, uncertain: undefined });
  const declared = {
    ...mapValues(schema.properties ?? {}, (it) => typeSchemaOf(it, context)),
    ...mapValues(conditional, unfilled),
  };
  const filled = Object.entries(schema.properties ?? {}).filter(
    ([, it]) => uncertain && !uncertain.has(it) && defaultOf(it, resolve),
  );
  const required = [...new Set([...(schema.required ?? []), ...filled.map(([name]) => name)])];
  const undeclared = required.filter((name) => !Object.hasOwn(declared, name));
  const properties = { ...Object.fromEntries(undeclared.map((name) => [name, { ...UNKNOWN }])), ...declared };
  const stated = schema.additionalProperties ?? schema.unevaluatedProperties;
  const isComposed = schema.$ref !== undefined || schema.allOf || schema.anyOf || schema.oneOf;
  const isBare = Object.keys(properties).length === 0;
  if (isBare && isComposed && isOnlyType && !stated) return UNKNOWN;
  // An object that lists its keys gets no index signature unless it asks for one, so that a misspelt key is an error.
  const others = [...Object.values(schema.patternProperties ?? {}), stated ?? (isBare && !schema.patternProperties)];
  // `unevaluatedProperties` says nothing of a key that one of the parts takes.
  const parts = stated && schema.additionalProperties === undefined ? possibleParts(schema, resolve).slice(1) : [];
  const taken = parts.flatMap((part) => [...schemasOfOtherKeys(part), part.unevaluatedProperties ?? false]);
  const otherTypes = [
    ...others.filter(Boolean).map((it) => typeSchemaOf(it, context)),
    ...taken.filter(Boolean).map(unfilled),
  ];
  return {
    type: 'object',
    properties,
    required,
    additionalProperties: otherTypes.length > 0 && { ...union(otherTypes) },
  };
}

function arrayType(schema: SchemaObject, context: TypeContext): JSONSchema {
  const rest = typeSchemaOf(schema.items, context);
  if (!schema.prefixItems) return { type: 'array', items: rest };
  const items = schema.prefixItems.map((item) => typeSchemaOf(item, context));
  const isClosed = schema.items === false || (schema.maxItems ?? Number.POSITIVE_INFINITY) <= items.length;
  return {
    type: 'array',
    items,
    minItems: Math.min(schema.minItems ?? 0, items.length),
    ...(!isClosed && { additionalItems: rest }),
  };
}
