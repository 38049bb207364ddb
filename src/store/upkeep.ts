import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { clockOf } from './clock.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

/** A longer delete would hold up the calls that are waiting to write. */
const ROWS_AT_ONCE = 1000;

/** Deletes the claims, records, approvals, tasks, counts and rate windows that have expired, and the audit records that are older than `retentionMs`. */
export async function clearExpired(store: Store, retentionMs: number, isStopped: () => boolean): Promise<void> {
  const clock = clockOf(store);
  await clock.ready();
  const now = clock.earliest();
  const expiries = [
    ['claims', 'expires_at', now],
    ['tickets', 'expires_at', now],
    ['approvals', 'expires_at', now],
    ['tasks', 'expires_at', now],
    ['usage', 'expires_at', now],
    ['rate_windows', 'resets_at', now],
    ['audit', 'at', now - retentionMs],
  ] satisfies [keyof Tables, string, number][];
  for (const [table, name, before] of expiries) {
    const column = sql.ref<number>(name);
    for (let isDone = false; !isDone && !isStopped(); ) {
      const oldest = await store.read((db) =>
        db
          .selectFrom(table)
          .select(column.as('time'))
          .where(column, '<', before)
          .orderBy(column)
          .limit(ROWS_AT_ONCE)
          .execute(),
      );
      const last = oldest.at(-1);
      if (last) await store.write((db) => db.deleteFrom(table).where(column, '<=', last.time).execute());
      isDone = oldest.length < ROWS_AT_ONCE;
    }
  }
}

/** Rejects unless the store can take a write. After a failed one, a few bytes that happen to fit are no proof. */
export async function probe(store: Store): Promise<void> {
  const outcome = store.hasFailedToWrite ? randomUUID().repeat(2000) : '';
  const claim = { id: randomUUID(), fingerprint: '', owner: '', outcome, deadline: 0, expires_at: 0 };
  await store.write((db) => db.insertInto('claims').values(claim).execute());
  await store.write((db) => db.deleteFrom('claims').where('id', '=', claim.id).execute());
}

/** Opens the store, so that one from a newer toolc is refused before anything is served. */
export async function connect(store: Store): Promise<void> {
  await store.read(async () => {});
}
