import type { JsonObject, Path } from './json.js';
import type { Problem } from './problems.js';

export const DEEPEST_ARGUMENT = 100;

export const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:[eE][+-]?\d+)?/g;
/** Written out, since V8 then skips through the text and does not try at every digit. */
const SIXTEEN_DIGITS = new RegExp('\\d'.repeat(16));

/**
 * `JSON.parse`, except that an integer beyond 2^53 becomes `Infinity` and not a rounded neighbour, for `findExcess` to
 * refuse by its path. Node 20 does not show a reviver the digits, so they are looked for in the text.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const marked = replaceRounded(text, () => '1e999');
  return marked === text ? value : JSON.parse(marked);
}

/** `JSON.parse` for what a service sent, where an integer beyond 2^53 becomes a string of its digits. */
export function parseKeepingDigits(text: string): unknown {
  return JSON.parse(replaceRounded(text, (token) => `"${token.replace(/\.0*$/, '')}"`));
}

function replaceRounded(json: string, replacement: (token: string) => string): string {
  if (!SIXTEEN_DIGITS.test(json)) return json;
  const isRounded = (token: string) => /^-?\d{16,}(\.0*)?$/.test(token) && !Number.isSafeInteger(Number(token));
  return json.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? replacement(token) : token));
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
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const excess = findExcess(value[index], levels - 1);
      if (excess) return below(index, excess);
    }
  } else {
    for (const key in value) {
      const excess = findExcess((value as JsonObject)[key], levels - 1);
      if (excess) return below(key, excess);
    }
  }
  return undefined;
}

const below = (key: string | number, { kind, path }: Excess): Excess => ({ kind, path: [key, ...path] });

export function excessProblem({ kind, path }: Excess): Problem {
  if (kind === 'depth')
    return { path: [], keyword: kind, message: `must not be nested deeper than ${DEEPEST_ARGUMENT} levels` };
  return {
    path,
    keyword: kind,
    message: `is too large to be read exactly: an integer must be within ±${Number.MAX_SAFE_INTEGER}`,
  };
}

/** `JSON.stringify`, with a large number in exponent form, so that `parseJson` does not take it for an exact integer. */
export function writeJson(value: unknown): string {
  return replaceRounded(JSON.stringify(value), (token) => Number(token).toExponential());
}

/** What parsing `text`, the JSON of `value`, gives. Most values are that already, and looking is quicker than parsing. */
export function asWritten(value: unknown, text: string): unknown {
  return isJsonData(value) ? value : JSON.parse(text);
}

function isJsonData(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null)
    return value === null || typeof value === 'string' || typeof value === 'boolean';
  if ('toJSON' in value) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isJsonData(item)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  let written = 0;
  for (const key in value) {
    if (!isJsonData((value as JsonObject)[key])) return false;
    written++;
  }
  return written === Object.getOwnPropertyNames(value).length;
}

/** Whether JSON text gave an object one key twice, in which case parsing has dropped a value without a word. */
export function repeatsKey(text: string, parsed: unknown): boolean {
  const keys = keysIn(parsed);
  // Outside of strings, a colon stands only after a key.
  return colonsIn(text) > keys && colonsIn(text.replace(STRING_OR_NUMBER, '')) > keys;
}

function keysIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum: number, it) => sum + keysIn(it), Array.isArray(value) ? 0 : members.length);
}

function colonsIn(text: string): number {
  let colons = 0;
  for (let at = text.indexOf(':'); at >= 0; at = text.indexOf(':', at + 1)) colons++;
  return colons;
}
