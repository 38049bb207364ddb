// Which subschemas apply to a value, to one of its keys or to one of its items. All who read a schema ask here.
//
// The parts of a schema are the schema objects that judge the same value as it does. They are certain if they hold for
// every value, possible if they may hold for some, and matched if they hold for a given one.
import { getOwn, isObject } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import { branchesOf, includedIn, reachedFrom, schemaOfItem } from './parts.js';
import type { Resolve } from './references.js';
import { isSchemaObject, type Schema, type SchemaObject } from './schema.js';

export * from './parts.js';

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
