// Checking an access token takes only the store, so a server that nobody signs in to never loads the provider.
import { unprivileged } from '../../catalog/scopes.js';
import { type Holder, toCaller } from '../../runtime/credentials.js';
import type { Host } from '../../server/core.js';
import { Tickets } from '../../store/expiring-records.js';
import { findPerson } from '../people/person.js';

const TOKEN = /^[\w-]{43}$/;

interface AccessToken {
  accountId: string;
  grantId: string;
  aud: string;
  scope?: string;
}

/** What this server's tokens are bound to. On loopback it has several names, and no other server has its store. */
export function audienceOf({ publicUrl }: Host): string {
  return publicUrl?.href.replace(/\/+$/, '') ?? 'loopback';
}

export async function tokenHolder(host: Host, secret: string): Promise<Holder | undefined> {
  const { store, catalog } = host;
  const token = TOKEN.test(secret) ? await new Tickets<AccessToken>(store, 'AccessToken').find(secret) : undefined;
  if (token?.content.aud !== audienceOf(host)) return undefined;
  const { accountId, grantId, scope = '' } = token.content;
  const [grant, person] = await Promise.all([new Tickets(store, 'Grant').find(grantId), findPerson(host, accountId)]);
  if (!grant || !person) return undefined;
  const grantable = unprivileged(person.scopes, catalog.scopes);
  const scopes = scope.split(' ').filter((name) => grantable.includes(name));
  const { org, subject } = person;
  const caller = toCaller({
    org,
    subject,
    credentialId: `grant_${grantId}`,
    scopes,
    grantable,
    authType: 'oauth',
    rate: catalog.oauth?.rate,
  });
  return { caller, expiresAt: token.expiresAt };
}
