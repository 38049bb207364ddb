import { evaluatingParts, type Judge } from './applies.js';
import type { SchemaObject } from './schema.js';

/** Ajv's own keyword keeps only a count of items, which `contains` does not fit, and counts those of branches that fail. */
export function fitsUnevaluatedItems(parent: SchemaObject, items: unknown[], judge: Judge): boolean {
  const parts = evaluatingParts(parent, items, judge);
  if (parts.some((part) => part.items !== undefined || (part !== parent && part.unevaluatedItems !== undefined)))
    return true;
  const listed = Math.max(...parts.map((part) => part.prefixItems?.length ?? 0));
  const takers = [parent.unevaluatedItems ?? true, ...parts.map((part) => part.contains ?? false)];
  return items.slice(listed).every((item) => takers.some((schema) => judge.accepts(item, schema)));
}
