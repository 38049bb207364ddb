import { isSchemaObject, type Resolve, type Schema, type SchemaObject } from './schema.js';

type Fits = (schema: Schema, value: unknown) => boolean;

/** Ajv's own keyword keeps only a count of items, which `contains` does not fit, and counts those of branches that fail. */
export function fitsUnevaluatedItems(parent: SchemaObject, items: unknown[], resolve: Resolve, fits: Fits): boolean {
  const parts = applied(parent, items, resolve, fits);
  if (parts.some((part) => part.items !== undefined || (part !== parent && part.unevaluatedItems !== undefined)))
    return true;
  const listed = Math.max(...parts.map((part) => part.prefixItems?.length ?? 0));
  const takers = [parent.unevaluatedItems ?? true, ...parts.map((part) => part.contains ?? false)];
  return items.slice(listed).every((item) => takers.some((schema) => fits(schema, item)));
}

/** `parent`, and each schema in its place that applies to these items. */
function applied(parent: SchemaObject, items: unknown[], resolve: Resolve, fits: Fits): SchemaObject[] {
  const parts = new Set([parent]);
  for (const { $ref, allOf = [], anyOf = [], oneOf = [], if: condition, then, else: otherwise } of parts) {
    const chosen = condition === undefined ? [] : fits(condition, items) ? [condition, then] : [otherwise];
    const branches = [...anyOf, ...oneOf].filter((branch) => fits(branch, items));
    for (const part of [$ref && resolve($ref), ...allOf, ...branches, ...chosen])
      if (isSchemaObject(part)) parts.add(part);
  }
  return [...parts];
}
