// What `pick` keeps of a result. checks/picked-schema.ts says the same of its schema.

import { type JsonObject, setOwn } from '../base/json.js';
import { JsonWriteError, jsonFormOf, MAX_RESULT_DEPTH, tooDeep } from '../base/json-data.js';
import { declarationsOf, possibleParts, reachedFrom, schemasOfItems } from '../schema/applies.js';
import type { Resolve } from '../schema/references.js';
import { type Schema, type SchemaObject, typesOf } from '../schema/schema.js';

/** The keys to keep of an object, each whole or in part. */
export type Selection = Map<string, Selection | 'whole'>;

/** The keys of `data.customer.email`. A backslash makes the next character part of a key. */
export function keysOfPath(path: string): string[] {
  return [...`.${path}`.matchAll(/\.((?:\\.?|[^\\.])*)/gs)].map(([, key = '']) => key.replace(/\\(.)/gs, '$1'));
}

export function pathOfKeys(keys: string[]): string {
  return keys.map((key) => key.replace(/[\\.]/g, '\\$&')).join('.');
}

/** Whether all of `path` is kept where `kept` is. */
export function covers(kept: string, path: string): boolean {
  return `${path}.`.startsWith(`${kept}.`);
}

export function selectionOf(paths: string[]): Selection {
  const root: Selection = new Map();
  for (const path of paths) {
    const keys = keysOfPath(path);
    let at: Selection | 'whole' = root;
    for (const [depth, key] of keys.entries()) {
      if (at === 'whole') break;
      const below: Selection | 'whole' = depth === keys.length - 1 ? 'whole' : (at.get(key) ?? new Map());
      at.set(key, below);
      at = below;
    }
  }
  return root;
}

/** Whether a bare id, which some services send in place of an object, is among what is asked of that object. */
export function asksForId(selection: Selection): boolean {
  return selection.get('id') === 'whole';
}

/** All that speaks of one place in a result: through references, alternatives and lists. */
export function partsAt(schemas: (Schema | undefined)[], resolve: Resolve): SchemaObject[] {
  return reachedFrom(schemas, (part) => [...possibleParts(part, resolve), ...schemasOfItems(part)]);
}

type Keep = (value: unknown) => unknown;

/** Makes the function that keeps only `paths` of a result. `output` is the schema of what is left. */
export function resultPicker(paths: string[], output: SchemaObject | undefined, resolve: Resolve): Keep {
  function picker(selection: Selection, parts: SchemaObject[], isRoot: boolean): Keep {
    const declared = !isRoot && asksForId(selection) ? parts.flatMap((part) => typesOf(part) ?? []) : [];
    const idTypes: string[] = declared.map((type) => (type === 'integer' ? 'number' : type));
    const partsOf = (key: string) => partsAt(declarationsOf(parts, key), resolve);
    // Text in place of an object could hold anything, so it is left out.
    return keeper(
      selection,
      (below, key) => picker(below, partsOf(key), false),
      (it) => idTypes.includes(typeof it),
    );
  }
  const keep = picker(selectionOf(paths), partsAt([output], resolve), true);
  return (result) => keep(result) ?? null;
}

/** Makes the function that drops what lies off the selection's paths, and changes nothing that is on them. */
export function pruner(selection: Selection): Keep {
  return keeper(selection, pruner, () => true);
}

const holds = (value: unknown, key: string) => Object.prototype.propertyIsEnumerable.call(value, key);

function keeper(
  selection: Selection,
  inner: (below: Selection, key: string) => Keep,
  keepsScalar: (value: unknown) => boolean,
): Keep {
  const members = [...selection].map(([key, below]) => ({
    key,
    keep: below === 'whole' ? undefined : inner(below, key),
  }));
  return function keep(given: unknown, depth = 0): unknown {
    // What a value's toJSON hides must stay hidden.
    let value = depth > MAX_RESULT_DEPTH ? tooDeep() : jsonFormOf(given);
    if (value instanceof JsonWriteError) {
      // It is left for the writer to refuse by its path, unless all that is asked of it is in plain sight.
      const isInSight = members.every(({ key }) => holds(given, key)) && !('toJSON' in Object(given));
      if (!isInSight) return value;
      value = given;
    }
    if (value === null) return null;
    if (typeof value !== 'object') return keepsScalar(value) ? value : undefined;
    if (Array.isArray(value)) return value.map((item) => keep(item, depth + 1) ?? null);
    const kept: JsonObject = {};
    for (const member of members) {
      if (!holds(value, member.key)) continue;
      const whole = (value as JsonObject)[member.key];
      const part = member.keep ? member.keep(whole) : whole;
      if (part !== undefined) setOwn<unknown>(kept, member.key, part);
    }
    return kept;
  };
}
