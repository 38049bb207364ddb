// A pattern that backtracks can take years over one value, and the server has one thread.
import { createContext, Script } from 'node:vm';
import { toRegExp } from '../catalog/ajv.js';
import { Failure } from '../catalog/failures.js';
import { findExcess } from '../catalog/json-text.js';
import { type SchemaObject, type Schemas, standalone, walkSchema } from '../catalog/schema.js';
import type { Bounded } from '../executors/execution.js';

export const TOO_LONG = Symbol('too long');
export const SLOW = new Failure(
  'unprocessable',
  "Checking against the tool's schema takes too long. One of its patterns may backtrack without end, or its defaults multiply.",
);
/** A large value is given longer. */
export const CHARACTERS_A_MS = 10_000;

const LONGEST_CHECK_MS = 1000;
/** A schema is compiled within its first checks, so a large one is given longer too. */
const SCHEMA_CHARACTERS_A_MS = 50;
/** Without a repeated group, a pattern's work is only a power of the text's length, which is little for a short one. */
const SHORT_VALUE = 500;

let watch: { script: Script; context: { work?: () => unknown } } | undefined;

/** Ends synchronous work at a deadline, even inside a regular expression. It costs a thread's start, some 100 µs. */
export function withinTime<T>(ms: number, work: () => T): T | typeof TOO_LONG {
  watch ??= { script: new Script('work()'), context: createContext() };
  try {
    return watch.script.runInContext(Object.assign(watch.context, { work }), { timeout: Math.ceil(ms) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TOO_LONG;
    throw error;
  } finally {
    watch.context.work = undefined;
  }
}

export function patternsIn(schema: SchemaObject): string[] {
  const patterns: string[] = [];
  walkSchema(schema, ({ pattern, patternProperties = {} }) => {
    if (pattern !== undefined) patterns.push(pattern);
    patterns.push(...Object.keys(patternProperties));
  });
  return patterns;
}

/** A character or a class, and how it repeats. A fixed count is as if it were written out. */
const PIECE = /(\\[dDwWsS\W]|\[(?:\\.|[^\]\\])*\]|[^()|\\*+?{[])(?:\{\d{1,3}\}|([*+?]|\{\d+,\d*\}))?/gsy;
const LITERAL = /^([\w@:/ -]|\\\W)$/;

/**
 * Whether a pattern is an anchored row of pieces in which each repeat but the last must end at a character that it
 * cannot take, as in `^[a-z]+_\d+$`.
 */
export function isLinear(pattern: string): boolean {
  const pieces = [...pattern.matchAll(PIECE)];
  if (!pattern.startsWith('^') || pieces.map(([text]) => text).join('') !== pattern) return false;
  const { flags } = toRegExp(pattern);
  const lastRepeat = pieces.findLastIndex(([, , repeat]) => repeat);
  return pieces.every(([, atom = '', repeat], index) => {
    const next = pieces[index + 1]?.[0] ?? '';
    return !repeat || index === lastRepeat || (LITERAL.test(next) && !RegExp(atom, flags).test(next.slice(-1)));
  });
}

/** A deadline for checks against the project's own schemas. Their patterns, often imported, are trusted but for mistakes. */
export function projectBounds(shared: Schemas): Bounded {
  const risks = new Map<SchemaObject, ReturnType<typeof riskOf>>();
  return (schema, value, check) => {
    if (!risks.has(schema)) risks.set(schema, riskOf(standalone(schema, shared)));
    const risk = risks.get(schema);
    if (!risk) return check(value);
    const characters = findExcess(value) ? SHORT_VALUE : JSON.stringify(value).length;
    if (characters < SHORT_VALUE && !risk.repeatsGroup) return check(value);
    const result = withinTime(risk.patienceMs + characters / CHARACTERS_A_MS, () => check(value));
    return result === TOO_LONG ? SLOW : result;
  };
}

function riskOf(schema: SchemaObject): { repeatsGroup: boolean; patienceMs: number } | undefined {
  const patterns = patternsIn(schema);
  if (patterns.every(isLinear)) return undefined;
  return {
    repeatsGroup: patterns.some((pattern) => /\)[*+{]/.test(pattern)),
    patienceMs: LONGEST_CHECK_MS + JSON.stringify(schema).length / SCHEMA_CHARACTERS_A_MS,
  };
}
