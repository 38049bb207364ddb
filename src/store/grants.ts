// What people have let applications do. A token works only while its grant's record is there.
import { randomBytes } from 'node:crypto';
import { clockOf } from './clock.js';
import { deleteRecordsOf, digest, ExpiringRecords, recordId } from './expiring-records.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';
import { findUser } from './users.js';

export interface Grant {
  /** `grant_…`: the credential of its tokens, as the audit knows it. */
  id: string;
  org: string;
  subject: string;
  /** The person's address, or their name in an application's own login. */
  person: string;
  clientId: string;
  /** The name that the application gave itself. It may hold any character. */
  application: string;
  /** Where the browser took the code. It is not known of every grant that an earlier release stored. */
  redirectUri: string | undefined;
  /** As they were granted. The person's role may since have come to cover fewer. */
  scopes: string[];
  connectedAt: number;
  /** To the minute. */
  lastUsedAt: number | null;
  /** Whether the application has yet to fetch its first token. */
  isPending: boolean;
}

/** As the OAuth provider reads it. Earlier releases stored none of the optional fields. */
export interface GrantRecord {
  kind: string;
  accountId: string;
  clientId: string;
  /** In seconds. How long the record is kept decides when the grant ends, so `exp` is never reached. */
  iat: number;
  exp: number;
  resources: Record<string, string>;
  grantId?: string;
  application?: string;
  redirectUri?: string;
  /** The grants that end when its code is used. */
  replaces?: string[];
}

/** The provider refuses a grant of no scope, which a person may well give, so each has this one. Nobody is shown it. */
export const IN_EVERY_GRANT = 'offline_access';
export const UNNAMED_APPLICATION = 'An application';

const PREFIX = 'grant_';
const USE_PRECISION_MS = 60_000;
/** A grant is kept for an hour at first, and for months once it has a token. */
const PENDING_MS = 3_600_000;
const PENDING_BELOW_MS = 24 * PENDING_MS;
const CENTURY_S = 36_500 * 86_400;
const IS_GRANT = '%"kind":"Grant"%';

type Row = Tables['tickets'];
type Holder = Pick<Grant, 'org' | 'subject' | 'person'>;

export const grantsIn = (store: Store) => new ExpiringRecords<GrantRecord>(store, 'Grant');

export const credentialOfGrant = (grantId: string): string => PREFIX + grantId;

/** An account of an application's own login is all that was said of the person, and so changes with their role. */
function claimsIn(account: string): Holder | undefined {
  if (!account.startsWith('{')) return undefined;
  const { org, subject, name } = JSON.parse(account);
  return { org, subject, person: name };
}

/** What an account's grants are stored under. It is the same for as long as the person is. */
export function ownerOfGrants(account: string): string {
  const claims = claimsIn(account);
  return claims ? JSON.stringify([claims.org, claims.subject]) : account;
}

/** Stores a grant of `scopes` at the server `site`, and gives the id that its tokens are to name. */
export async function addGrant(
  store: Store,
  fields: Pick<GrantRecord, 'accountId' | 'clientId' | 'application' | 'redirectUri' | 'replaces'>,
  site: string,
  scopes: string[],
): Promise<string> {
  const grantId = randomBytes(16).toString('hex');
  const resources = { [site]: [...scopes, IN_EVERY_GRANT].join(' ') };
  // By the same clock as the expiry, with which it is compared.
  const iat = Math.floor(clockOf(store).latest() / 1000);
  const record = { kind: 'Grant', grantId, iat, exp: iat + CENTURY_S, resources, ...fields };
  await grantsIn(store).put(grantId, record, PENDING_MS, ownerOfGrants(fields.accountId));
  return grantId;
}

/** Newest first: those of one account, of one organization, or all. Only an account's are found by an index. */
export async function listGrants(
  store: Store,
  { account, org, withPending = false }: { account?: string; org?: string; withPending?: boolean } = {},
): Promise<Grant[]> {
  if (account && claimsIn(account)) await adoptEarlierGrants(store);
  const owners = account === undefined ? [] : [account, ownerOfGrants(account)].map(digest);
  const rows = await store.read((db) =>
    db
      .selectFrom('tickets')
      .selectAll()
      .$if(owners.length > 0, (all) => all.where('owner', 'in', owners))
      .where('content', 'like', IS_GRANT)
      .orderBy('expires_at', 'desc')
      .execute(),
  );
  return (await toGrants(store, rows))
    .filter((grant) => (org === undefined || grant.org === org) && (withPending || !grant.isPending))
    .sort((a, b) => b.connectedAt - a.connectedAt);
}

/** `id` may be any caller's `credentialId`. Nothing is found for a key's, or for a grant that has ended. */
export async function findGrant(store: Store, id: string): Promise<Grant | undefined> {
  const row = await findRow(store, id);
  return row && (await toGrants(store, [row]))[0];
}

