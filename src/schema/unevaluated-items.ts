import type { Ajv2020, FuncKeywordDefinition } from 'ajv/dist/2020.js';
import { isSchemaObject, type Schema, type SchemaObject } from './schema.js';

/** Ajv's own keeps only a count of items, which `contains` does not fit, and counts those of branches that fail. */
export function unevaluatedItems(ajv: Ajv2020): FuncKeywordDefinition {
  const fits = (schema: Schema, value: unknown) => ajv.validate(schema, value) as boolean;

  /** `parent`, and each schema in its place that applies to these items. */
  function applied(parent: SchemaObject, items: unknown[]): SchemaObject[] {
    const parts = new Set([parent]);
    for (const { $ref, allOf = [], anyOf = [], oneOf = [], if: condition, then, else: otherwise } of parts) {
      const chosen = condition === undefined ? [] : fits(condition, items) ? [condition, then] : [otherwise];
      const branches = [...anyOf, ...oneOf].filter((branch) => fits(branch, items));
      for (const part of [$ref && ajv.getSchema($ref)?.schema, ...allOf, ...branches, ...chosen])
        if (isSchemaObject(part)) parts.add(part);
    }
    return [...parts];
  }

  return {
    keyword: 'unevaluatedItems',
    type: 'array',
    errors: false,
    validate(rest: Schema, items: unknown[], parent: unknown) {
      const parts = applied(parent as SchemaObject, items);
      if (parts.some((part) => part.items !== undefined || (part !== parent && part.unevaluatedItems !== undefined)))
        return true;
      const listed = Math.max(...parts.map((part) => part.prefixItems?.length ?? 0));
      const takers = [rest, ...parts.map((part) => part.contains ?? false)];
      return items.slice(listed).every((item) => takers.some((schema) => fits(schema, item)));
    },
  };
}
