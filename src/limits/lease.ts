import { LRUCache } from 'lru-cache';
import type { Failure } from '../base/failures.js';
import { ByteSemaphore } from './byte-semaphore.js';
import {
  BUDGETS,
  CROWDED_QUEUE_TIMEOUT_MS,
  MAX_OPEN_REQUESTS,
  NO_ROOM,
  QUEUE_TIMEOUT_MS,
  SMALL_BYTES,
  TOO_MANY,
} from './limits.js';
import { ResultEstimate } from './result-estimate.js';
import { TimeSlices } from './time-slices.js';

const totals = {
  bodies: { held: 0 },
  parsed: { held: 0 },
  expected: { held: 0 },
  replies: { held: 0 },
  answers: { held: 0 },
};

/** What one caller is using. Like the thread and the memory, it is the process's and not one server's. */
export class Share {
  open = 0;
  readonly turns = new TimeSlices();
  readonly bodies = new ByteSemaphore(BUDGETS.bodies, totals.bodies);
  readonly parsed = new ByteSemaphore(BUDGETS.parsed, totals.parsed);
  readonly expected = new ByteSemaphore(BUDGETS.expected, totals.expected);
  readonly replies = new ByteSemaphore(BUDGETS.replies, totals.replies);
  readonly answers = new ByteSemaphore(BUDGETS.answers, totals.answers);
  readonly #estimates = new WeakMap<object, ResultEstimate>();

  constructor(readonly org: string) {}

  estimateOf(tool: object): ResultEstimate {
    let estimate = this.#estimates.get(tool);
    if (!estimate) {
      estimate = new ResultEstimate();
      this.#estimates.set(tool, estimate);
    }
    return estimate;
  }
}

const shares = new LRUCache<string, Share>({ maxSize: 5000, sizeCalculation: () => 1 });

/** A busy credential gives the same caller again and again, which spares making and hashing its key. */
const recent = new WeakMap<object, Share>();

/** A person has one share, however many tokens they hold. */
export function shareOf(caller: { org: string; subject: string }): Share {
  const known = recent.get(caller);
  if (known) return known;
  const { org, subject } = caller;
  const key = `${org.length} ${org}${subject}`;
  const share = shares.get(key) ?? new Share(org);
  shares.set(key, share);
  recent.set(caller, share);
  return share;
}

const BYTES_A_VALUE = 64;

/** An estimate, from the number of objects, arrays and members that JSON may hold. */
export function parsedSize(chunks: Uint8Array[]): number {
  let values = 0;
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      // `{`, `[` and `:`
      if (byte === 0x7b || byte === 0x5b || byte === 0x3a) values++;
    }
  }
  return values * BYTES_A_VALUE;
}

/** Undefined if the work may continue at once, which spares a quick call an `await`. */
export type Wait = Promise<Failure | undefined> | undefined;

/** What one request holds of its caller's share, until its answer has left the process or its client has gone. */
export class Lease {
  /** Set once the answer has no room for another large result: what a read is told in its place. */
  whenFull: Failure | undefined;
  #open = 0;
  #running = 0;
  #answer = 0;
  #isEnded = false;

  constructor(readonly share: Share) {}

  /** Counts the request, or the further messages of its batch. */
  open(requests: number): Failure | undefined {
    if (this.#isEnded) return undefined;
    if (this.share.open + requests > MAX_OPEN_REQUESTS) return TOO_MANY;
    this.share.open += requests;
    this.#open += requests;
    return undefined;
  }

  /** Waits until a body of this size may be read. */
  roomForBody(bytes: number): Wait {
    if (bytes < SMALL_BYTES || this.#isEnded) return undefined;
    return this.share.bodies.take(this, bytes, QUEUE_TIMEOUT_MS)?.then((hasRoom) => (hasRoom ? undefined : NO_ROOM));
  }

  /** Waits until a body that has been read may be parsed. */
  async turnToParse(chunks: Uint8Array[]): Promise<Failure | undefined> {
    const { turns, parsed } = this.share;
    await turns.queue();
    const room = this.#isEnded ? undefined : parsed.take(this, parsedSize(chunks), QUEUE_TIMEOUT_MS);
    if (room && !(await room)) return NO_ROOM;
    return this.#wait(turns.queue(), 0);
  }

  /** Waits for the caller's turn at the thread, at a time when its client has read enough of its answers. */
  turn(resultBytes = 0): Wait {
    const { turns, answers } = this.share;
    const turn = turns.next();
    return turn || !answers.hasRoomFor(this) ? this.#wait(turn, resultBytes) : undefined;
  }

  /** Asked between the steps of a long piece of work, so that other callers go on meanwhile. */
  pause(): Promise<void> | undefined {
    return this.share.turns.pause();
  }

  async #wait(first: Promise<void> | undefined, resultBytes: number): Promise<Failure | undefined> {
    const { turns, answers } = this.share;
    const deadline = performance.now() + QUEUE_TIMEOUT_MS;
    await first;
    while (!answers.hasRoomFor(this)) {
      const isCrowded = answers.waiting * resultBytes > BUDGETS.expected;
      const timeoutMs = isCrowded ? CROWDED_QUEUE_TIMEOUT_MS : Math.max(1, deadline - performance.now());
      const hasRoom = !this.#isEnded && (await answers.take(this, 0, timeoutMs));
      await turns.queue();
      if (!hasRoom) return NO_ROOM;
    }
    return undefined;
  }

  /** Says that the answer takes `size` bytes by now. */
  holdAnswer(size: number): void {
    if (this.#isEnded || size <= this.#answer) return;
    this.share.answers.add(this, size - this.#answer);
    this.#answer = size;
  }

  /** A call may outlast its client, and keeps the body in memory until it ends. */
  callBegan(): void {
    this.#running++;
  }

  callEnded(): void {
    if (--this.#running === 0 && this.#isEnded) this.end();
  }

  end(): void {
    const { share } = this;
    this.#isEnded = true;
    share.answers.release(this);
    if (this.#running > 0) return;
    share.bodies.release(this);
    share.parsed.release(this);
    share.open -= this.#open;
    this.#open = 0;
  }
}
