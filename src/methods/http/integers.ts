// An integer that was given as its digits is held to its bounds, which JSON Schema applies only to numbers, and sent as a number.

import { getOwn, isObject, type JsonObject, mapValues, type Path } from '../../base/json.js';
import { showPath } from '../../base/words.js';
import type { Tool } from '../../catalog/model.js';
import { unsendable } from '../../outbound/failures.js';
import { matchedParts, memberSchemas, possibleParts, schemasOfKey } from '../../schema/applies.js';
import { DIGITS, isLongInteger } from '../../schema/long-integers.js';
import { CONSTRAINT_PHRASES } from '../../schema/problems.js';
import { standalone } from '../../schema/references.js';
import { type Schema, type SchemaObject, type Schemas, typesOf } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { walkSchema } from '../../schema/walk.js';

const WRITTEN_INTEGER = new RegExp(DIGITS);
const BOUNDS: Record<string, (value: bigint, limit: number) => boolean> = {
  minimum: (value, limit) => value >= limit,
  maximum: (value, limit) => value <= limit,
  exclusiveMinimum: (value, limit) => value > limit,
  exclusiveMaximum: (value, limit) => value < limit,
  multipleOf: (value, divisor) => !Number.isInteger(divisor) || value % BigInt(divisor) === 0n,
};

/** Makes the function that turns such text into bigints, in valid arguments. A tool that takes none gets none. */
export function integerReader(tool: Tool, shared: Schemas): ((input: JsonObject) => JsonObject) | undefined {
  const root = standalone(tool.input, shared);
  const bound = mapValues(tool.bind ?? {}, ({ schema }) => schema);
  let takesAny = false;
  walkSchema({ allOf: [root, { properties: bound }] }, (node) => {
    takesAny ||= isLongInteger(node);
  });
  if (!takesAny) return undefined;
  const validator = new Validator(root);
  return (input) =>
    mapValues(input, (value, name) => {
      const own = getOwn(bound, name);
      if (own) return read(value, [own], [name], new Validator(own));
      const schemas = possibleParts(root, validator.resolve).flatMap((part) => schemasOfKey(part, name));
      return read(value, schemas, [name], validator);
    });
}

function read(value: unknown, schemas: Schema[], path: Path, validator: Validator): unknown {
  if (!holdsDigits(value)) return value;
  const parts = matchedParts(schemas, value, validator);
  if (typeof value === 'object' && value !== null) {
    const schemasAt = memberSchemas(parts, value, validator);
    const member = (it: unknown, at: string | number) => read(it, schemasAt(at), [...path, at], validator);
    return isObject(value) ? mapValues(value, member) : (value as unknown[]).map(member);
  }
  if (!parts.some(isLongInteger) || mayBeText(parts, validator)) return value;

  const integer = BigInt(value as string);
  for (const part of parts) {
    if (part.format === 'int64' && BigInt.asIntN(64, integer) !== integer)
      throw unsendable(showPath(path), 'it must fit a signed integer of 64 bits');
    for (const [keyword, holds] of Object.entries(BOUNDS)) {
      const limit = part[keyword];
      if (typeof limit === 'number' && !holds(integer, limit))
        throw unsendable(showPath(path), `it must ${CONSTRAINT_PHRASES[keyword]?.(limit as never)}`);
    }
  }
  return integer;
}

function holdsDigits(value: unknown): boolean {
  if (typeof value === 'string') return WRITTEN_INTEGER.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsDigits);
}

/** Where the service takes any text as well, `"007"` is text. */
function mayBeText(parts: SchemaObject[], { resolve }: Validator): boolean {
  const isAnyText = (it: SchemaObject) =>
    typesOf(it)?.includes('string') && !['pattern', 'format', 'enum', 'const'].some((keyword) => keyword in it);
  return parts.some((part) => (part.anyOf ?? part.oneOf) && possibleParts(part, resolve).some(isAnyText));
}
