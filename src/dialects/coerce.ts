import { isObject, mapValues, type Path } from '../base/json.js';
import { fitsDouble } from '../base/numbers.js';
import type { Problem } from '../schema/problems.js';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** The number, boolean or null of which `value` is exactly the JSON text. `"007"` is none, nor is what would be rounded. */
export function parseExactScalar(value: unknown): number | boolean | null | undefined {
  if (typeof value !== 'string') return undefined;
  return /^(true|false|null)$/.test(value) || (NUMBER.test(value) && fitsDouble(value)) ? JSON.parse(value) : undefined;
}

/**
 * A copy with such text read wherever its type is a problem. This reaches what shapes do not show: what is abbreviated,
 * and types that depend on a condition or on a key's pattern.
 */
export function withScalarsRead<T>(root: T, problems: readonly Problem[]): T {
  const wrong = new Set(problems.filter(({ keyword }) => keyword === 'type').map(({ path }) => JSON.stringify(path)));
  const read = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => read(item, [...path, index]));
    if (isObject(value)) return mapValues(value, (member, key) => read(member, [...path, key]));
    const scalar = parseExactScalar(value);
    return scalar !== undefined && wrong.has(JSON.stringify(path)) ? scalar : value;
  };
  return wrong.size > 0 ? (read(root, []) as T) : root;
}
