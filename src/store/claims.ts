import { batched } from './batch.js';
import type { Database } from './driver.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type Claim = Tables['claims'];

/** Statements take their rows' locks in one order, so that replicas cannot deadlock. */
const inOrder = (claims: Claim[]): Claim[] => claims.toSorted((a, b) => (a.id < b.id ? -1 : 1));

/** Which attempt holds each idempotency key. The primary key decides between callers, in whichever process. */
export class Claims {
  readonly #take: (claim: Claim) => Promise<Map<string, Claim>>;
  readonly #settle: (claim: Claim) => Promise<unknown>;

  constructor(private readonly store: Store) {
    this.#take = batched(store, takeAll);
    this.#settle = batched(store, (db, claims: Claim[]) =>
      db
        .insertInto('claims')
        .values(inOrder(claims))
        .onConflict((conflict) =>
          conflict
            .column('id')
            .doUpdateSet((row) => ({ outcome: row.ref('excluded.outcome') }))
            .whereRef('claims.owner', '=', 'excluded.owner'),
        )
        .execute(),
    );
  }

  /** Gives the claim that now holds the key, durably: this one, or one that came first. */
  async take(claim: Claim): Promise<Claim> {
    for (;;) {
      const holder = (await this.#take(claim)).get(claim.id);
      if (holder && holder.expires_at > Date.now()) return holder;
      // The holder has expired, or was released between the two statements.
      if (holder) await this.release(holder);
    }
  }

  async settle(claim: Claim, outcome: string): Promise<void> {
    await this.#settle({ ...claim, outcome });
  }

  async release({ id, owner }: Claim): Promise<void> {
    await this.store.write((db) => db.deleteFrom('claims').where('id', '=', id).where('owner', '=', owner).execute());
  }
}

async function takeAll(db: Database, claims: Claim[]): Promise<Map<string, Claim>> {
  const holders = new Map(claims.toReversed().map((claim) => [claim.id, claim]));
  const inserted = await db
    .insertInto('claims')
    .values(inOrder([...holders.values()]))
    .onConflict((conflict) => conflict.column('id').doNothing())
    .returning('id')
    .execute();
  if (inserted.length === holders.size) return holders;

  const won = new Set(inserted.map(({ id }) => id));
  const lost = [...holders.keys()].filter((id) => !won.has(id));
  for (const id of lost) holders.delete(id);
  for (const holder of await db.selectFrom('claims').selectAll().where('id', 'in', lost).execute())
    holders.set(holder.id, holder);
  return holders;
}
