import { getOwn } from '../../base/json.js';
import type { ServerContext } from '../../server/context.js';
import type { PersonClaims } from '../../server/options.js';
import { findUser } from '../../store/users.js';

export interface Person {
  /** What sessions and grants know them by: a user's id, or else what the application said of them, as JSON. */
  account: string;
  org: string;
  subject: string;
  name: string;
  role?: string;
  /** All that their role covers, privileged scopes too. */
  scopes: readonly string[];
}

/** What it takes to know a person. */
export type Directory = Pick<ServerContext, 'catalog' | 'options' | 'mode' | 'store'>;

/** The account that the link of `toolc dev` signs in. No other server knows it, even on the same store. */
export const DEVELOPER = 'developer';

export function toPerson({ catalog }: Pick<ServerContext, 'catalog'>, claims: PersonClaims, account?: string): Person {
  const { org, subject, name = subject, role, scopes } = claims;
  if (
    ![org, subject].every((it) => typeof it === 'string' && it !== '') ||
    !(typeof role === 'string' || Array.isArray(scopes))
  )
    throw new TypeError('A person needs org and subject as text, and a role or an array of scopes.');
  return {
    account: account ?? JSON.stringify({ org, subject, name, role, scopes }),
    org,
    subject,
    name,
    role,
    scopes: scopes ?? getOwn(catalog.roles, role ?? '') ?? [],
  };
}

/** How the person stands now; nothing if they have been removed. */
export async function findPerson(server: Directory, account: string): Promise<Person | undefined> {
  if (account === DEVELOPER) {
    const claims = { org: 'default', subject: DEVELOPER, scopes: Object.keys(server.catalog.scopes) };
    return server.mode.isDev ? toPerson(server, claims, account) : undefined;
  }
  if (!account.startsWith('{')) {
    const user = await findUser(server.store, 'id', account);
    return user && toPerson(server, { org: user.org, subject: user.id, name: user.email, role: user.role }, account);
  }
  const said: PersonClaims = JSON.parse(account);
  const claims = server.options.findPerson ? await server.options.findPerson(said) : said;
  // A grant is for the organization that its page named.
  return claims?.org === said.org ? toPerson(server, claims, account) : undefined;
}

/** What a person's own calls are known by, to the rate limit, confirmations and the audit. */
export function consoleCredentialOf({ subject }: Person): string {
  return `console:${subject}`;
}
