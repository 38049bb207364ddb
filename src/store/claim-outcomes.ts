import { setTimeout } from 'node:timers/promises';
import { batched } from './batch.js';
import { bulkInsert } from './bulk-insert.js';
import type { Database } from './driver.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

type Claim = Tables['claims'];

const RETRY_MS = 1000;
const KEYS_AT_ONCE = 50;
/** An outcome that is dropped leaves its key's outcome unknown, which is safe. */
const MAX_PENDING_OUTCOMES = 10_000;

/** Statements take their rows' locks in one order, so that replicas cannot deadlock. */
export const inLockOrder = (claims: Claim[]): Claim[] => claims.toSorted((a, b) => (a.id < b.id ? -1 : 1));

/** Writes how claims ended. What the store cannot take is owed to it, and written as soon as it can be. */
export class ClaimOutcomes {
  readonly #write: (claim: Claim) => Promise<void>;
  /** By the claims' id, since several attempts at one key may have failed. */
  readonly #owed = new Map<string, Claim[]>();
  #isRetrying = false;

  constructor(store: Store) {
    this.#write = batched(store, outcomeWriter());
  }

  /** Rejects if the outcome is only owed so far. */
  async record(claim: Claim): Promise<void> {
    try {
      await this.#write(claim);
    } catch (error) {
      this.owe(claim);
      throw error;
    }
  }

  owe(claim: Claim): void {
    // A flood of calls that never ran must leave room for the results of those that did.
    if (this.#owed.size >= (claim.outcome === null ? MAX_PENDING_OUTCOMES / 2 : MAX_PENDING_OUTCOMES)) return;
    this.#owed.set(claim.id, [...(this.#owed.get(claim.id) ?? []), claim]);
    if (!this.#isRetrying) void this.#keepTrying();
  }

  /** Writes what is owed for one key, if anything is. */
  catchUp(id: string): Promise<void> | undefined {
    const owed = this.#owed.get(id);
    if (owed === undefined) return undefined;
    return Promise.all(owed.map(this.#write)).then(() => {
      if (this.#owed.get(id) === owed) this.#owed.delete(id);
    });
  }

  async #keepTrying(): Promise<void> {
    this.#isRetrying = true;
    while (this.#owed.size > 0) {
      await setTimeout(RETRY_MS, undefined, { ref: false });
      const ids = [...this.#owed.keys()];
      try {
        while (ids.length > 0) await Promise.all(ids.splice(0, KEYS_AT_ONCE).map((id) => this.catchUp(id)));
      } catch {
        // The store is still down, which the requests that need it have logged.
      }
    }
    this.#isRetrying = false;
  }
}

function outcomeWriter(): (db: Database, claims: Claim[]) => Promise<void> {
  const upsert = bulkInsert((db, claims: Claim[]) =>
    db
      .insertInto('claims')
      .values(claims)
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet((row) => ({ outcome: row.ref('excluded.outcome'), expires_at: row.ref('excluded.expires_at') }))
          .whereRef('claims.owner', '=', 'excluded.owner'),
      ),
  );
  return async function writeAll(db, claims) {
    // PostgreSQL lets a statement change a row only once, so the other attempts at a key go in the next.
    const distinct = new Map(claims.map((claim) => [claim.id, claim]));
    await upsert(db, inLockOrder([...distinct.values()]));
    if (distinct.size < claims.length)
      await writeAll(
        db,
        claims.filter((claim) => distinct.get(claim.id) !== claim),
      );
  };
}
