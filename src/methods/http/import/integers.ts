import { wordsOf } from '../../../importers/names.js';
import { DIGITS } from '../../../schema/long-integers.js';
import { type SchemaObject, typesOf } from '../../../schema/schema.js';

const IDENTIFIES = /^(ids?|uids?|snowflakes?|cursor)$/;
/** Never so large, whatever their format. */
const COUNTS = /^(limit|page|count|retries|attempts)$|^(page size|max results)$/;

/**
 * Lets an integer that may pass 2^53 be given as its digits too, which is how a reply gives it. That costs tokens, so it is
 * kept to those of 64 bits, and to ids of no stated size. `format` is the one that was written.
 */
export function withDigits(node: SchemaObject, format: unknown, name = ''): SchemaObject {
  const types = typesOf(node) ?? [];
  const isOf64Bits = format === 'int64' || format === 'uint64';
  if (!types.includes('integer') && !(isOf64Bits && types.includes('number'))) return node;
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  const isLong = isOf64Bits
    ? !COUNTS.test(last) && !COUNTS.test(words.slice(-2).join(' '))
    : IDENTIFIES.test(last) && !/(8|16|32)$/.test(String(format));
  const isSmall =
    node.enum || 'const' in node || Number(node.maximum ?? node.exclusiveMaximum) <= Number.MAX_SAFE_INTEGER;
  if (!isLong || isSmall || types.includes('string')) return node;

  const { minLength, maxLength, ...long } = node;
  // The format's own bounds, as a description spells them out, have been rounded.
  if (isOf64Bits && Number(long.maximum) >= (format === 'int64' ? 2 ** 63 : 2 ** 64)) delete long.maximum;
  if (isOf64Bits && Number(long.minimum) <= -(2 ** 63)) delete long.minimum;
  return {
    ...long,
    type: ['integer', 'string', ...types.filter((type) => type !== 'integer' && type !== 'number')],
    pattern: DIGITS,
    ...(format === 'uint64' && { minimum: long.minimum ?? 0, exclusiveMaximum: long.exclusiveMaximum ?? 2 ** 64 }),
  };
}
