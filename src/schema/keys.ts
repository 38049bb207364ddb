import { getOwn } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import type { Schema, SchemaObject } from './schema.js';

/** What one schema object, without the parts that it is composed of, asks of the value under `key`. */
export function schemasOfKey(schema: SchemaObject, key: string): Schema[] {
  const matched = Object.entries(schema.patternProperties ?? {}).filter(([pattern]) => patternOf(pattern).verdict(key));
  const named = [getOwn(schema.properties, key), ...matched.map(([, it]) => it)].filter((it) => it !== undefined);
  return named.length > 0 || schema.additionalProperties === undefined ? named : [schema.additionalProperties];
}

export function declaredKeys(parts: SchemaObject[]): string[] {
  return [...new Set(parts.flatMap((part) => Object.keys(part.properties ?? {})))];
}

/** One schema that asks all that `schemas` do. */
export function allOf(schemas: Schema[]): Schema {
  if (schemas.includes(false)) return false;
  const parts = schemas.filter((it) => it !== true);
  return parts.length > 1 ? { allOf: parts } : (parts[0] ?? true);
}
