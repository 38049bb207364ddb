// An integer that was given as its digits is held to its bounds, which JSON Schema applies only to numbers, and sent as a number.

import { getOwn, isObject, type JsonObject, mapValues, type Path } from '../../base/json.js';
import { showPath } from '../../base/words.js';
import type { Tool } from '../../catalog/model.js';
import { schemasOfKey } from '../../schema/keys.js';
import { DIGITS, isLongInteger } from '../../schema/long-integers.js';
import { DEMANDS } from '../../schema/problems.js';
import {
  composition,
  isSchemaObject,
  type Schema,
  type SchemaObject,
  type Schemas,
  standalone,
  typesOf,
  walkSchema,
} from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { unsendable } from '../execution.js';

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
      const schemas = composition(root, validator.resolve).flatMap((part) => schemasOfKey(part, name));
      return read(value, schemas, [name], validator);
    });
}

function read(value: unknown, schemas: (Schema | undefined)[], path: Path, validator: Validator): unknown {
  if (!holdsDigits(value)) return value;
  const parts = partsFor(value, schemas, validator);
  if (Array.isArray(value)) {
    const ofItem = (index: number) => parts.map((part) => part.prefixItems?.[index] ?? part.items);
    return value.map((item, index) => read(item, ofItem(index), [...path, index], validator));
  }
  if (isObject(value)) {
    const ofMember = (key: string) => parts.flatMap((part) => schemasOfKey(part, key));
    return mapValues(value, (member, key) => read(member, ofMember(key), [...path, key], validator));
  }
  if (!parts.some(isLongInteger) || mayBeText(parts, validator)) return value;

  const integer = BigInt(value as string);
  for (const part of parts) {
    if (part.format === 'int64' && BigInt.asIntN(64, integer) !== integer)
      throw unsendable(showPath(path), 'it must fit a signed integer of 64 bits');
    for (const [keyword, holds] of Object.entries(BOUNDS)) {
      const limit = part[keyword];
      if (typeof limit === 'number' && !holds(integer, limit))
        throw unsendable(showPath(path), `it must ${DEMANDS[keyword]?.(limit as never)}`);
    }
  }
  return integer;
}

function holdsDigits(value: unknown): boolean {
  if (typeof value === 'string') return WRITTEN_INTEGER.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsDigits);
}

/** The schemas that judge `value`, with the first branch of each union that it fits. */
function partsFor(value: unknown, schemas: (Schema | undefined)[], validator: Validator): SchemaObject[] {
  const fits = (branch: Schema) => validator.accepts(value, branch);
  const parts = new Set(schemas);
  for (const part of parts) {
    if (!isSchemaObject(part)) continue;
    for (const it of part.allOf ?? []) parts.add(it);
    if (part.$ref !== undefined) parts.add(validator.resolve(part.$ref));
    if (part.if !== undefined) parts.add(fits(part.if) ? part.then : part.else);
    parts.add(part.anyOf?.find(fits)).add(part.oneOf?.find(fits));
  }
  return [...parts].filter(isSchemaObject);
}

/** Where the service takes any text as well, `"007"` is text. */
function mayBeText(parts: SchemaObject[], { resolve }: Validator): boolean {
  const isAnyText = (it: SchemaObject) =>
    typesOf(it)?.includes('string') && !['pattern', 'format', 'enum', 'const'].some((keyword) => keyword in it);
  return parts.some((part) => (part.anyOf ?? part.oneOf) && composition(part, resolve).some(isAnyText));
}
