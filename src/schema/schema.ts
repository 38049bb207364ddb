import { getOwn, isObject, mapValues, type Path } from '../base/json.js';
import { claimName } from '../base/words.js';

export type JsonType = 'string' | 'number' | 'integer' | 'boolean' | 'null' | 'array' | 'object';

/** JSON Schema 2020-12. */
export type Schema = boolean | SchemaObject;
export type Schemas = Record<string, Schema>;

export interface SchemaObject {
  $ref?: string;
  $defs?: Schemas;
  type?: JsonType | JsonType[];
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  format?: string;
  pattern?: string;
  properties?: Schemas;
  patternProperties?: Schemas;
  additionalProperties?: Schema;
  unevaluatedProperties?: Schema;
  propertyNames?: Schema;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Schemas;
  items?: Schema;
  prefixItems?: Schema[];
  unevaluatedItems?: Schema;
  contains?: Schema;
  minItems?: number;
  maxItems?: number;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
  [keyword: string]: unknown;
}

const HOLDS = new Map<string, 'one' | 'list' | 'map'>([
  ...['items', 'contains', 'unevaluatedItems', 'not', 'if', 'then', 'else'].map((key) => [key, 'one'] as const),
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'].map((key) => [key, 'one'] as const),
  ['contentSchema', 'one'],
  ...['prefixItems', 'allOf', 'anyOf', 'oneOf'].map((key) => [key, 'list'] as const),
  ...['properties', 'patternProperties', 'dependentSchemas'].map((key) => [key, 'map'] as const),
  ...['$defs', 'definitions'].map((key) => [key, 'map'] as const),
]);

/** Keywords that describe a value and accept every one. */
export const ANNOTATIONS = new Set([
  ...['$schema', '$id', '$anchor', '$comment', '$defs', 'definitions', 'title', 'description', 'default'],
  ...['deprecated', 'readOnly', 'writeOnly', 'examples', 'contentEncoding', 'contentMediaType', 'contentSchema'],
]);

/** Keywords that can refuse a value. */
export const ASSERTIONS = new Set([
  ...[...HOLDS.keys()].filter((keyword) => !ANNOTATIONS.has(keyword)),
  ...['$ref', 'type', 'enum', 'const', 'format', 'pattern', 'minLength', 'maxLength', 'multipleOf'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minItems', 'maxItems', 'uniqueItems'],
  ...['minContains', 'maxContains', 'required', 'dependentRequired', 'minProperties', 'maxProperties'],
]);

export const LOCAL = '#/$defs/';
export const SHARED = '#/schemas/';

export function isSchemaObject(value: unknown): value is SchemaObject {
  return isObject(value);
}

export function typesOf(schema: SchemaObject): JsonType[] | undefined {
  return typeof schema.type === 'string' ? [schema.type] : schema.type;
}

/** One schema that asks all that `schemas` do. */
export function allOf(schemas: Schema[]): Schema {
  if (schemas.includes(false)) return false;
  const parts = schemas.filter((it) => it !== true);
  return parts.length > 1 ? { allOf: parts } : (parts[0] ?? true);
}

const OF_OTHER_KEYS = ['additionalProperties', 'unevaluatedProperties', 'patternProperties', 'propertyNames'];

/** Whether a schema says anything of the keys that it does not list. */
export function speaksOfOtherKeys(schema: SchemaObject): boolean {
  return OF_OTHER_KEYS.some((keyword) => keyword in schema);
}

/** A copy in which `change` has replaced each direct subschema. Data such as `default` is never taken for one. */
export function mapSubschemas(schema: SchemaObject, change: (child: Schema, steps: Path) => Schema): SchemaObject {
  const copy = { ...schema };
  for (const keyword in schema) {
    const holds = HOLDS.get(keyword);
    const held = schema[keyword];
    if (holds === 'one') copy[keyword] = change(held as Schema, [keyword]);
    else if (holds === 'list' && Array.isArray(held)) copy[keyword] = held.map((it, i) => change(it, [keyword, i]));
    else if (holds === 'map' && isObject(held)) {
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
    const holds = HOLDS.get(keyword);
    const held = schema[keyword];
    if (holds === 'one') walkSchema(held, visit);
    else if (holds && typeof held === 'object' && held) for (const it of Object.values(held)) walkSchema(it, visit);
  }
}

/** A copy in which `change` has replaced every schema object, innermost first. */
export function transformSchema(schema: Schema, change: (node: SchemaObject) => SchemaObject): Schema {
  if (!isSchemaObject(schema)) return schema;
  return change(mapSubschemas(schema, (child) => transformSchema(child, change)));
}

export function mapRefs<S extends Schema>(schema: S, change: (ref: string) => string): S {
  return transformSchema(schema, (node) =>
    typeof node.$ref === 'string' ? { ...node, $ref: change(node.$ref) } : node,
  ) as S;
}

/** Follows one of the two forms that bundling leaves a reference in. */
export type Resolve = (ref: string) => Schema | undefined;

export function resolver(root: SchemaObject, shared?: Schemas): Resolve {
  return (ref) =>
    ref.startsWith(SHARED) ? getOwn(shared, ref.slice(SHARED.length)) : getOwn(root.$defs, ref.slice(LOCAL.length));
}

/** Every reference that `schema` leads to, directly or through others, in the order met. */
export function reachableRefs(schema: Schema, resolve: Resolve): Set<string> {
  const refs = new Set<string>();
  const collect = (node: SchemaObject) => node.$ref !== undefined && refs.add(node.$ref);
  walkSchema(schema, collect);
  for (const ref of refs) walkSchema(resolve(ref), collect);
  return refs;
}

/** A schema of the catalog with the shared schemas that it needs copied into its `$defs`. */
export function standalone(schema: SchemaObject, shared: Schemas): SchemaObject {
  const resolve = resolver(schema, shared);
  const needed = [...reachableRefs(schema, resolve)].filter((ref) => ref.startsWith(SHARED));
  if (needed.length === 0) return schema;
  const taken = new Set(Object.keys(schema.$defs ?? {}));
  const names = new Map(needed.map((ref) => [ref, claimName(ref.slice(SHARED.length), taken)]));
  const $defs = { ...schema.$defs, ...Object.fromEntries([...names].map(([ref, name]) => [name, resolve(ref)])) };
  return mapRefs({ ...schema, $defs: $defs as Schemas }, (ref) => (names.has(ref) ? LOCAL + names.get(ref) : ref));
}

/** `schema` with those of `root`'s definitions that it leads to, and no others. */
export function withUsedDefinitions({ $defs: _all, ...schema }: SchemaObject, root: SchemaObject): SchemaObject {
  const used = reachableRefs(schema, resolver(root));
  const $defs = Object.fromEntries(Object.entries(root.$defs ?? {}).filter(([name]) => used.has(LOCAL + name)));
  return Object.keys($defs).length > 0 ? { ...schema, $defs } : schema;
}

/** A schema that only refers to another is that other. Gives it, and the schema that its keywords were written in. */
export function inlineRoot(schema: SchemaObject, resolve: Resolve): [SchemaObject, SchemaObject] {
  const { $ref, ...rest } = schema;
  const target = $ref === undefined ? undefined : resolve($ref);
  const saysMore = Object.keys(rest).some((keyword) => ASSERTIONS.has(keyword) && keyword !== 'type');
  if (!isSchemaObject(target) || saysMore) return [schema, schema];
  const [{ $anchor, ...inner }, written] = inlineRoot(target, resolve);
  return [{ ...inner, ...rest, ...(inner.type && { type: inner.type }) }, written];
}
