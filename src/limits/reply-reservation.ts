import type { Lease } from './lease.js';
import { SMALL_BYTES } from './limits.js';

/** One reply of a service on its way in. A large one is read, and handed on, only as its caller's share has room. */
export class ReplyReservation {
  #counted = 0;
  #isEnded = false;

  constructor(private readonly lease: Lease | undefined) {}

  /** Says that the reply takes `size` bytes by now. If that gives a promise, no more is to be read until it resolves. */
  growTo(size: number): Promise<unknown> | undefined {
    if (!this.lease || this.#isEnded || size < SMALL_BYTES || size <= this.#counted) return undefined;
    const more = size - this.#counted;
    this.#counted = size;
    return this.lease.share.replies.take(this, more);
  }

  /** Waits for the turn in which to parse it. */
  turn(): Promise<unknown> | undefined {
    return this.#counted > 0 ? this.lease?.turn() : undefined;
  }

  end(): void {
    this.#isEnded = true;
    if (this.#counted > 0) this.lease?.share.replies.release(this);
  }
}
