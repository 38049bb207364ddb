// A JSON number beyond 2^53 is rounded by most readers, so callers give and get such an integer as text.
import { isObject } from '../base/json.js';
import { type SchemaObject, typesOf } from './schema.js';

export const DIGITS = '^-?\\d{1,20}$';

/** Whether a schema is of an integer that may be given as its digits. */
export function isLongInteger(schema: SchemaObject): boolean {
  return schema.pattern === DIGITS && typesOf(schema)?.includes('integer') === true;
}

/** `JSON.stringify`, which also writes a bigint as the number that it is. */
export function exactJson(value: unknown): string {
  if (!holdsBigint(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(exactJson).join()}]`;
  if (!isObject(value)) return String(value);
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${exactJson(member)}`);
  return `{${members.join()}}`;
}

function holdsBigint(value: unknown): boolean {
  return typeof value === 'object' && value !== null
    ? Object.values(value).some(holdsBigint)
    : typeof value === 'bigint';
}
