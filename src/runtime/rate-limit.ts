import { Failure } from '../catalog/failures.js';
import type { Caller } from './caller.js';

const WINDOW_MS = 60_000;

export interface Allowance {
  remaining: number;
  /** Seconds until the credential's minute ends. */
  resetsIn: number;
  /** Set if the requests are over the rate, in which case they were not counted. */
  refusal?: Failure;
}

/** Counts each credential's requests in a minute that starts with the first of them. */
export class RateLimiter {
  readonly #windows = new Map<string, { used: number; resetsAt: number }>();

  async take(caller: Caller, requests: number): Promise<Allowance> {
    const now = Date.now();
    const id = `${caller.org}\n${caller.credentialId}`;
    let window = this.#windows.get(id);
    if (window === undefined || window.resetsAt <= now) {
      // Windows are kept in the order in which they end, so those that are over are the first ones.
      for (const [other, { resetsAt }] of this.#windows) {
        if (resetsAt > now) break;
        this.#windows.delete(other);
      }
      window = { used: 0, resetsAt: now + WINDOW_MS };
      this.#windows.set(id, window);
    }
    const resetsIn = Math.ceil((window.resetsAt - now) / 1000);
    if (window.used + requests > caller.rate) {
      const message = `This credential may make ${caller.rate} requests a minute. Nothing ran: try again in ${resetsIn} s.`;
      return {
        remaining: Math.max(0, caller.rate - window.used),
        resetsIn,
        refusal: new Failure('rate_limit_exceeded', message),
      };
    }
    window.used += requests;
    return { remaining: caller.rate - window.used, resetsIn };
  }
}
