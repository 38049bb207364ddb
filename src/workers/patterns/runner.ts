import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Failure } from '../../base/failures.js';
import { MAX_PLAIN_PATTERN_LENGTH } from '../../base/regexp/cost.js';
import {
  deferringMatches,
  MATCH_TIMEOUT_MS,
  type MatchRequests,
  type MatchResults,
  matchWithin,
} from '../../base/regexp/match.js';
import { OTHER_RUNTIME } from '../../base/runtimes.js';
import type { SchemaObject } from '../../schema/schema.js';

export const CHECK_TOO_SLOW = new Failure(
  'unprocessable',
  "Checking against the tool's schema takes too long. One of its patterns may backtrack without end, or its defaults multiply.",
);

/** How long costly matches may hold the server's thread before they move to a worker. */
const ON_THREAD_MS = 4;
/** Bun cannot break off a match. */
const CAN_INTERRUPT = OTHER_RUNTIME !== 'Bun';
/** A check is run again whenever a guess was wrong, which is about once for each pattern that the value misses. */
const MAX_RUNS = 200;
const NEVER = new AbortController().signal;

/** Runs checks so that their patterns hold up nobody else. The project has one, and so has each organization. */
export class PatternRunner {
  /** What is soon decided does not wait behind what takes all of its time. */
  readonly #lanes = [
    { limit: pLimit(1), timeoutMs: 20, charactersPerMs: 20_000 },
    { limit: pLimit(1), timeoutMs: MATCH_TIMEOUT_MS },
  ];
  /** The pool shares its workers out by this. */
  readonly #name = randomUUID();

  /** `check` may be run more than once, so it must change nothing. With only cheap matches, there is no promise. */
  run<V, T>(value: V, check: (value: V) => T): T | Promise<T | Failure> {
    const { result, asked } = deferringMatches(() => check(value));
    return asked ? this.#settle(value, check, result, asked) : result;
  }

  async #settle<V, T>(value: V, check: (value: V) => T, guess: T, first: MatchRequests): Promise<T | Failure> {
    const known: MatchResults = new Map();
    let { result, asked }: { result: T; asked?: MatchRequests } = { result: guess, asked: first };
    for (let runs = 1; asked; runs++) {
      if (runs > MAX_RUNS || !(await this.#learn(asked, known))) return CHECK_TOO_SLOW;
      if (all(asked, known, (verdict) => verdict === true)) break;
      // A check stops at its first error, so wrong guesses about a map's keys would come to light one at a time.
      if (runs % 3 === 0) await this.#learn(withEveryText(asked, value), known);
      await setImmediate();
      ({ result, asked } = deferringMatches(() => check(value), known));
    }
    return result;
  }

  /** Says whether every question has its verdict. */
  async #learn(asked: MatchRequests, known: MatchResults): Promise<boolean> {
    const mayStay = CAN_INTERRUPT && [...asked.keys()].every(({ length }) => length <= MAX_PLAIN_PATTERN_LENGTH);
    if (mayStay && matchWithin(asked, known, ON_THREAD_MS)) return true;
    const { pool } = await import('./pool.js');
    for (const { limit, timeoutMs, charactersPerMs } of this.#lanes) {
      const reached = await limit(() =>
        pool.run([asked, timeoutMs, charactersPerMs], { signal: NEVER, org: this.#name }),
      );
      for (const [pattern, verdicts] of reached) {
        for (const [text, verdict] of known.get(pattern) ?? []) verdicts.set(text, verdict);
        known.set(pattern, verdicts);
      }
      if (all(asked, known, (verdict) => verdict !== undefined)) return true;
    }
    return false;
  }
}

function all(asked: MatchRequests, known: MatchResults, holds: (verdict: boolean | undefined) => boolean): boolean {
  return [...asked].every(([pattern, texts]) => [...texts].every((text) => holds(known.get(pattern)?.get(text))));
}

/** The first pattern that was asked about, with every key and string in `value`. */
function withEveryText(asked: MatchRequests, value: unknown): MatchRequests {
  const texts = new Set<string>();
  const pending = [value];
  for (const next of pending) {
    if (typeof next === 'string') texts.add(next);
    else if (typeof next === 'object' && next !== null)
      for (const [key, member] of Object.entries(next)) pending.push(member, Array.isArray(next) || key);
  }
  return new Map([...asked.keys()].slice(0, 1).map((pattern) => [pattern, texts]));
}

/** Runs `check`, which holds `value` to `schema`, unless it would take too much of the server's time. */
export type CheckRunner = <T>(
  schema: SchemaObject,
  value: unknown,
  check: (value: unknown) => T,
) => T | Failure | Promise<T | Failure>;

/** For the project's own schemas, which are trusted but for their patterns. */
export const projectPatterns = new PatternRunner();
export const runProjectCheck: CheckRunner = (_schema, value, check) => projectPatterns.run(value, check);
