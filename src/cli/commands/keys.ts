import { SetupError } from '../../base/setup-error.js';
import { parseDuration, show } from '../../base/words.js';
import { type ApiKey, createKey, listKeys, revokeKey, statusOf } from '../../store/keys.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';
import { chosenScopes, type ScopeChoice } from '../scopes.js';
import { table } from '../terminal.js';

interface CreateOptions extends ScopeChoice {
  name?: string;
  org?: string;
  expires?: string;
  rate?: string;
  limit?: string[];
  canSend?: boolean;
}

export async function create(options: CreateOptions, deployment: Deployment): Promise<ExitCode> {
  const scopes = chosenScopes(await deployment.settings(), options);
  if (!scopes) throw new SetupError('Say what the key may do, with --scopes A,B or --preset NAME.');
  const grant = {
    name: options.name,
    org: options.org,
    scopes,
    canSend: options.canSend,
    limits: options.limit && parseLimits(options.limit),
    rate: options.rate === undefined ? undefined : parseRate(options.rate),
    expiresAt: options.expires === undefined ? null : parseExpiry(options.expires),
  };
  const { id, secret } = await withStore(deployment, (store) => createKey(store, grant));
  console.error(`Created ${id} with ${scopes.join(', ') || 'no scopes'}. Its secret is shown only this once.`);
  console.log(secret);
  return 0;
}

export async function list({ format }: { format: 'text' | 'json' }, deployment: Deployment): Promise<ExitCode> {
  const keys = (await withStore(deployment, listKeys)).map(describe);
  const rows = keys.map((key) => {
    const limits = Object.entries(key.limits).map(([resource, ids]) => `${resource}=${ids.join()}`);
    const notes = [...(key.canSend ? ['can send'] : []), ...limits].join('; ');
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
  process.stdout.write(format === 'json' ? `${JSON.stringify(keys, null, 2)}\n` : table([heading, ...rows]));
  return 0;
}

export async function revoke({ id }: { id: string }, deployment: Deployment): Promise<ExitCode> {
  if (!(await withStore(deployment, (store) => revokeKey(store, id))))
    throw new SetupError(`There is no key with that id. "${deployment.program} keys list" shows them.`);
  console.error(`Revoked ${id}.`);
  return 0;
}

function describe(key: ApiKey) {
  const date = (time: number | null) => (time === null ? null : new Date(time).toISOString());
  return {
    ...key,
    status: statusOf(key),
    createdAt: date(key.createdAt),
    expiresAt: date(key.expiresAt),
    revokedAt: date(key.revokedAt),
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
