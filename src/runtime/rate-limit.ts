import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Failure } from '../catalog/failures.js';
import { addToWindow, WINDOW_MS } from '../store/rate-windows.js';
import type { Store } from '../store/store.js';
import type { Caller } from './caller.js';
import type { Eventually } from './eventually.js';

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

  constructor(private readonly store: Store) {}

  take(caller: Pick<Caller, 'org' | 'credentialId' | 'rate'>, requests: number): Eventually<Allowance> {
    const now = Date.now();
    const id = `${caller.org.length} ${caller.org}${caller.credentialId}`;
    let share = this.#shares.get(id);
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
    let wanted = Math.max(needed, Math.min(share.taken, Math.floor(rate / 100)));
    const window = await addToWindow(this.store, hash('sha256', id, 'base64url'), wanted).catch(() => {
      // Without the store this process counts alone for the rest of the minute, so that reads go on.
      wanted = rate - share.used;
      return { used: rate, resets_at: share.resetsAt };
    });
    const granted = Math.max(0, Math.min(wanted, rate - (window.used - wanted)));
    Object.assign(share, {
      held: share.held + granted,
      taken: share.taken + granted,
      used: window.used,
      resetsAt: window.resets_at,
    });
    share.asking = undefined;
  }
}
