import { Failure } from '../../base/failures.js';
import { parseTime, show } from '../../base/words.js';
import { seesEverything } from '../../runtime/gate.js';
import { type AuditOwner, type FoundRecord, outcomesOf, searchAudit } from '../../store/audit-search.js';
import { listKeys } from '../../store/keys.js';
import { listUsers } from '../../store/users.js';
import { inWords } from './outcome-words.js';
import type { ConsoleRequest } from './request.js';
import type { CallRow, CallsPage } from './shapes.js';
import { shownTools } from './tools.js';
import { callerOf } from './viewers.js';

const PAGE_SIZE = 50;
/** The value of the filter `outcome` for all but these. */
const [FAILED, NOT_FAILED] = ['failed', ['ok', 'replayed', 'unknown']];

type Filters = Partial<Record<'tool' | 'outcome' | 'who' | 'since' | 'until' | 'page', string>>;

/** A page of the person's own part of the audit, or of the organization's. Arguments are left out even where they are kept. */
export async function recentCalls(request: ConsoleRequest, filters: Filters): Promise<CallsPage> {
  const { store, observer } = request.server;
  const [tool, outcome, who] = [filters.tool, filters.outcome, filters.who].map(
    (it) => it?.replaceAll('\0', '\uFFFD') || undefined,
  );
  const range = rangeOf(filters);
  await observer.trail.flush();
  const owned = await Promise.all(
    ownersOf(request).map(async (owner) => ({ owner, codes: [...(await outcomesOf(store, owner)), 'unknown'] })),
  );
  const isWanted = (code: string) => (outcome === FAILED ? !NOT_FAILED.includes(code) : code === (outcome ?? code));
  const parts = owned
    .filter(({ owner }) => !who || who === (owner.subject ?? who))
    .flatMap(({ owner, codes }) =>
      codes.filter(isWanted).map((code) => ({ ...owner, subject: owner.subject ?? who, tool, outcome: code })),
    );
  const found = await searchAudit(store, { parts, ...range, limit: PAGE_SIZE + 1 });
  const [records, next] = [found.slice(0, PAGE_SIZE), found[PAGE_SIZE]];
  const passed = records.filter(({ at }) => at === next?.at).length + (next?.at === range.until ? range.skip : 0);
  const names = await namesOf(request);
  const mayKnow = await reasonsFor(request);
  return {
    calls: records.map((record) => rowOf(mayKnow(record), names)),
    older: next && `${next.at}.${passed}`,
    outcomes: [...new Set(owned.flatMap(({ codes }) => codes))].map((code) => ({ code, label: inWords(code)[0] })),
    callers: seesEverything(callerOf(request.person)) ? [...names].map(([id, label]) => ({ id, label })) : [],
  };
}

function ownersOf({ server, person }: ConsoleRequest): AuditOwner[] {
  const { org, subject, scopes } = person;
  if (!seesEverything(callerOf(person))) return [{ org, subject }];
  // A request with an unknown credential could be any organization's, so it is for those who watch the whole server.
  return server.mode.isDev || scopes.includes('METRICS') ? [{ org }, { org: null }] : [{ org }];
}

function rangeOf({ since, until, page }: Filters): { since: number; until: number; skip: number } {
  const range = {
    since: timeOf('since', since) ?? 0,
    until: timeOf('until', until) ?? Number.MAX_SAFE_INTEGER,
    skip: 0,
  };
  if (!page) return range;
  const [, at, skip] = /^(\d{1,15})\.(\d{1,6})$/.exec(page) ?? [];
  if (!at) throw new Failure('bad_request', 'There is no such page. Clear the filters to see the newest calls.');
  return { ...range, until: Number(at), skip: Number(skip) };
}

function timeOf(name: string, text: string | undefined): number | undefined {
  const time = text ? parseTime(text) : undefined;
  if (!text || time !== undefined) return time;
  throw new Failure(
    'bad_request',
    `${name} takes a duration such as 24h or a date such as 2027-01-31, and not ${show(text)}.`,
  );
}

async function namesOf({ server, person }: ConsoleRequest): Promise<Map<string, string>> {
  const [users, keys] = await Promise.all([listUsers(server.store, person.org), listKeys(server.store, person.org)]);
  const names = new Map(users.map(({ id, email }) => [id, email])).set(person.subject, person.name);
  for (const { id, name } of keys) names.set(id, name || id);
  return names;
}

/** The gate says of a hidden tool that there is none. Only a person who may see the tool gets the true reason. */
async function reasonsFor({ server, person }: ConsoleRequest): Promise<(record: FoundRecord) => FoundRecord> {
  const caller = callerOf(person);
  if (seesEverything(caller)) return (record) => record;
  const { catalog } = await server.tenants.of(person.org).snapshot();
  const shown = new Set<string | null>(shownTools(catalog, person).map(({ name }) => name));
  return (record) => (record.outcome === 'not_found' && !shown.has(record.tool) ? { ...record, reason: null } : record);
}

function rowOf(record: FoundRecord, names: Map<string, string>): CallRow {
  const { at, tool, route, subject, outcome, count, asked_by, approved_by } = record;
  const [label, meaning] = inWords(outcome);
  const nameOf = (id: string) => names.get(id) ?? id;
  return {
    ...{ requestId: record.request_id, at, tool, route, who: subject && nameOf(subject) },
    ...{ credential: record.credential_id, outcome, label, reason: record.reason ?? meaning },
    approval: asked_by && approved_by ? { askedBy: nameOf(asked_by), approvedBy: nameOf(approved_by) } : undefined,
    ms: record.duration_ms,
    count,
  };
}
