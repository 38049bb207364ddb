import { FULL_BUDGETS } from './limits.js';

interface Waiter {
  holder: object;
  bytes: number;
  settle(hasRoom: boolean): void;
}

/**
 * Bytes that one caller holds. Whoever asks past the limit waits, in order. The oldest holder never waits, so holders
 * that grow cannot all wait for one another.
 */
export class ByteSemaphore {
  held = 0;
  readonly #holders = new Map<object, number>();
  readonly #waiters = new Set<Waiter>();

  /** `server` is the sum of all callers' budgets of this kind. */
  constructor(
    readonly limit: number,
    private readonly server = { held: 0 },
  ) {}

  get waiting(): number {
    return this.#waiters.size;
  }

  hasRoomFor(holder: object): boolean {
    if (this.held === 0) return true;
    const isWithin = this.held < this.limit && this.server.held < this.limit * FULL_BUDGETS;
    return isWithin || this.#holders.keys().next().value === holder;
  }

  /** Adds `bytes` once there is room. If that is not at once, gives whether it came in time and before a release. */
  take(holder: object, bytes: number, timeoutMs?: number): Promise<boolean> | undefined {
    if (this.hasRoomFor(holder)) return void this.add(holder, bytes);
    return new Promise((resolve) => {
      const settle = (hasRoom: boolean) => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        if (hasRoom) this.add(holder, bytes);
        resolve(hasRoom);
      };
      const waiter = { holder, bytes, settle };
      const timer = timeoutMs === undefined ? undefined : setTimeout(settle, timeoutMs, false);
      this.#waiters.add(waiter);
    });
  }

  /** For what is in memory already. */
  add(holder: object, bytes: number): void {
    if (bytes === 0) return;
    this.#holders.set(holder, (this.#holders.get(holder) ?? 0) + bytes);
    this.held += bytes;
    this.server.held += bytes;
  }

  /** Gives back all that `holder` has, and ends its waits. */
  release(holder: object): void {
    if (this.held === 0) return;
    const bytes = this.#holders.get(holder) ?? 0;
    this.#holders.delete(holder);
    this.held -= bytes;
    this.server.held -= bytes;
    for (const waiter of this.#waiters) {
      if (waiter.holder === holder) waiter.settle(false);
      else if (bytes > 0 && this.hasRoomFor(waiter.holder)) waiter.settle(true);
    }
  }
}
