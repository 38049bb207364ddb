import { EMPTY_SLOT, type SandboxMemory } from './sandboxes.js';

/** Anyone may fill these. A call that waits for the network holds its worker, so this does not follow the number of cores. */
export const COMMON_WORKERS = 8;
/** The rest are kept for owners who have none, one each. */
export const MAX_WORKERS = 24;
/** For one organization's `custom` and `sdk` calls together. */
export const TENANT_WORKERS = 4;

export interface WorkerSlot {
  growth: SandboxMemory;
  leave(): void;
}

interface Waiter {
  owner: unknown;
  grant(): void;
}

/** Says whose task gets a pool's next worker. */
export class WorkerSlots {
  #taken = 0;
  readonly #held = new Map<unknown, { slots: number; cells: Int32Array }>();
  readonly #waiters = new Set<Waiter>();

  /** Rejects if `signal` aborts first. */
  take(owner: unknown, signal: AbortSignal): Promise<WorkerSlot> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = () => {
        this.#waiters.delete(waiter);
        reject(signal.reason);
      };
      const grant = () => {
        signal.removeEventListener('abort', giveUp);
        this.#waiters.delete(waiter);
        resolve(this.#grant(owner));
      };
      const waiter = { owner, grant };
      if (this.#hasSlotFor(owner)) return grant();
      this.#waiters.add(waiter);
      signal.addEventListener('abort', giveUp);
    });
  }

  #hasSlotFor(owner: unknown): boolean {
    return this.#taken < (this.#held.has(owner) ? COMMON_WORKERS : MAX_WORKERS);
  }

  /** The owner who has the fewest comes first. */
  #grantNext(): void {
    const heldBy = ({ owner }: Waiter) => this.#held.get(owner)?.slots ?? 0;
    let next: Waiter | undefined;
    for (const waiter of this.#waiters) if (!next || heldBy(waiter) < heldBy(next)) next = waiter;
    if (next && this.#hasSlotFor(next.owner)) next.grant();
  }

  #grant(owner: unknown): WorkerSlot {
    const held = this.#held.get(owner) ?? {
      slots: 0,
      cells: new Int32Array(new SharedArrayBuffer(4 * COMMON_WORKERS)).fill(EMPTY_SLOT),
    };
    const { cells } = held;
    const index = cells.indexOf(EMPTY_SLOT);
    Atomics.store(cells, index, 0);
    this.#held.set(owner, held);
    held.slots++;
    this.#taken++;
    const leave = () => {
      Atomics.store(cells, index, EMPTY_SLOT);
      if (--held.slots === 0) this.#held.delete(owner);
      this.#taken--;
      this.#grantNext();
    };
    return { growth: { cells, index }, leave };
  }
}
