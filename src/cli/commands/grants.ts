import { SetupError } from '../../base/setup-error.js';
import { type Grant, listGrants, revokeGrant } from '../../store/grants.js';
import type { Store } from '../../store/store.js';
import { findUser } from '../../store/users.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';
import { isoTime, printable, printList } from '../terminal.js';

interface ListOptions {
  org?: string;
  user?: string;
  format: 'text' | 'json';
}

export async function list({ format, ...filter }: ListOptions, deployment: Deployment): Promise<ExitCode> {
  const grants = (await withStore(deployment, (store) => matching(store, filter))).map(describe);
  const rows = grants.map((it) => [
    it.id,
    it.person,
    it.org,
    it.application,
    it.connectedAt,
    it.lastUsedAt ?? '-',
    it.scopes.join(),
  ]);
  const heading = ['ID', 'PERSON', 'ORG', 'APPLICATION', 'CONNECTED', 'LAST USED', 'SCOPES'];
  printList(format, grants, heading, rows);
  return 0;
}

export async function revoke({ id }: { id: string }, deployment: Deployment): Promise<ExitCode> {
  const grant = await withStore(deployment, (store) => revokeGrant(store, id.trim()));
  if (!grant) throw new SetupError(`There is no grant with that id. "${deployment.program} grants list" shows them.`);
  console.error(printable(`Revoked ${grant.id}. ${grant.application} can no longer act for ${grant.person}.`));
  return 0;
}

/** The people of an application's own login are not among the users, and go by their subject or name. */
async function matching(store: Store, { org, user }: Omit<ListOptions, 'format'>): Promise<Grant[]> {
  const account = user === undefined ? undefined : (await findUser(store, 'email', user))?.id;
  const grants = await listGrants(store, { account, org });
  return user === undefined || account ? grants : grants.filter((it) => [it.subject, it.person].includes(user));
}

function describe({ id, person, subject, org, application, clientId, scopes, connectedAt, lastUsedAt }: Grant) {
  const times = {
    connectedAt: new Date(connectedAt).toISOString(),
    lastUsedAt: isoTime(lastUsedAt),
  };
  return { id, person, subject, org, application, clientId, scopes, ...times };
}
