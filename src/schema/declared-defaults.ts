import {
  branchesOf,
  certainParts,
  includedIn,
  outcomesOf,
  reachedFrom,
  schemasOfItems,
  schemasOfOtherKeys,
} from './applies.js';
import type { Resolve } from './references.js';
import { isSchemaObject, type Schema, type SchemaObject } from './schema.js';

export interface Default {
  key: string;
  property: SchemaObject;
  /** The schema whose `default` it is: the property's own, or one that it stands for. */
  source: SchemaObject;
}

export function defaultOf(property: Schema | undefined, resolve: Resolve): SchemaObject | undefined {
  return certainParts(property, resolve).find((part) => part.default !== undefined);
}

/** The direct parts whose defaults a value can get. An `if` only asks, and gives none. */
export function fillingParts(part: SchemaObject, resolve: Resolve): Schema[] {
  return [...includedIn(part, resolve), ...branchesOf(part), ...outcomesOf(part)];
}

/** Where a schema has defaults. */
export class DeclaredDefaults {
  /** Each part that has a default or leads to one, with those that it has. */
  readonly byPart = new Map<Schema | undefined, Default[]>();

  constructor(
    root: SchemaObject,
    private readonly resolve: Resolve,
  ) {
    const holders = new Map<Schema | undefined, SchemaObject[]>();
    const parts = reachedFrom(root, (part) => {
      const next = this.#next(part);
      for (const it of next) if (!holders.get(it)?.push(part)) holders.set(it, [part]);
      return next;
    });
    if (!parts.some((part) => part.default !== undefined)) return;
    for (const part of parts) {
      const own = Object.entries(part.properties ?? {}).flatMap(([key, property]) => {
        const source = defaultOf(property, resolve);
        return source && isSchemaObject(property) && !part.required?.includes(key) ? [{ key, property, source }] : [];
      });
      if (own.length > 0) this.byPart.set(part, own);
    }
    for (const part of this.byPart.keys())
      for (const holder of holders.get(part) ?? []) if (!this.byPart.has(holder)) this.byPart.set(holder, []);
  }

  /** The defaults of `schemas`, at any depth. */
  below(schemas: Schema[]): Default[] {
    const parts = reachedFrom(schemas, (part) => (this.byPart.has(part) ? this.#next(part) : []));
    return parts.flatMap((part) => this.byPart.get(part) ?? []);
  }

  #next(part: SchemaObject): (Schema | undefined)[] {
    const ofKeys = [...Object.values(part.properties ?? {}), ...schemasOfOtherKeys(part), part.unevaluatedProperties];
    return [...fillingParts(part, this.resolve), ...ofKeys, ...schemasOfItems(part)];
  }
}
