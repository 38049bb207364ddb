// Schemas as Ajv is given them: with the same meaning, in forms that it judges rightly and compiles without deep recursion.
import { canonicalJson, mapValues } from '../base/json.js';
import { certainParts } from './applies.js';
import type { Resolve } from './references.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject, typesOf } from './schema.js';
import { transformSchema } from './walk.js';

/** Turns on the keyword of that name in `ajv.ts`. A function is left out where a message quotes the schema as JSON. */
export const DECLARING = { declareEvaluated: () => {} };

/**
 * Gives references as `address` does. Keywords that refuse nothing are left out, since Ajv reads meaning into some that
 * JSON Schema does not have (`nullable`, `id`, `$async`).
 */
export function prepare(schema: Schema, address: (ref: string) => string, exactIntegers: boolean): Schema {
  return transformSchema(schema, (node) => {
    if (node.enum?.length === 0) return { not: true };
    const kept: SchemaObject = {};
    for (const keyword in node) if (ASSERTIONS.has(keyword) || keyword === 'description') kept[keyword] = node[keyword];
    if (node.$ref !== undefined) kept.$ref = address(node.$ref);
    const types = typesOf(node);
    if (exactIntegers && types?.includes('integer') && !types.includes('number')) kept.safeInteger = true;
    return withShallowCode(withExactEvaluation(withLongChoiceAsEnum(withEveryPattern(kept))));
  });
}

/** Ajv skips the key `__proto__`, so that pattern is spelt otherwise. */
function withEveryPattern(node: SchemaObject): SchemaObject {
  if (!node.patternProperties || !Object.hasOwn(node.patternProperties, '__proto__')) return node;
  const grouped = Object.entries(node.patternProperties).map(([pattern, schema]) => [`(?:${pattern})`, schema]);
  return { ...node, patternProperties: Object.fromEntries(grouped) };
}

const mayNameKeys = (branch: Schema) => isSchemaObject(branch) && typesOf(branch)?.includes('object') !== false;

const hasAlternatives = ({ dependentSchemas, anyOf, oneOf }: SchemaObject) =>
  dependentSchemas || anyOf?.some(mayNameKeys) || oneOf?.some(mayNameKeys);

/** Has only the parts that a value fits count as having evaluated its keys. */
function withExactEvaluation(node: SchemaObject): SchemaObject {
  // Ajv counts the keys of an `if` that fails, though not those of a union's branch, and skips an `if` that stands alone.
  if (node.if !== undefined) {
    const then = isSchemaObject(node.then) ? { ...node.then, ...DECLARING } : node.then === false ? false : DECLARING;
    return { ...node, ...DECLARING, if: { ...DECLARING, anyOf: [node.if] }, then };
  }
  // It notes a pattern's keys in the variable of the part before, which is not there if that part has failed.
  return hasAlternatives(node) || node.patternProperties ? { ...node, ...DECLARING } : node;
}

/** The keys that count as evaluated for `unevaluatedProperties`, or `true` for all. */
export type Keys = Record<string, true> | true;

/** The keys that `schema` evaluates in every value that fits it, or nothing if they depend on the value. */
export function fixedKeys(schema: Schema, resolve: Resolve): Keys | undefined {
  const parts = isSchemaObject(schema) ? certainParts(schema, resolve) : [];
  if (parts.some((part) => (part.additionalProperties ?? part.unevaluatedProperties) !== undefined)) return true;
  if (parts.some((part) => part.if !== undefined || part.patternProperties || hasAlternatives(part))) return undefined;
  return Object.fromEntries(parts.flatMap((part) => Object.keys(part.properties ?? {}).map((key) => [key, true])));
}

export const areUnique = (values: unknown[]): boolean => new Set(values.map(canonicalJson)).size === values.length;

const MAX_NESTING = 200;

/** Ajv nests each property's code inside that of the one before, which overflows the stack for thousands of them. */
function withShallowCode(node: SchemaObject): SchemaObject {
  const entries = Object.entries(node.properties ?? {});
  if (entries.length <= MAX_NESTING) return node;
  const runs = Array.from({ length: Math.ceil(entries.length / MAX_NESTING) }, (_, run) => ({
    properties: Object.fromEntries(entries.slice(run * MAX_NESTING, (run + 1) * MAX_NESTING)),
  }));
  return { ...node, properties: mapValues(node.properties ?? {}, () => true), allOf: [...(node.allOf ?? []), ...runs] };
}

/** It nests a union's branches too, and a list of values with titles is written as a union of constants. */
function withLongChoiceAsEnum(node: SchemaObject): SchemaObject {
  const keyword = node.oneOf ? 'oneOf' : 'anyOf';
  const { [keyword]: branches = [], ...rest } = node;
  if (branches.length <= MAX_NESTING || node.enum) return node;
  const isConstant = (branch: Schema): branch is SchemaObject =>
    isSchemaObject(branch) &&
    'const' in branch &&
    Object.keys(branch).every((key) => key === 'const' || key === 'description');
  const values = branches.filter(isConstant).map((branch) => branch.const);
  return values.length === branches.length && areUnique(values) ? { ...rest, enum: values } : node;
}
