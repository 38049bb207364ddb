import { IDEMPOTENCY_ARGUMENT } from '../../catalog/model.js';
import { possibleParts } from '../../schema/applies.js';
import { type Resolve, resolver } from '../../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import type { Rules } from '../rules/rules.js';

const IDEMPOTENCY_KEY: SchemaObject = {
  type: 'string',
  description:
    'A unique string of your choice. Send the same one when you repeat this call, and it will not run twice.',
};

/** `schema` with room for the retry key: at its root, and in every closed part of it that would refuse the key. */
export function withIdempotencyKey(
  schema: SchemaObject,
  rules: Rules,
  resolve: Resolve = resolver(schema),
): SchemaObject {
  if (rules.allRequired) {
    const key = {
      description: `${IDEMPOTENCY_KEY.description} Send null for none.`,
      anyOf: [{ type: 'string' }, { type: 'null' }],
    } as SchemaObject;
    return {
      ...schema,
      properties: { ...schema.properties, [IDEMPOTENCY_ARGUMENT]: key },
      required: [...(schema.required ?? []), IDEMPOTENCY_ARGUMENT],
    };
  }
  const limitsKeys = (part: SchemaObject) =>
    (part.additionalProperties ?? part.unevaluatedProperties ?? true) !== true ||
    'propertyNames' in part ||
    'maxProperties' in part;
  const widen = (part: Schema, isRoot = false): Schema => {
    if (!isSchemaObject(part) || (!isRoot && !possibleParts(part, resolve).some(limitsKeys))) return part;
    const { $ref, ...copy } = part;
    const target = $ref === undefined ? undefined : resolve($ref);
    for (const keyword of ['allOf', 'anyOf', 'oneOf'] as const) copy[keyword] &&= part[keyword]?.map((it) => widen(it));
    for (const keyword of ['then', 'else'] as const) copy[keyword] &&= widen(part[keyword] as Schema);
    // What a reference leads to may be used elsewhere too, so a copy takes its place.
    if (target !== undefined) {
      const widened = widen(target);
      if (widened === target) copy.$ref = $ref;
      else copy.allOf = [widened, ...(copy.allOf ?? [])];
    }
    if (isRoot || limitsKeys(part)) copy.properties = { ...part.properties, [IDEMPOTENCY_ARGUMENT]: IDEMPOTENCY_KEY };
    if (part.propertyNames !== undefined)
      copy.propertyNames = { anyOf: [part.propertyNames, { const: IDEMPOTENCY_ARGUMENT }] };
    if (typeof part.maxProperties === 'number') copy.maxProperties = part.maxProperties + 1;
    return copy;
  };
  return widen(schema, true) as SchemaObject;
}
