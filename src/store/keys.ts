import { hash, randomBytes } from 'node:crypto';
import type { Kysely } from 'kysely';
import { getOwn } from '../base/json.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export const DEFAULT_RATE = 600;
const SECRET = /^toolc_[0-9a-f]{48}$/;

export interface KeyGrant {
  name: string;
  org: string;
  scopes: string[];
  /** For each limited resource, the ids that the key is confined to. */
  limits: Record<string, string[]>;
  canSend: boolean;
  /** Requests a minute. */
  rate: number;
  expiresAt: number | null;
  /** The person for whom it acts. */
  userId: string | null;
}

export interface ApiKey extends KeyGrant {
  id: string;
  createdAt: number;
  revokedAt: number | null;
  /** How that person stands now; null once they have been removed. */
  user: { email: string; role: string } | null;
}

/** A secret has 192 random bits, so a fast hash protects it as well as a slow one would. */
const hashOf = (secret: string): string => hash('sha256', secret);

/** Mints a key. The secret is given here and never again: only its hash is kept. */
export async function createKey(store: Store, grant: Partial<KeyGrant>): Promise<{ id: string; secret: string }> {
  const id = `key_${randomBytes(8).toString('hex')}`;
  const secret = `toolc_${randomBytes(24).toString('hex')}`;
  const row = {
    id,
    hash: hashOf(secret),
    name: grant.name ?? '',
    org: grant.org ?? 'default',
    scopes: JSON.stringify(grant.scopes ?? []),
    limits: JSON.stringify(grant.limits ?? {}),
    can_send: grant.canSend ? 1 : 0,
    rate: grant.rate ?? DEFAULT_RATE,
    created_at: Date.now(),
    expires_at: grant.expiresAt ?? null,
    user_id: grant.userId ?? null,
  };
  await store.write((db) => db.insertInto('api_keys').values(row).execute());
  return { id, secret };
}

const keysIn = (db: Kysely<Tables>) =>
  db
    .selectFrom('api_keys')
    .leftJoin('users', 'users.id', 'api_keys.user_id')
    .selectAll('api_keys')
    .select(['email', 'role']);

export async function findKey(store: Store, secret: string): Promise<ApiKey | undefined> {
  if (!SECRET.test(secret)) return undefined;
  const row = await store.read((db) => keysIn(db).where('hash', '=', hashOf(secret)).executeTakeFirst());
  return row && toKey(row);
}

/** Those of all organizations, of one, or of one of its users. */
export async function listKeys(store: Store, org?: string, userId?: string): Promise<ApiKey[]> {
  const rows = await store.read((db) =>
    keysIn(db)
      .$if(org !== undefined, (all) => all.where('api_keys.org', '=', org as string))
      .$if(userId !== undefined, (all) => all.where('user_id', '=', userId as string))
      .orderBy('api_keys.created_at')
      .orderBy('api_keys.id')
      .execute(),
  );
  return rows.map(toKey);
}

/** Gives whether there is such a key. */
export async function revokeKey(store: Store, id: string): Promise<boolean> {
  const { numUpdatedRows } = await store.write((db) =>
    db
      .updateTable('api_keys')
      .set((row) => ({ revoked_at: row.fn.coalesce('revoked_at', row.val(Date.now())) }))
      .where('id', '=', id)
      .executeTakeFirstOrThrow(),
  );
  return numUpdatedRows > 0;
}

/** A person's key ends with their account. */
export const isRevoked = (key: ApiKey): boolean => key.revokedAt !== null || (key.userId !== null && !key.user);

/** A person's key holds no more than their role covers now. */
export function scopesOf(
  { scopes, user }: { scopes: string[]; user?: { role: string } | null },
  roles: Record<string, string[]>,
): string[] {
  return user ? scopes.filter((scope) => getOwn(roles, user.role)?.includes(scope)) : scopes;
}

export function statusOf(key: ApiKey): 'active' | 'revoked' | 'expired' {
  if (isRevoked(key)) return 'revoked';
  return key.expiresAt !== null && key.expiresAt <= Date.now() ? 'expired' : 'active';
}

function toKey(row: Tables['api_keys'] & { email: string | null; role: string | null }): ApiKey {
  return {
    id: row.id,
    name: row.name,
    org: row.org,
    scopes: JSON.parse(row.scopes),
    limits: JSON.parse(row.limits),
    canSend: row.can_send === 1,
    rate: row.rate,
    createdAt: row.created_at,
    expiresAt: row.expires_at,
    revokedAt: row.revoked_at,
    userId: row.user_id ?? null,
    user: row.email === null || row.role === null ? null : { email: row.email, role: row.role },
  };
}
