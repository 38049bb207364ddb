import type { Path } from './json.js';

export const DEEPEST_ARGUMENT = 100;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:[eE][+-]?\d+)?/g;

/**
 * `JSON.parse`, except that an integer beyond 2^53 becomes `Infinity` and not a rounded neighbour, for `findExcess` to
 * refuse by its path. Node 20 does not show a reviver the digits, so they are looked for in the text.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const isRounded = (token: string) => /^-?\d{16,}(\.0*)?$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? '1e999' : token)));
}

export interface Excess {
  kind: 'depth' | 'number';
  path: Path;
}

/** The first place where a parsed value nests more than `levels` deep or holds a number that could not be read exactly. */
export function findExcess(value: unknown, levels = DEEPEST_ARGUMENT): Excess | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : { kind: 'number', path: [] };
  if (typeof value !== 'object' || value === null) return undefined;
  if (levels === 0) return { kind: 'depth', path: [] };
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const excess = findExcess((value as Record<string | number, unknown>)[key], levels - 1);
    if (excess) return { kind: excess.kind, path: [key, ...excess.path] };
  }
  return undefined;
}
