// Every pattern that a schema holds is matched here. One that backtracks can take years over a short text.
import { LRUCache } from 'lru-cache';
import { TIMED_OUT, withinTime } from '../deadline.js';
import { OTHER_RUNTIME } from '../runtimes.js';
import { costOf } from './cost.js';
import { linearTest, loadLinearEngine } from './linear.js';
import { toRegExp } from './syntax.js';

/** For each pattern, texts to match it against. */
export type MatchRequests = Map<string, Set<string>>;
export type MatchResults = Map<string, Map<string, boolean>>;

/** A few milliseconds at the very most. */
const FREE_STEPS = 2_000_000;
const FIRST_TRY_MS = 10;
const FIRST_TRY_CHARACTERS_PER_MS = 20_000;
export const MATCH_TIMEOUT_MS = 1000;
const CHARACTERS_PER_MS = 500;

export class MatchTimeoutError extends Error {
  constructor(readonly pattern: string) {
    super(`The pattern ${pattern} takes too long.`);
  }
}

/** The check under way, if its costly matches are put off. */
let deferring: { known?: MatchResults; asked?: MatchRequests; steps: number } | undefined;

/**
 * Runs a check without waiting for any costly match. One that is not `known` is taken to succeed and is listed in
 * `asked`, so the result stands only if all of those do.
 */
export function deferringMatches<T>(check: () => T, known?: MatchResults): { result: T; asked?: MatchRequests } {
  const outer = deferring;
  const own: typeof deferring = { known, asked: undefined, steps: 0 };
  deferring = own;
  try {
    const result = check();
    return { result, asked: own.asked };
  } finally {
    deferring = outer;
  }
}

/** A schema's pattern, with the part of `RegExp` that Ajv uses. */
class Pattern {
  readonly #native: RegExp;
  readonly #cost: (length: number) => number;

  constructor(private readonly source: string) {
    this.#native = toRegExp(source);
    this.#cost = costOf(source);
  }

  /** Outside of `deferringMatches`, it throws `MatchTimeoutError` if it cannot tell. */
  test(text: string): boolean {
    if (!deferring) {
      const verdict = this.verdict(text);
      if (verdict === undefined) throw new MatchTimeoutError(this.source);
      return verdict;
    }
    const steps = deferring.steps + this.#cost(text.length);
    if (steps <= FREE_STEPS) {
      deferring.steps = steps;
      return this.#native.test(text);
    }
    const known = deferring.known?.get(this.source)?.get(text);
    if (known !== undefined) return known;
    deferring.asked ??= new Map();
    deferring.asked.set(this.source, (deferring.asked.get(this.source) ?? new Set<string>()).add(text));
    return true;
  }

  /** Never a guess. Gives nothing if it takes too long. */
  verdict(text: string): boolean | undefined {
    if (this.#cost(text.length) <= FREE_STEPS) return this.#native.test(text);
    return decided.memo(JSON.stringify([this.source, text]), { context: [this.source, text] }).verdict;
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return String(this.#native);
  }
}

const patterns = new LRUCache<string, Pattern>({ max: 2000, memoMethod: (source) => new Pattern(source) });
export const patternOf = (source: string): Pattern => patterns.memo(source);

const decided = new LRUCache<string, { verdict?: boolean }, [pattern: string, text: string]>({
  maxSize: 2 ** 20,
  sizeCalculation: (_, key) => key.length + 100,
  memoMethod: (_key, _stale, { context: [pattern, text] }) => {
    const verdicts = matchAll(new Map([[pattern, new Set([text])]]), MATCH_TIMEOUT_MS);
    return { verdict: verdicts.get(pattern)?.get(text) };
  },
});

type Engine = (pattern: string, texts: string[]) => (text: string) => boolean;

const native: Engine = (pattern) => {
  const test = RegExp.prototype.test.bind(toRegExp(pattern));
  return OTHER_RUNTIME === 'Bun' ? (text) => unlessGivenUp(test, text) : test;
};
const linearIfAble: Engine = (pattern, texts) => linearTest(pattern, texts) ?? native(pattern, texts);

/** Bun's engine gives up after much backtracking, and then says that there is no match. */
function unlessGivenUp(test: (text: string) => boolean, text: string): boolean {
  const began = performance.now();
  const isMatch = test(text);
  if (!isMatch && performance.now() - began > FIRST_TRY_MS)
    throw new RangeError('The match may not have been finished.');
  return isMatch;
}

/** Adds to `verdicts` those that are reached in `ms`, in order. Says whether that was all of them. */
export function matchWithin(questions: MatchRequests, verdicts: MatchResults, ms: number, engine = native): boolean {
  const work = () => {
    for (const [pattern, texts] of questions) {
      const known = verdicts.get(pattern) ?? new Map<string, boolean>();
      verdicts.set(pattern, known);
      let test: ReturnType<Engine> | undefined;
      for (const text of texts) {
        if (known.has(text)) continue;
        test ??= engine(pattern, [...texts]);
        known.set(text, test(text));
      }
    }
  };
  try {
    return withinTime(ms, work) !== TIMED_OUT;
  } catch (error) {
    // On a long text, JavaScript's engine may run out of room to backtrack in.
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** The verdicts that can be reached in time. JavaScript's engine is much the quicker when it is quick, so it tries first. */
export function matchAll(
  questions: MatchRequests,
  timeoutMs: number,
  charactersPerMs = CHARACTERS_PER_MS,
): MatchResults {
  let characters = 0;
  for (const texts of questions.values()) for (const text of texts) characters += text.length + 10;
  const verdicts: MatchResults = new Map();
  if (matchWithin(questions, verdicts, FIRST_TRY_MS + characters / FIRST_TRY_CHARACTERS_PER_MS)) return verdicts;
  loadLinearEngine();
  matchWithin(questions, verdicts, timeoutMs + characters / charactersPerMs, linearIfAble);
  return verdicts;
}
