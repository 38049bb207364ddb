import { randomBytes } from 'node:crypto';
import { ExpiringRecords } from './expiring-records.js';
import type { Store } from './store.js';

const LINK_MS = 12 * 3_600_000;

const linksIn = (store: Store) => new ExpiringRecords<null>(store, 'SignInLink');

/** The path and query of a link that signs the developer in to the console of `toolc dev`, once. */
export async function createSignInLink(store: Store): Promise<string> {
  const code = randomBytes(24).toString('base64url');
  await linksIn(store).put(code, null, LINK_MS);
  return `/console?code=${code}`;
}

export function spendSignInLink(store: Store, code: string): Promise<boolean> {
  return linksIn(store).mark(code);
}
