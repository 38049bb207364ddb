import { randomBytes } from 'node:crypto';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type User = Tables['users'];

export const canonicalEmail = (email: string): string =>
  email.trim().normalize('NFKC').toLowerCase().replaceAll('\0', '');

/** Gives nothing if the address has an account already. */
export function addUser(store: Store, user: Omit<User, 'id' | 'created_at'>): Promise<User | undefined> {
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

export function findUser(store: Store, by: 'id' | 'email', value: string): Promise<User | undefined> {
  const wanted = by === 'email' ? canonicalEmail(value) : value;
  return store.read((db) => db.selectFrom('users').selectAll().where(by, '=', wanted).executeTakeFirst());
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

export function updateUser(store: Store, email: string, changes: Partial<User>): Promise<User | undefined> {
  return store.write((db) =>
    db.updateTable('users').set(changes).where('email', '=', canonicalEmail(email)).returningAll().executeTakeFirst(),
  );
}

export function removeUser(store: Store, email: string): Promise<User | undefined> {
  return store.write((db) =>
    db.deleteFrom('users').where('email', '=', canonicalEmail(email)).returningAll().executeTakeFirst(),
  );
}
