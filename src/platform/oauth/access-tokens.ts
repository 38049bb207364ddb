// Checking an access token takes only the store, so a server that nobody signs in to never loads the provider.
import { unprivileged } from '../../catalog/scopes.js';
import { type Identity, toCaller } from '../../runtime/credentials.js';
import type { ServerContext } from '../../server/context.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { credentialOfGrant, grantsIn, noteUse } from '../../store/grants.js';
import { type Directory, findPerson } from '../people/person.js';

const TOKEN = /^[\w-]{43}$/;

interface AccessToken {
  accountId: string;
  grantId: string;
  aud: string;
  scope?: string;
}

/** What this server's tokens are bound to. On loopback it has several names, and no other server has its store. */
export function audienceOf({ publicUrl }: Pick<ServerContext, 'publicUrl'>): string {
  return publicUrl?.href.replace(/\/+$/, '') ?? 'loopback';
}

export async function identityOfToken(
  server: Directory & Pick<ServerContext, 'publicUrl'>,
  secret: string,
): Promise<Identity | undefined> {
  const { store, catalog } = server;
  const token = TOKEN.test(secret)
    ? await new ExpiringRecords<AccessToken>(store, 'AccessToken').find(secret)
    : undefined;
  if (token?.content.aud !== audienceOf(server)) return undefined;
  const { accountId, grantId, scope = '' } = token.content;
  const [grant, person] = await Promise.all([grantsIn(store).find(grantId), findPerson(server, accountId)]);
  if (!grant || !person) return undefined;
  noteUse(store, grantId, grant);
  const grantable = unprivileged(person.scopes, catalog.scopes);
  const scopes = scope.split(' ').filter((name) => grantable.includes(name));
  const { org, subject } = person;
  const caller = toCaller({
    org,
    subject,
    credentialId: credentialOfGrant(grantId),
    scopes,
    grantable,
    authType: 'oauth',
    rate: catalog.oauth?.rate,
  });
  return { caller, expiresAt: token.expiresAt };
}
