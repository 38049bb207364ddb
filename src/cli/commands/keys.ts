import { SetupError } from '../../base/setup-error.js';
import { parseDuration, show } from '../../base/words.js';
import { type ApiKey, createKey, listKeys, revokeKey, scopesOf, statusOf } from '../../store/keys.js';
import { findUser, type User } from '../../store/users.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';
import { chosenScopes, type ScopeChoice } from '../scopes.js';
import { isoTime, printList } from '../terminal.js';
import { known } from './users.js';

interface CreateOptions extends ScopeChoice {
  name?: string;
  org?: string;
  user?: string;
  expires?: string;
  rate?: string;
  limit?: string[];
  canSend?: boolean;
}

export async function create(options: CreateOptions, deployment: Deployment): Promise<ExitCode> {
  const settings = await deployment.settings();
  const scopes = chosenScopes(settings, options);
  if (!scopes) throw new SetupError('Say what the key may do, with --scopes A,B or --preset NAME.');
  const user = await chosenUser(options, deployment);
  const grant = {
    name: options.name,
    org: user?.org ?? options.org,
    userId: user?.id,
    scopes,
    canSend: options.canSend,
    limits: options.limit && parseLimits(options.limit),
    rate: options.rate === undefined ? undefined : parseRate(options.rate),
    expiresAt: options.expires === undefined ? null : parseExpiry(options.expires),
  };
  const { id, secret } = await withStore(deployment, (store) => createKey(store, grant));
  const held = scopesOf({ scopes, user }, settings.roles);
  const lacking = scopes.filter((scope) => !held.includes(scope));
  console.error(
    `Created ${id}${user ? ` for ${user.email}` : ''} with ${held.join(', ') || 'no scopes'}. Its secret is shown only this once.`,
  );
  if (user && lacking.length > 0)
    console.error(`It holds ${lacking.join(', ')} only when their role does, and ${user.role} does not.`);
  console.log(secret);
  return 0;
}

async function chosenUser({ user: email, org }: CreateOptions, deployment: Deployment): Promise<User | undefined> {
  if (email === undefined) return undefined;
  const user = known(deployment, await withStore(deployment, (store) => findUser(store, 'email', email)));
  if (org === undefined || org === user.org) return user;
  throw new SetupError(`${user.email} belongs to ${user.org}, and so does their key. Leave out --org.`);
}

export async function list({ format }: { format: 'text' | 'json' }, deployment: Deployment): Promise<ExitCode> {
  const keys = (await withStore(deployment, listKeys)).map(describe);
  const rows = keys.map((key) => {
    const limits = Object.entries(key.limits).map(([resource, ids]) => `${resource}=${ids.join()}`);
    const person = key.userId ? [`for ${key.user ?? `${key.userId}, who was removed`}`] : [];
    const notes = [...person, ...(key.canSend ? ['can send'] : []), ...limits].join('; ');
    return [
      key.id,
      key.name,
      key.org,
      key.status,
      key.expiresAt ?? 'never',
      String(key.rate),
      key.scopes.join(),
      notes,
    ];
  });
  const heading = ['ID', 'NAME', 'ORG', 'STATUS', 'EXPIRES', 'RATE', 'SCOPES', 'NOTES'];
  printList(format, keys, heading, rows);
  return 0;
}

export async function revoke({ id }: { id: string }, deployment: Deployment): Promise<ExitCode> {
  if (!(await withStore(deployment, (store) => revokeKey(store, id))))
    throw new SetupError(`There is no key with that id. "${deployment.program} keys list" shows them.`);
  console.error(`Revoked ${id}.`);
  return 0;
}

function describe(key: ApiKey) {
  return {
    ...key,
    user: key.user?.email ?? null,
    status: statusOf(key),
    createdAt: isoTime(key.createdAt),
    expiresAt: isoTime(key.expiresAt),
    revokedAt: isoTime(key.revokedAt),
  };
}

/** `mailbox=a,b` arrives split at its comma, so a bare id belongs to the resource before it. */
function parseLimits(entries: string[]): Record<string, string[]> {
  const limits = new Map<string, string[]>();
  let resource: string | undefined;
  for (const entry of entries.length > 0 ? entries : ['']) {
    const [, named, id = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(entry) ?? [];
    resource = named ?? resource;
    if (!resource || !/^[A-Za-z]\w*$/.test(resource) || id === '') {
      throw new SetupError(`--limit takes a resource and an id, as in mailbox=ID, and not ${show(entry)}.`);
    }
    limits.set(resource, [...(limits.get(resource) ?? []), id]);
  }
  return Object.fromEntries(limits);
}

function parseRate(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new SetupError(`--rate takes a whole number of requests a minute, and not ${show(text)}.`);
}

function parseExpiry(text: string): number {
  const time = new Date(Date.now() + (parseDuration(text) || Number.NaN)).getTime();
  if (!Number.isNaN(time)) return time;
  throw new SetupError(`--expires takes a duration such as 90d, 12h or 30m, and not ${show(text)}.`);
}
