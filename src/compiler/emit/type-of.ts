import type { AST, TInterfaceParam } from 'json-schema-to-typescript/dist/src/types/AST.js';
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
}

const named = (text: string): AST => ({ type: 'CUSTOM_TYPE', params: text });
const UNKNOWN = named('unknown');
const NEVER = named('never');
const isUnknown = (type: AST): boolean => type.type === 'CUSTOM_TYPE' && type.params === 'unknown';
const SCALARS = { string: 'STRING', number: 'NUMBER', integer: 'NUMBER', boolean: 'BOOLEAN', null: 'NULL' } as const;

/**
 * A schema as the syntax tree that json-schema-to-typescript prints. The library's own reading of a schema is not used:
 * it would paste `tsType` into code, follow a `$ref` in an enum and unroll `maxItems`.
 */
export function typeOf(schema: Schema | undefined, context: TypeContext): AST {
  if (!isSchemaObject(schema)) return schema === false ? NEVER : UNKNOWN;
  const each = (schemas: Schema[]) => schemas.map((it) => typeOf(it, context));
  const parts = [
    schema.$ref === undefined ? UNKNOWN : named(context.nameOf(schema.$ref, context.uncertain !== undefined)),
    ...each(schema.allOf ?? []),
    ownType(schema, context),
    schema.anyOf ? union(each(schema.anyOf)) : UNKNOWN,
    schema.oneOf ? union(each(schema.oneOf)) : UNKNOWN,
  ].filter((part) => !isUnknown(part));
  const type: AST = parts.length > 1 ? { type: 'INTERSECTION', params: parts } : (parts[0] ?? UNKNOWN);
  return schema.description ? { ...type, comment: commentText(schema.description) } : type;
}

export function member(keyName: string, ast: AST, isRequired: boolean, isIndexSignature = false): TInterfaceParam {
  return { keyName, ast, isRequired, isIndexSignature, isPatternProperty: false, isUnreachableDefinition: false };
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

function union(types: AST[]): AST {
  if (types.some(isUnknown)) return UNKNOWN;
  return types.length > 1 ? { type: 'UNION', params: types } : (types[0] ?? NEVER);
}

function ownType(schema: SchemaObject, context: TypeContext): AST {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (values)
    return named(values.length > 1 ? `(${values.map(literal).join(' | ')})` : (values.map(literal)[0] ?? 'never'));
  const conditional = conditionalKeys(schema, context.resolve);
  const hasKeys = schema.properties || schema.required || Object.keys(conditional).length > 0;
  const implied: JsonType[] = hasKeys ? ['object'] : schema.items ? ['array'] : [];
  const types = typesOf(schema) ?? implied;
  if (types.length === 0) return UNKNOWN;
  return union(
    types.map((type) => {
      if (type === 'object') return objectType(schema, conditional, context, types.length === 1);
      return type === 'array' ? arrayType(schema, context) : { type: SCALARS[type] };
    }),
  );
}

function objectType(schema: SchemaObject, conditional: Schemas, context: TypeContext, isOnlyType: boolean): AST {
  const { resolve, uncertain } = context;
  /** For what may not be the schema that a value is filled by. */
  const unfilled = (it: Schema) => typeOf(it, { ...context, uncertain: undefined });
  const declared = {
    ...mapValues(schema.properties ?? {}, (it) => typeOf(it, context)),
    ...mapValues(conditional, unfilled),
  };
  const filled = Object.entries(schema.properties ?? {}).filter(
    ([, it]) => uncertain && !uncertain.has(it) && defaultOf(it, resolve),
  );
  const required = [...new Set([...(schema.required ?? []), ...filled.map(([name]) => name)])];
  const undeclared = required.filter((name) => !Object.hasOwn(declared, name));
  const properties = { ...Object.fromEntries(undeclared.map((name) => [name, UNKNOWN])), ...declared };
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
    ...others.filter(Boolean).map((it) => typeOf(it, context)),
    ...taken.filter(Boolean).map(unfilled),
  ];
  const params = Object.entries(properties).map(([name, type]) => member(name, type, required.includes(name)));
  if (otherTypes.length > 0) params.push(member('[k: string]', union(otherTypes), true, true));
  return { type: 'INTERFACE', params, superTypes: [] };
}

function arrayType(schema: SchemaObject, context: TypeContext): AST {
  const rest = typeOf(schema.items, context);
  if (!schema.prefixItems) return { type: 'ARRAY', params: rest };
  const params = schema.prefixItems.map((item) => typeOf(item, context));
  const isClosed = schema.items === false || (schema.maxItems ?? Number.POSITIVE_INFINITY) <= params.length;
  const minItems = Math.min(schema.minItems ?? 0, params.length);
  return { type: 'TUPLE', params, minItems, spreadParam: isClosed ? undefined : rest };
}
