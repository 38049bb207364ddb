import type { Caller } from './caller.js';

const WINDOW_MS = 60_000;

export interface Allowance {
  isAllowed: boolean;
  remaining: number;
  /** When the credential's minute ends, in milliseconds since 1970. */
  resetsAt: number;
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
    const isAllowed = window.used + requests <= caller.rate;
    if (isAllowed) window.used += requests;
    return { isAllowed, remaining: Math.max(0, caller.rate - window.used), resetsAt: window.resetsAt };
  }
}
