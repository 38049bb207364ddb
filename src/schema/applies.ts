// Which subschemas apply to a value, to one of its keys or to one of its items. All who read a schema ask here.
//
// The parts of a schema are the schema objects that judge the same value as it does. They are certain if they hold for
// every value, possible if they may hold for some, and matched if they hold for a given one.
import { getOwn, isObject } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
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

/** What tells the parts that a value matches. A `Validator` is one. */
export interface Judge {
  resolve: Resolve;
  accepts(value: unknown, part: Schema): boolean;
}

/** The parts that a valid value is read by: of each union, only the first branch that it fits. */
export function matchedParts(schemas: Schema[], value: unknown, judge: Judge): SchemaObject[] {
  const fits = (branch: Schema) => judge.accepts(value, branch);
  // This runs for each object of a call, where the lists that `reachedFrom` takes would cost more than all the rest.
  const parts = new Set<SchemaObject>();
  const add = (part: Schema | undefined) => isSchemaObject(part) && parts.add(part);
  for (const schema of schemas) add(schema);
  for (const part of parts) {
    if (part.$ref !== undefined) add(judge.resolve(part.$ref));
    part.allOf?.forEach(add);
    add(part.anyOf?.find(fits));
    add(part.oneOf?.find(fits));
    if (part.if !== undefined) add(fits(part.if) ? part.then : part.else);
    if (part.dependentSchemas) dependentsOf(part, value).forEach(add);
  }
  return [...parts];
}

/** The parts that `unevaluatedProperties` and `unevaluatedItems` leave a value's members to: all that it fits. */
export function evaluatingParts(schema: SchemaObject, value: unknown, judge: Judge): SchemaObject[] {
  const fits = (branch: Schema) => judge.accepts(value, branch);
  return reachedFrom(schema, (part) => [
    ...includedIn(part, judge.resolve),
    ...branchesOf(part).filter(fits),
    ...(part.if === undefined ? [] : fits(part.if) ? [part.if, part.then] : [part.else]),
    ...dependentsOf(part, value),
  ]);
}

function dependentsOf({ dependentSchemas }: SchemaObject, value: unknown): Schema[] {
  if (!dependentSchemas || !isObject(value)) return [];
  return Object.entries(dependentSchemas).flatMap(([key, part]) => (Object.hasOwn(value, key) ? [part] : []));
}

/** What one part asks of the value under `key`. A caller's key is matched by `test`, which a server can put off. */
export function schemasOfKey(part: SchemaObject, key: string, match: 'verdict' | 'test' = 'verdict'): Schema[] {
  const named = getOwn(part.properties, key);
  const said = named === undefined ? [] : [named];
  for (const pattern in part.patternProperties)
    if (patternOf(pattern)[match](key)) said.push(part.patternProperties[pattern] as Schema);
  return said.length > 0 || part.additionalProperties === undefined ? said : [part.additionalProperties];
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

/** Makes the function that gives what the matched `parts` of an object or array ask of its member at a key or index. */
export function memberSchemas(parts: SchemaObject[], value: object, judge: Judge): (at: string | number) => Schema[] {
  const rest = Array.isArray(value) ? 'unevaluatedItems' : 'unevaluatedProperties';
  const closers: [rest: Schema, evaluating: SchemaObject[]][] = [];
  for (const part of parts) {
    if (!isSchemaObject(part[rest])) continue;
    const evaluating = evaluatingParts(part, value, judge);
    // One that is nearer to the value leaves nothing over.
    if (evaluating.every((it) => it === part || it[rest] === undefined)) closers.push([part[rest], evaluating]);
  }
  return (at) => {
    const said = statedBy(parts, at);
    for (const [schema, evaluating] of closers) {
      const contains = (it: SchemaObject) =>
        typeof at === 'number' && judge.accepts((value as unknown[])[at], it.contains ?? false);
      if (statedBy(evaluating, at).length === 0 && !evaluating.some(contains)) said.push(schema);
    }
    return said;
  };
}

function statedBy(parts: SchemaObject[], at: string | number): Schema[] {
  const said: Schema[] = [];
  for (const part of parts) {
    if (typeof at === 'string') said.push(...schemasOfKey(part, at, 'test'));
    else if (schemaOfItem(part, at) !== undefined) said.push(schemaOfItem(part, at) as Schema);
  }
  return said;
}

export function declaredKeys(parts: SchemaObject[]): string[] {
  return [...new Set(parts.flatMap((part) => Object.keys(part.properties ?? {})))];
}

/** The schemas that `parts` list under `properties` for one key. */
export function declarationsOf(parts: SchemaObject[], key: string): Schema[] {
  return parts.map((part) => getOwn(part.properties, key)).filter((it) => it !== undefined);
}
