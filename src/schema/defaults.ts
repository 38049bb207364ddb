import { getOwn, isObject, mapValues, setOwn } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import { isSchemaObject, type Resolve, type Schema, type SchemaObject, walkSchema } from './schema.js';
import type { Validator } from './validator.js';

/** The schema that gives a property its default: the property's own, or one that it stands for. */
export function defaultOf(property: Schema | undefined, resolve: Resolve): SchemaObject | undefined {
  const candidates = new Set([property]);
  for (const schema of candidates) {
    if (!isSchemaObject(schema)) continue;
    if (schema.default !== undefined) return schema;
    for (const part of [schema.$ref === undefined ? undefined : resolve(schema.$ref), ...(schema.allOf ?? [])]) {
      candidates.add(part);
    }
  }
  return undefined;
}

/**
 * Makes the function that fills defaults into a copy of valid arguments. Ajv's own filling runs before validation,
 * so it would satisfy `required`, and it skips unions. The function gives nothing if the defaults come to more than
 * `mostCharacters`.
 */
export function defaultsFiller(
  validator: Validator,
  mostCharacters = Number.POSITIVE_INFINITY,
): <T>(value: T) => T | undefined {
  const { schema: root, resolve } = validator;
  let hasDefaults = false;
  walkSchema(root, (node) => {
    hasDefaults ||= node.default !== undefined;
  });
  if (!hasDefaults) return (value) => value;

  /** Defaults being filled at this moment: a recursive schema must not nest its default for ever. */
  const open = new Set<SchemaObject>();

  /** Composed parts can lead to one definition for one value in exponentially many ways. */
  let visited = new Map<object, Schema[]>();
  let room = mostCharacters;

  function fill(schema: Schema | undefined, value: unknown): void {
    if (!isSchemaObject(schema) || typeof value !== 'object' || value === null || room < 0) return;
    if (schema.$ref !== undefined) {
      const seen = visited.get(value) ?? [];
      if (seen.includes(schema)) return;
      visited.set(value, [...seen, schema]);
    }
    // Branches are chosen by what the caller sent, before any default is there to sway the choice.
    const parts = [schema.$ref === undefined ? undefined : resolve(schema.$ref), ...(schema.allOf ?? [])];
    for (const union of [schema.anyOf, schema.oneOf]) parts.push(union?.find((it) => validator.accepts(value, it)));
    if (schema.if !== undefined) parts.push(validator.accepts(value, schema.if) ? schema.then : schema.else);
    for (const [key, part] of Object.entries(schema.dependentSchemas ?? {}))
      if (Object.hasOwn(value, key)) parts.push(part);
    if (isObject(value)) fillObject(schema, value);
    else for (const [i, item] of (value as unknown[]).entries()) fill(schema.prefixItems?.[i] ?? schema.items, item);
    for (const part of parts) fill(part, value);
  }

  function fillObject(schema: SchemaObject, value: Record<string, unknown>): void {
    const patterns = Object.entries(schema.patternProperties ?? {}).map(
      ([it, child]) => [patternOf(it), child] as const,
    );
    for (const key of Object.keys(value)) {
      const child = getOwn(schema.properties, key) ?? patterns.find(([pattern]) => pattern.test(key))?.[1];
      fill(child ?? schema.additionalProperties, value[key]);
    }
    for (const [key, property] of Object.entries(schema.properties ?? {})) {
      const source = Object.hasOwn(value, key) ? undefined : defaultOf(property, resolve);
      if (source === undefined || open.has(source)) continue;
      if (Number.isFinite(room)) room -= JSON.stringify({ [key]: source.default }).length;
      const filled = copyOf(source.default);
      setOwn(value, key, filled);
      open.add(source);
      fill(property, filled);
      open.delete(source);
    }
  }

  return (value) => {
    room = mostCharacters;
    // One that was ended for taking too long did not get to clear up.
    if (open.size > 0) open.clear();
    const filled = copyOf(value);
    fill(root, filled);
    if (visited.size > 0) visited = new Map();
    return room >= 0 ? filled : undefined;
  };
}

/** For JSON data, this is many times quicker than `structuredClone`. */
function copyOf<T>(value: T): T {
  return (Array.isArray(value) ? value.map(copyOf) : isObject(value) ? mapValues(value, copyOf) : value) as T;
}
