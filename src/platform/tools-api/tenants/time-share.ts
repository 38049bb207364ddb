import { setTimeout } from 'node:timers/promises';
import { TIMED_OUT, withinTime } from '../../../base/deadline.js';
import { Failure } from '../../../base/failures.js';
import { findExcess } from '../../../base/json-text.js';
import { inSlices, type Steps } from '../../../base/steps.js';
import { compilingAll } from '../../../schema/deferred.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { walkSchema } from '../../../schema/walk.js';
import { CHECK_TOO_SLOW, type CheckRunner, PatternRunner } from '../../../workers/patterns/runner.js';

/** An organization's slow work gets one part in this many of the thread, after a first second of it. */
const PARTS = 4;
const BURST_MS = 1000;
/** Quicker work is an ordinary call's, which the rate limit covers. */
const FREE_MS = 2;
const MAX_WAIT_MS = 10_000;
const CHECK_TIMEOUT_MS = 250;
/** A large value is given longer. */
const CHARACTERS_PER_MS = 10_000;
/** Patterns aside, a check's work is at most the schema's size times the value's. Below this it takes milliseconds. */
const MAX_UNTIMED_WORK = 10_000_000;

const BUSY = new Failure(
  'rate_limit_exceeded',
  "This organization's schemas are taking too much of the server's time. Nothing ran.",
);

/** The most work that a schema can do for each character of a value. */
function weightOf(schema: SchemaObject): number {
  const weight = JSON.stringify(schema).length;
  let [refers, nests] = [false, false];
  walkSchema(schema, ({ $ref, default: value }) => {
    refers ||= $ref !== undefined;
    nests ||= typeof value === 'object' && value !== null;
  });
  // A default is given defaults of its own, and references can double their number at each level.
  return refers && nests ? Number.POSITIVE_INFINITY : weight;
}

/** Keeps the work that one organization's schemas cause from holding up the server's one thread for the others. */
export class TimeShare {
  readonly #weights = new WeakMap<SchemaObject, number>();
  /** When the time that has been used will have been made up for. */
  #paidAt = Number.NEGATIVE_INFINITY;
  readonly #patterns = new PatternRunner();

  readonly runCheck: CheckRunner = (schema, value, check) => {
    const run = () => this.#patterns.run(value, () => this.#charged(() => this.#check(schema, value, check)));
    return this.#debt > 0 ? this.#later(run, performance.now() + MAX_WAIT_MS) : run();
  };

  /** Runs long work in slices that count against this share. */
  inSlices<T>(steps: Steps<T>): Promise<T> {
    return inSlices(steps, async (slice) => {
      const step = this.#charged(slice);
      if (!step.done && this.#debt > 0) await setTimeout(this.#debt);
      return step;
    });
  }

  get #debt(): number {
    return this.#paidAt - performance.now();
  }

  async #later<T>(run: () => T | Promise<T>, deadline: number): Promise<T | Failure> {
    while (this.#debt > 0) {
      if (this.#paidAt > deadline) return BUSY;
      await setTimeout(this.#debt);
    }
    return run();
  }

  #charged<T>(work: () => T): T {
    const began = performance.now();
    const result = work();
    const used = performance.now() - began;
    if (used > FREE_MS) this.#paidAt = Math.max(this.#paidAt, began - BURST_MS * PARTS) + used * PARTS;
    return result;
  }

  #check<T>(schema: SchemaObject, value: unknown, check: (value: unknown) => T): T | Failure {
    if (!this.#weights.has(schema)) {
      this.#weights.set(schema, weightOf(schema));
      // Compiling was timed when the tool was made, and is not to be counted against this value.
      compilingAll(() => check({}));
    }
    const characters = findExcess(value) ? MAX_UNTIMED_WORK : JSON.stringify(value).length;
    if (characters * (this.#weights.get(schema) as number) <= MAX_UNTIMED_WORK) return check(value);
    const result = withinTime(CHECK_TIMEOUT_MS + characters / CHARACTERS_PER_MS, () => check(value));
    return result === TIMED_OUT ? CHECK_TOO_SLOW : result;
  }
}
