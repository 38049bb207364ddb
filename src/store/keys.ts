import { hash, randomBytes } from 'node:crypto';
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
}

export interface ApiKey extends KeyGrant {
  id: string;
  createdAt: number;
  revokedAt: number | null;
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
  };
  await store.write((db) => db.insertInto('api_keys').values(row).execute());
  return { id, secret };
}

export async function findKey(store: Store, secret: string): Promise<ApiKey | undefined> {
  if (!SECRET.test(secret)) return undefined;
  const row = await store.read((db) =>
    db.selectFrom('api_keys').selectAll().where('hash', '=', hashOf(secret)).executeTakeFirst(),
  );
  return row && toKey(row);
}

/** Those of one organization, or of all. */
export async function listKeys(store: Store, org?: string): Promise<ApiKey[]> {
  const rows = await store.read((db) =>
    db
      .selectFrom('api_keys')
      .selectAll()
      .$if(org !== undefined, (all) => all.where('org', '=', org as string))
      .orderBy('created_at')
      .orderBy('id')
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

export function statusOf(key: ApiKey): 'active' | 'revoked' | 'expired' {
  if (key.revokedAt !== null) return 'revoked';
  return key.expiresAt !== null && key.expiresAt <= Date.now() ? 'expired' : 'active';
}

function toKey(row: Tables['api_keys']): ApiKey {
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
  };
}
