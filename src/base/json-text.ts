// Reads JSON text so that no value changes on the way: from callers, and from services.

import type { JsonObject, Path } from './json.js';
import { MAX_RESULT_DEPTH } from './json-data.js';
import { eachToken, replaceTokens } from './json-tokens.js';
import { fitsDouble } from './numbers.js';
import { show } from './words.js';

export const MAX_ARGUMENT_DEPTH = 100;

/** Text that may be JSON, but cannot be read without loss. `flaw` says why, and quotes nothing of it. */
export class JsonReadError extends SyntaxError {
  constructor(
    readonly flaw: string,
    key?: string,
  ) {
    super(`it ${flaw}${key === undefined ? '' : `: ${show(key)}`}`);
  }
}

export const nestedTooDeep = (levels: number) => new JsonReadError(`is nested deeper than ${levels} levels`);
export const repeatedKey = (key: string) => new JsonReadError('repeats a key with another value', key);

/**
 * `JSON.parse` for what a caller sent. A number that a double would change becomes `Infinity`, for `findExcess` to refuse
 * by its path. Node 20 does not show a reviver the digits, so they are looked for in the text.
 */
export function parseJson(text: string): unknown {
  return parse(text, () => '1e999', Infinity);
}

/** `JSON.parse` for what a service sent, where a number that a double would change becomes a string of its digits. */
export function parseKeepingDigits(text: string): unknown {
  return parse(text, (number) => `"${number.replace(/\.0+$/, '')}"`, MAX_RESULT_DEPTH);
}

/** Any number that a double would change holds this. */
const LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const QUOTE = '"'.charCodeAt(0);

/** No fewer than the text's keys: the colon of each follows a quote or white space, which has a lower code. */
function mostKeysIn(text: string): number {
  let keys = 0;
  for (let at = text.indexOf(':'); at >= 0; at = text.indexOf(':', at + 1))
    if (text.charCodeAt(at - 1) <= QUOTE) keys++;
  return keys;
}

function parse(text: string, replace: (number: string) => string, levels: number): unknown {
  // Most texts are too short to be nested too deep, and need not be gone through token by token.
  if (text.length <= 2 * MAX_RESULT_DEPTH && !LONG_NUMBER.test(text)) {
    const value: unknown = JSON.parse(text);
    if (keysIn(value) < mostKeysIn(text)) refuseRepeats(text);
    return value;
  }
  let depth = 0;
  let deepest = 0;
  let keys = 0;
  const exact = replaceTokens(text, (token, start, end) => {
    if (token === 'number') return isChanged(text, start, end) ? replace(text.slice(start, end)) : undefined;
    if (token === 'colon') keys++;
    else if (token === 'close') depth--;
    else if (token === 'open' && ++depth > deepest && ++deepest > levels) throw nestedTooDeep(levels);
    return undefined;
  });
  const value: unknown = JSON.parse(exact);
  // What is deeper is refused by whoever asked.
  if (deepest <= MAX_RESULT_DEPTH && keysIn(value) < keys) refuseRepeats(text);
  return value;
}

function isChanged(text: string, start: number, end: number): boolean {
  if (end - start < '1e400'.length) return false;
  const number = text.slice(start, end);
  // A double holds any 15 digits, within its range.
  if (number.length <= 15 && !/e[+-]?\d{3}/i.test(number)) return false;
  // What is no number of JSON's is left for the parser to refuse.
  return !fitsDouble(number) && /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(number);
}

function keysIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += keysIn(item);
  else for (const key in value) keys += 1 + keysIn((value as JsonObject)[key]);
  return keys;
}

/** Parsing keeps the last value of a key that is given twice, which loses nothing only if both are the same. */
function refuseRepeats(json: string): void {
  const open: { values?: Map<string, string>; key?: string; from: number }[] = [];
  let [stringStart, stringEnd] = [0, 0];
  eachToken(json, (token, start, end) => {
    const holder = open.at(-1);
    if (token === 'string') [stringStart, stringEnd] = [start, end];
    else if (token === 'open') open.push({ from: end });
    else if (token === 'colon' && holder) {
      holder.key = JSON.parse(json.slice(stringStart, stringEnd));
      holder.from = end;
    } else if (token !== 'number' && holder?.key !== undefined) {
      const value = json.slice(holder.from, start).trim();
      holder.values ??= new Map();
      if ((holder.values.get(holder.key) ?? value) !== value) throw repeatedKey(holder.key);
      holder.values.set(holder.key, value);
    }
    if (token === 'close') open.pop();
  });
}

export interface Excess {
  kind: 'depth' | 'number';
  path: Path;
}

/** The first place where a parsed value nests more than `levels` deep or holds a number that could not be read exactly. */
export function findExcess(value: unknown, levels = MAX_ARGUMENT_DEPTH): Excess | undefined {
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

/** In the form in which a schema's problems are shown. */
export function excessProblem({ kind, path }: Excess): { path: Path; keyword: string; message: string } {
  if (kind === 'depth')
    return { path: [], keyword: kind, message: `must not be nested deeper than ${MAX_ARGUMENT_DEPTH} levels` };
  return {
    path,
    keyword: kind,
    message: `is too large or too precise to be read exactly: an integer must be within ±${Number.MAX_SAFE_INTEGER}, and a decimal is safe up to 15 digits`,
  };
}

/** `JSON.stringify`, with a large number in exponent form, so that `parseJson` does not take it for an exact integer. */
export function writeJson(value: unknown): string {
  const json = JSON.stringify(value);
  return replaceTokens(json, (token, start, end) =>
    token === 'number' && isChanged(json, start, end) ? Number(json.slice(start, end)).toExponential() : undefined,
  );
}
