import { randomUUID } from 'node:crypto';
import { digest } from './expiring-records.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type ConnectionRow = Tables['connections'];

/** A row as it was read. A change that names it does nothing once the connection has been ended, renewed or made anew. */
type Read = Pick<ConnectionRow, 'id' | 'version'>;

export function findConnection(store: Store, id: string): Promise<ConnectionRow | undefined> {
  return store.read((db) => db.selectFrom('connections').selectAll().where('id', '=', id).executeTakeFirst());
}

/** Replaces any connection with that id. `account` is that of the person who made it. */
export async function putConnection(store: Store, id: string, sealed: string, account: string): Promise<void> {
  const row = { sealed, made_by: digest(account), version: randomUUID(), lease: null, created_at: Date.now() };
  await store.write((db) =>
    db
      .insertInto('connections')
      .values({ id, ...row })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute(),
  );
}

/** Of all who try to replace the same lease, in whichever process, one is given `true`. */
export async function swapLease(store: Store, row: Read, from: string | null, to: string | null): Promise<boolean> {
  const { numUpdatedRows } = await store.write((db) =>
    db
      .updateTable('connections')
      .set({ lease: to })
      .where('id', '=', row.id)
      .where('version', '=', row.version)
      .where('lease', from === null ? 'is' : '=', from)
      .executeTakeFirstOrThrow(),
  );
  return numUpdatedRows > 0;
}

/** Stores the tokens of a refresh, which ends its lease. */
export async function renewConnection(store: Store, { id, version }: Read, sealed: string): Promise<void> {
  await store.write((db) =>
    db
      .updateTable('connections')
      .set({ sealed, version: randomUUID(), lease: null })
      .where('id', '=', id)
      .where('version', '=', version)
      .execute(),
  );
}

export async function deleteConnection(store: Store, id: string, version?: string): Promise<void> {
  await store.write((db) =>
    db
      .deleteFrom('connections')
      .where('id', '=', id)
      .$if(version !== undefined, (it) => it.where('version', '=', version as string))
      .execute(),
  );
}

export async function deleteConnectionsOf(store: Store, account: string): Promise<void> {
  await store.write((db) => db.deleteFrom('connections').where('made_by', '=', digest(account)).execute());
}
