import { randomBytes } from 'node:crypto';
import { canonicalEmail, spellingsOf } from '../base/email.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type User = Tables['users'];

/** Gives nothing if the address has an account already. */
export async function addUser(store: Store, user: Omit<User, 'id' | 'created_at'>): Promise<User | undefined> {
  if (await findUser(store, 'email', user.email)) return undefined;
  const row = {
    ...user,
    id: `user_${randomBytes(8).toString('hex')}`,
    email: canonicalEmail(user.email),
    created_at: Date.now(),
  };
  return store.write((db) =>
    db
      .insertInto('users')
      .values(row)
      .onConflict((conflict) => conflict.column('email').doNothing())
      .returningAll()
      .executeTakeFirst(),
  );
}

export async function findUser(store: Store, by: 'id' | 'email', value: string): Promise<User | undefined> {
  const wanted = by === 'email' ? spellingsOf(value) : [value];
  const found = await store.read((db) => db.selectFrom('users').selectAll().where(by, 'in', wanted).execute());
  return found.sort((a, b) => wanted.indexOf(a[by]) - wanted.indexOf(b[by]))[0];
}

/** Those of one organization, or of all. */
export function listUsers(store: Store, org?: string): Promise<User[]> {
  return store.read((db) =>
    db
      .selectFrom('users')
      .selectAll()
      .$if(org !== undefined, (all) => all.where('org', '=', org as string))
      .orderBy('org')
      .orderBy('email')
      .execute(),
  );
}

export async function updateUser(store: Store, email: string, changes: Partial<User>): Promise<User | undefined> {
  const user = await findUser(store, 'email', email);
  return (
    user &&
    store.write((db) =>
      db.updateTable('users').set(changes).where('id', '=', user.id).returningAll().executeTakeFirst(),
    )
  );
}

/** Changes nothing, and gives `false`, if the password has been changed since `user` was read. */
export async function replacePassword(store: Store, user: User, password_hash: string): Promise<boolean> {
  const { numUpdatedRows } = await store.write((db) =>
    db
      .updateTable('users')
      .set({ password_hash })
      .where('id', '=', user.id)
      .where('password_hash', '=', user.password_hash)
      .executeTakeFirstOrThrow(),
  );
  return numUpdatedRows > 0;
}

export async function removeUser(store: Store, email: string): Promise<User | undefined> {
  const user = await findUser(store, 'email', email);
  return (
    user && store.write((db) => db.deleteFrom('users').where('id', '=', user.id).returningAll().executeTakeFirst())
  );
}