/**
 * Ends a grant, and gives it if this call was the one that did. Every server refuses its tokens within a second.
 * With `of`, only a grant of that person is ended.
 */
export async function revokeGrant(
  store: Store,
  id: string,
  of?: Pick<Grant, 'org' | 'subject'>,
): Promise<Grant | undefined> {
  const row = await findRow(store, id);
  const [grant] = row ? await toGrants(store, [row]) : [];
  if (!row || !grant || (of && (of.org !== grant.org || of.subject !== grant.subject))) return undefined;
  const { numDeletedRows } = await store.write((db) =>
    db.deleteFrom('tickets').where('id', '=', row.id).executeTakeFirstOrThrow(),
  );
  await deleteRecordsOf(store, grant.id.slice(PREFIX.length));
  return numDeletedRows > 0 ? grant : undefined;
}

/** Notes that a token of the grant is in use. It writes once a minute at most, and nobody waits for it. */
export function noteUse(
  store: Store,
  grantId: string,
  { content, markedAt }: { content: GrantRecord; markedAt: number | null },
): void {
  const now = clockOf(store).now();
  if (markedAt !== null && now - markedAt < USE_PRECISION_MS) return;
  const changes = { marked_at: now, content: JSON.stringify({ ...content, grantId }) };
  store
    .write((db) => db.updateTable('tickets').set(changes).where('id', '=', recordId('Grant', grantId)).execute())
    // The token's next use tries again.
    .catch(() => {});
}

/** Earlier releases kept only the hash of a grant's id. Until its next use tells the id, such a grant goes by that hash. */
async function findRow(store: Store, id: string): Promise<Row | undefined> {
  if (!/^grant_[\w-]+$/.test(id)) return undefined;
  const name = id.slice(PREFIX.length);
  return store.read((db) =>
    db
      .selectFrom('tickets')
      .selectAll()
      .where('id', 'in', [recordId('Grant', name), name])
      .executeTakeFirst(),
  );
}

/** Leaves out what is no grant, what has expired, and the grants of people who were removed. */
async function toGrants(store: Store, rows: Row[]): Promise<Grant[]> {
  const grants: Grant[] = [];
  const holders = new Map<string, Holder | undefined>();
  for (const row of rows) {
    const record: GrantRecord | null = JSON.parse(row.content);
    if (record?.kind !== 'Grant' || (await clockOf(store).hasPassed(row.expires_at))) continue;
    const { accountId, clientId, resources, iat } = record;
    if (!holders.has(accountId)) holders.set(accountId, await holderOf(store, accountId));
    const holder = holders.get(accountId);
    if (!holder) continue;
    const { application, redirectUri } = record.application ? record : await registrationOf(store, clientId);
    grants.push({
      id: credentialOfGrant(record.grantId ?? row.id),
      ...holder,
      clientId,
      application: application ?? UNNAMED_APPLICATION,
      redirectUri,
      scopes: Object.values(resources)
        .flatMap((scopes) => scopes.split(' '))
        .filter((scope) => scope !== IN_EVERY_GRANT),
      connectedAt: iat * 1000,
      lastUsedAt: row.marked_at,
      isPending: row.expires_at - iat * 1000 < PENDING_BELOW_MS,
    });
  }
  return grants;
}

async function holderOf(store: Store, account: string): Promise<Holder | undefined> {
  // Whoever `toolc dev` signs in is no user.
  if (!account.startsWith('user_')) return claimsIn(account) ?? { org: 'default', subject: account, person: account };
  const user = await findUser(store, 'id', account);
  return user && { org: user.org, subject: user.id, person: user.email };
}

/** A client that is described by a document is not stored, and its id is that document's address. */
async function registrationOf(
  store: Store,
  clientId: string,
): Promise<Pick<GrantRecord, 'application' | 'redirectUri'>> {
  const clients = new ExpiringRecords<{ client_name?: string; redirect_uris?: string[] }>(store, 'Client');
  const { client_name, redirect_uris = [] } = (await clients.find(clientId))?.content ?? {};
  return {
    application: client_name ?? URL.parse(clientId)?.host,
    redirectUri: redirect_uris.length === 1 ? redirect_uris[0] : undefined,
  };
}

const adopted = new WeakSet<Store>();

/** Earlier releases stored the grants of an application's own people under the whole account. A process looks for them once. */
async function adoptEarlierGrants(store: Store): Promise<void> {
  if (adopted.has(store)) return;
  const rows = await store.read((db) =>
    db.selectFrom('tickets').selectAll().where('content', 'like', IS_GRANT).execute(),
  );
  const moves = rows.map(({ id, owner: was, content }) => {
    const { kind, accountId }: GrantRecord = JSON.parse(content);
    const owner = kind === 'Grant' ? digest(ownerOfGrants(accountId)) : was;
    if (owner === was) return undefined;
    return store.write((db) => db.updateTable('tickets').set({ owner }).where('id', '=', id).execute());
  });
  await Promise.all(moves);
  adopted.add(store);
}
