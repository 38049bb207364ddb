import { performance } from 'node:perf_hooks';
import { setImmediate as nextRound, setTimeout as sleep } from 'node:timers/promises';

/** How much of one round of the event loop a caller gets before its further work waits. */
const SLICE_MS = 10;
/** A call needs several rounds. After a long piece of work, its caller leaves the thread to others for that long. */
const MAX_REST_MS = 25;

/** Resolves once the pending microtasks and ticks have run. */
export const settled = (): Promise<void> => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/** One caller's use of the server's one thread. */
export class TimeSlices {
  static #round = 0;
  /** Who last asked in this round, and when. The time until the next one asks is counted as theirs. */
  static #current: TimeSlices | undefined;
  static #since = 0;
  /** The callers that have work waiting, in the order in which they are served. */
  static readonly #line = new Set<TimeSlices>();
  static #isServing = false;

  readonly #waiting: (() => void)[] = [];
  #usedIn = -1;
  #used = 0;
  #restsUntil = 0;

  /** Asked before each piece of work that may be long. Gives a promise if the piece has to wait. */
  next(): Promise<void> | undefined {
    const now = TimeSlices.#switchTo(this);
    return this.#waiting.length === 0 && this.#mayWork(now) ? undefined : this.queue();
  }

  /** For pieces that were woken together: each runs to its end before the next begins. */
  queue(): Promise<void> {
    return this.#wait('push');
  }

  /** Asked within a piece of work. Other callers may go first, but none of this one's other work, which would add to its memory. */
  pause(): Promise<void> | undefined {
    return this.#mayWork(TimeSlices.#switchTo(this)) ? undefined : this.#wait('unshift');
  }

  #wait(join: 'push' | 'unshift'): Promise<void> {
    TimeSlices.#line.add(this);
    if (!TimeSlices.#isServing) void TimeSlices.#serve();
    return new Promise((resolve) => this.#waiting[join](resolve));
  }

  #mayWork(now: number): boolean {
    return now >= this.#restsUntil && (this.#usedIn !== TimeSlices.#round || this.#used < SLICE_MS);
  }

  static #switchTo(next: TimeSlices | undefined): number {
    const now = performance.now();
    const last = TimeSlices.#current;
    if (last) {
      const took = now - TimeSlices.#since;
      last.#used = (last.#usedIn === TimeSlices.#round ? last.#used : 0) + took;
      last.#usedIn = TimeSlices.#round;
      if (took > 2 * SLICE_MS) last.#restsUntil = now + Math.min(took / 3, MAX_REST_MS);
    } else setImmediate(TimeSlices.#endRound);
    TimeSlices.#current = next;
    TimeSlices.#since = now;
    return now;
  }

  static #endRound(): void {
    TimeSlices.#switchTo(undefined);
    TimeSlices.#round++;
  }

  /** Gives one caller a slice in each round. */
  static async #serve(): Promise<void> {
    TimeSlices.#isServing = true;
    while (TimeSlices.#line.size > 0) {
      await nextRound();
      const now = performance.now();
      const turns = [...TimeSlices.#line].find((it) => now >= it.#restsUntil);
      if (!turns) await sleep(1);
      else await turns.#work();
    }
    TimeSlices.#isServing = false;
  }

  async #work(): Promise<void> {
    while (this.#mayWork(TimeSlices.#switchTo(this)) && this.#waiting.length > 0) {
      this.#waiting.shift()?.();
      await settled();
    }
    TimeSlices.#line.delete(this);
    if (this.#waiting.length > 0) TimeSlices.#line.add(this);
  }
}
