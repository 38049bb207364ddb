import { AsyncResource } from 'node:async_hooks';
import { performance } from 'node:perf_hooks';
import { atEndOfRound } from '../base/end-of-round.js';

/**
 * `setTimeout` for what most often ends within one round of the event loop, in which no timer could fire. The timer is
 * set only if it outlasts that round. `expire` runs in the asynchronous context in which this was made.
 */
export class Timeout extends AsyncResource {
  readonly #due: number;
  #expire: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(ms: number, expire: () => void) {
    super('toolc.timeout');
    this.#due = performance.now() + ms;
    this.#expire = expire;
    atEndOfRound(() => this.#set());
  }

  clear(): void {
    this.#expire = undefined;
    clearTimeout(this.#timer);
  }

  #set(): void {
    if (!this.#expire) return;
    const left = Math.max(1, Math.ceil(this.#due - performance.now()));
    this.#timer = this.runInAsyncScope(setTimeout, undefined, this.#expire, left);
  }
}
