// What `applies.ts` can say without a value to judge. It runs no pattern, so the console's browser code can load it.
import { getOwn } from '../base/json.js';
import type { Resolve } from './references.js';
import { isSchemaObject, type Schema, type SchemaObject } from './schema.js';

/** One schema or several. What is missing or boolean has no parts. */
type Some = Schema | undefined | readonly (Schema | undefined)[];

/** What `$ref` and `allOf` add to a schema. */
export function includedIn({ $ref, allOf = [] }: SchemaObject, resolve: Resolve): Schema[] {
  return $ref === undefined ? allOf : [resolve($ref) ?? true, ...allOf];
}

export function branchesOf({ anyOf = [], oneOf = [] }: SchemaObject): Schema[] {
  return [...anyOf, ...oneOf];
}

/** What applies only if a condition holds, or only if it fails. */
export function outcomesOf({ then, else: otherwise, dependentSchemas = {} }: SchemaObject): Schema[] {
  return [then, otherwise, ...Object.values(dependentSchemas)].filter((it) => it !== undefined);
}

/** The possible parts that are one step away. A `not` is none: it says nothing of what a value's keys mean. */
export function directParts(schema: SchemaObject, resolve: Resolve): SchemaObject[] {
  return [...includedIn(schema, resolve), ...branchesOf(schema), schema.if, ...outcomesOf(schema)].filter(
    isSchemaObject,
  );
}

/** `schemas` and all that `next` leads to from them, each once, the nearest first. */
export function reachedFrom(schemas: Some, next: (part: SchemaObject) => (Schema | undefined)[]): SchemaObject[] {
  const parts = new Set((Array.isArray(schemas) ? schemas : [schemas]).filter(isSchemaObject));
  for (const part of parts) for (const it of next(part)) if (isSchemaObject(it)) parts.add(it);
  return [...parts];
}

export function certainParts(schemas: Some, resolve: Resolve): SchemaObject[] {
  return reachedFrom(schemas, (part) => includedIn(part, resolve));
}

export function possibleParts(schemas: Some, resolve: Resolve): SchemaObject[] {
  return reachedFrom(schemas, (part) => directParts(part, resolve));
}

/** What one part may ask of a key that it does not list, short of `unevaluatedProperties`. */
export function schemasOfOtherKeys({ patternProperties = {}, additionalProperties }: SchemaObject): Schema[] {
  return [...Object.values(patternProperties), additionalProperties].filter((it) => it !== undefined);
}

/** What one part asks of the item at `index`. */
export function schemaOfItem(part: SchemaObject, index: number): Schema | undefined {
  return part.prefixItems?.[index] ?? part.items;
}

/** All that one part may ask of an item, whatever its index. */
export function schemasOfItems({ items, prefixItems = [], unevaluatedItems }: SchemaObject): Schema[] {
  return [items ?? unevaluatedItems, ...prefixItems].filter((it) => it !== undefined);
}

export function declaredKeys(parts: SchemaObject[]): string[] {
  return [...new Set(parts.flatMap((part) => Object.keys(part.properties ?? {})))];
}

/** The schemas that `parts` list under `properties` for one key. */
export function declarationsOf(parts: SchemaObject[], key: string): Schema[] {
  return parts.map((part) => getOwn(part.properties, key)).filter((it) => it !== undefined);
}
