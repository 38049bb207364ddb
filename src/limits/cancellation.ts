import type { Lease } from './lease.js';

/** What a request needs of an `AbortSignal`. */
export interface Abortable {
  /** On whose share the work is done. */
  readonly lease?: Lease;
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** The end of a call that timed out or was cancelled. Creating and listening to a real AbortSignal costs a tenth of a quick request. */
export class Cancellation implements Abortable {
  aborted = false;
  reason: unknown;
  readonly #listeners = new Set<() => void>();

  constructor(readonly lease?: Lease) {}

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.#listeners) listener();
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    this.#listeners.add(listener);
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.#listeners.delete(listener);
  }
}

/** What work that outlasts its call is stopped or refused with. */
export const callEnded = (): DOMException => new DOMException('The call has ended.', 'AbortError');
