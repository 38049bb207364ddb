import { clockOf } from '../store/clock.js';
import type { Store } from '../store/store.js';
import { addUsage, readUsage } from '../store/usage.js';

/** How far behind one replica's count may be of another's. */
const STALE_MS = 1000;
/** What expires within one such span is counted in one row. */
const SPAN_MS = 10 * 60_000;

/** The bytes of one kind that an organization has in the store. They are counted in bulk, so that a call waits for no count. */
export class UsageCounter {
  /** What the calls that are running are expected to add. */
  reserved = 0;
  #stored = 0;
  #readAt = Number.NEGATIVE_INFINITY;
  /** By when they expire. */
  #unwritten = new Map<number, number>();
  #pending = 0;
  #syncing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly id: string,
    /** So many bytes are told to the store at once. */
    private readonly step: number,
  ) {}

  get used(): number {
    return this.#stored + this.#pending;
  }

  /** Resolves once `used` has what other replicas added up to about a second ago. */
  refresh(): Promise<void> | undefined {
    const age = performance.now() - this.#readAt;
    if (age < STALE_MS) return undefined;
    const synced = this.sync();
    if (age > 2 * STALE_MS) return synced;
    // A busy account is brought up to date behind its calls.
    synced.catch(() => {});
  }

  add(bytes: number, lifetimeMs: number): void {
    const expiresAt = Math.ceil((clockOf(this.store).latest() + lifetimeMs) / SPAN_MS) * SPAN_MS;
    this.#unwritten.set(expiresAt, (this.#unwritten.get(expiresAt) ?? 0) + bytes);
    this.#pending += bytes;
    if (this.#pending >= this.step) this.sync().catch(() => {});
    this.#schedule();
  }

  /** Writes what was added, and reads the total. */
  sync(): Promise<void> {
    this.#syncing ??= this.#exchange().finally(() => {
      this.#syncing = undefined;
      this.#schedule();
    });
    return this.#syncing;
  }

  /** For a server that is stopping. */
  async flush(): Promise<void> {
    try {
      while (this.#pending > 0) await this.sync();
    } catch {
      // A store that is down goes without the count of the last moments.
      this.#pending = 0;
      this.#unwritten.clear();
    }
    clearTimeout(this.#timer);
  }

  async #exchange(): Promise<void> {
    for (const [expiresAt, bytes] of [...this.#unwritten]) {
      await addUsage(this.store, this.id, expiresAt, bytes);
      const left = (this.#unwritten.get(expiresAt) ?? 0) - bytes;
      if (left > 0) this.#unwritten.set(expiresAt, left);
      else this.#unwritten.delete(expiresAt);
      this.#pending -= bytes;
      this.#stored += bytes;
    }
    this.#stored = await readUsage(this.store, this.id);
    this.#readAt = performance.now();
  }

  #schedule(): void {
    if (this.#pending === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.sync().catch(() => {});
    }, STALE_MS).unref();
  }
}
