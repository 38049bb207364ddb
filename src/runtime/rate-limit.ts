import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import { type Clock, clockOf } from '../store/clock.js';
import { addToWindow, WINDOW_MS } from '../store/rate-windows.js';
import type { Store } from '../store/store.js';
import type { Caller } from './caller.js';

/** How long a request waits for the store to count it. */
const TIMEOUT_MS = 250;

type Window = Awaited<ReturnType<typeof addToWindow>>;

export interface Allowance {
  remaining: number;
  /** Seconds until the credential's minute ends. */
  resetsIn: number;
  /** Set if the requests are over the rate, in which case they were not counted. */
  refusal?: Failure;
}

/** This process's part of a credential's minute. */
interface Share {
  /** Requests that the store has counted and that have not been made yet. */
  held: number;
  /** All that this process has taken. */
  taken: number;
  /** All that every process had taken, when the store was last asked. */
  used: number;
  resetsAt: number;
  asking?: Promise<void>;
}

/**
 * Counts each credential's requests in a minute that starts with the first of them, across all processes. A busy
 * process takes requests from the store ahead of need, never more than a hundredth of the rate, and so seldom asks.
 */
export class RateLimiter {
  readonly #shares = new LRUCache<string, Share>({ max: 50_000 });
  readonly #clock: Clock;

  constructor(private readonly store: Store) {
    this.#clock = clockOf(store);
  }

  take(caller: Pick<Caller, 'org' | 'credentialId' | 'rate'>, requests: number): Eventually<Allowance> {
    const now = this.#clock.now();
    const id = `${caller.org.length} ${caller.org}${caller.credentialId}`;
    let share = this.#shares.get(id);
    if (share && share.resetsAt > now + WINDOW_MS) share.resetsAt = now + WINDOW_MS;
    if (share === undefined || (share.resetsAt <= now && !share.asking)) {
      share = { held: 0, taken: 0, used: 0, resetsAt: now + WINDOW_MS };
      this.#shares.set(id, share);
    }
    const resetsIn = Math.max(1, Math.ceil((share.resetsAt - now) / 1000));
    const remaining = share.held + Math.max(0, caller.rate - share.used);
    if (requests > remaining) {
      const message = `This credential may make ${caller.rate} requests a minute. Nothing ran: try again in ${resetsIn} s.`;
      return { remaining, resetsIn, refusal: new Failure('rate_limit_exceeded', message) };
    }
    if (requests <= share.held) {
      share.held -= requests;
      return { remaining: remaining - requests, resetsIn };
    }
    share.asking ??= this.#ask(id, share, caller.rate, requests - share.held);
    return share.asking.then(() => this.take(caller, requests));
  }

  async #ask(id: string, share: Share, rate: number, needed: number): Promise<void> {
    const wanted = Math.max(needed, Math.min(share.taken, Math.floor(rate / 100)));
    const add = (requests: number) =>
      addToWindow(this.store, hash('sha256', id, 'base64url'), requests).catch(() => undefined);
    const take = ({ used, resets_at }: Window, spent: number) => {
      const granted = Math.max(0, Math.min(wanted, rate - (used - wanted)));
      share.held += Math.max(0, granted - spent);
      share.taken += granted;
      share.used = used + Math.max(0, spent - wanted);
      share.resetsAt = resets_at;
    };
    const asked = add(wanted);
    const window = await new Promise<Window | undefined>((resolve) => {
      // An answer that arrived while this thread was busy is still read first.
      const timer = setTimeout(() => setImmediate(resolve, undefined), TIMEOUT_MS);
      void asked.then(resolve).then(() => clearTimeout(timer));
    });
    share.asking = undefined;
    if (window) return take(window, 0);

    // Without the store this process counts alone, so that reads go on, until the minute ends or the answer comes.
    share.held += Math.max(0, rate - share.used);
    share.used = rate;
    const lent = share.held;
    void asked.then((late) => {
      if (!late) return;
      const spent = lent - share.held;
      share.held = 0;
      take(late, spent);
      if (spent > wanted) void add(spent - wanted);
    });
  }
}
