import { type AuditRecord, auditInserter } from './audit.js';
import { batched } from './batch.js';
import { bulkInsert } from './bulk-insert.js';
import { ClaimOutcomes, inLockOrder } from './claim-outcomes.js';
import { clockOf } from './clock.js';
import type { Database } from './driver.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type Claim = Tables['claims'];

/** A claim is given up by expiring it. Had it been deleted, a copy that the network delayed could still take the key. */
const givenUp = (claim: Claim): Claim => ({ ...claim, expires_at: 0 });

/** Which attempt holds each idempotency key. The primary key decides between callers, in whichever process. */
export class Claims {
  readonly #take: (start: { claim: Claim; record: AuditRecord }) => Promise<Map<string, Claim>>;
  readonly #outcomes: ClaimOutcomes;

  constructor(private readonly store: Store) {
    const insert = bulkInsert((db, claims: Claim[]) =>
      db
        .insertInto('claims')
        .values(claims)
        .onConflict((conflict) => conflict.column('id').doNothing())
        .returning('id'),
    );
    const record = auditInserter();
    this.#take = batched(
      store,
      async (db, starts) => {
        const holders = await takeAll(
          db,
          starts.map(({ claim }) => claim),
          insert,
        );
        const won = starts.filter(({ claim }) => holders.get(claim.id)?.owner === claim.owner);
        if (won.length > 0)
          await record(
            db,
            won.map((it) => it.record),
          );
        return holders;
      },
      true,
    );
    this.#outcomes = new ClaimOutcomes(store);
  }

  /** Gives the claim that now holds the key, durably: one that came first, or this one with `record` in the same commit. */
  async take(claim: Claim, record: AuditRecord): Promise<Claim> {
    await this.#outcomes.catchUp(claim.id);
    for (;;) {
      const holders = await this.#take({ claim, record }).catch((error) => {
        // The claim may have been made and only its answer lost. It must not stand in the way of the retry.
        this.#outcomes.owe(givenUp(claim));
        throw error;
      });
      const holder = holders.get(claim.id);
      if (holder && holder.expires_at > clockOf(this.store).earliest()) return holder;
      // The holder has expired, or was cleared between the two statements.
      if (holder) await this.#delete(holder);
    }
  }

  /** The claim that holds a key, if one does. */
  async find(id: string): Promise<Claim | undefined> {
    const clock = clockOf(this.store);
    await clock.ready();
    await this.#outcomes.catchUp(id);
    return this.store.read((db) =>
      db
        .selectFrom('claims')
        .selectAll()
        .where('id', '=', id)
        .where('expires_at', '>', clock.earliest())
        .executeTakeFirst(),
    );
  }

  /** If this or `release` rejects, it is done once the store is back. */
  settle(claim: Claim, outcome: string): Promise<void> {
    const { id, fingerprint, aliases, owner, deadline, expires_at } = claim;
    return this.#outcomes.record({ id, fingerprint, aliases, owner, outcome, deadline, expires_at });
  }

  release(claim: Claim): Promise<void> {
    return this.#outcomes.record(givenUp(claim));
  }

  async postpone({ id, owner }: Claim, deadline: number): Promise<void> {
    await this.store.write((db) =>
      db.updateTable('claims').set({ deadline }).where('id', '=', id).where('owner', '=', owner).execute(),
    );
  }

  async #delete({ id, owner }: Claim): Promise<void> {
    await this.store.write((db) => db.deleteFrom('claims').where('id', '=', id).where('owner', '=', owner).execute());
  }
}

async function takeAll(
  db: Database,
  claims: Claim[],
  insert: (db: Database, claims: Claim[]) => Promise<{ id: string }[]>,
): Promise<Map<string, Claim>> {
  const holders = new Map(claims.toReversed().map((claim) => [claim.id, claim]));
  const inserted = await insert(db, inLockOrder([...holders.values()]));
  if (inserted.length === holders.size) return holders;

  const won = new Set(inserted.map(({ id }) => id));
  const lost = [...holders.keys()].filter((id) => !won.has(id));
  for (const id of lost) holders.delete(id);
  for (const holder of await db.selectFrom('claims').selectAll().where('id', 'in', lost).execute())
    holders.set(holder.id, holder);
  return holders;
}
