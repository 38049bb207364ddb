import { isObject } from '../base/json.js';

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

/** The keywords that hold subschemas, and how. */
export const SUBSCHEMA_KEYWORDS = new Map<string, 'one' | 'list' | 'map'>([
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
  ...[...SUBSCHEMA_KEYWORDS.keys()].filter((keyword) => !ANNOTATIONS.has(keyword)),
  ...['$ref', 'type', 'enum', 'const', 'format', 'pattern', 'minLength', 'maxLength', 'multipleOf'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minItems', 'maxItems', 'uniqueItems'],
  ...['minContains', 'maxContains', 'required', 'dependentRequired', 'minProperties', 'maxProperties'],
]);

export function isSchemaObject(value: unknown): value is SchemaObject {
  return isObject(value);
}

export function typesOf(schema: SchemaObject): JsonType[] | undefined {
  return typeof schema.type === 'string' ? [schema.type] : schema.type;
}

/** The values of its `const` or its `enum`. */
export function enumValuesOf(schema: SchemaObject): unknown[] {
  return 'const' in schema ? [schema.const] : (schema.enum ?? []);
}

/** One schema that asks all that `schemas` do. */
export function allOf(schemas: Schema[]): Schema {
  if (schemas.includes(false)) return false;
  const parts = schemas.filter((it) => it !== true);
  return parts.length > 1 ? { allOf: parts } : (parts[0] ?? true);
}

const OF_OTHER_KEYS = ['additionalProperties', 'unevaluatedProperties', 'patternProperties', 'propertyNames'];

/** Whether a schema says anything of the keys that it does not list. */
export function hasOtherKeysRule(schema: SchemaObject): boolean {
  return OF_OTHER_KEYS.some((keyword) => keyword in schema);
}
