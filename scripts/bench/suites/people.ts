import { sql } from 'kysely';
import type { Tables } from '../../../src/store/tables.js';
import { ScratchPostgres } from '../../postgres.js';
import { addRecords, inStoreOf } from '../../records.js';
import type { Running, ScratchProject } from '../../scratch-project.js';
import { Browser } from '../../sign-in.js';
import { load, UNIQUE } from '../load.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave, median } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const DAY_MS = 86_400_000;
const input = { type: 'object', properties: { id: { type: 'string' } } };
const tool = (name: string, more: object) => ({
  [`tools/${name}.yaml`]: { name, description: `The ${name} tool.`, scopes: ['ALL'], input, ...more },
  [`tools/${name}.ts`]: 'export default async ({ id }) => ({ id });',
});
const roles = { auditor: ['ALL', 'TOOLS_AUDIT'], member: ['ALL'] };
const SETTINGS = { version: 1, name: 'bench', scopes: { ALL: 'Everything', ASK: 'Ask' }, roles };
const PLAIN = { 'toolc.yaml': SETTINGS, ...tool('read', { class: 'read' }), ...tool('write', { class: 'write' }) };
const APPROVING = {
  ...PLAIN,
  ...tool('wipe', { class: 'write', confirm: true }),
  ...tool('refund', { class: 'send', propose: { scopes: ['ASK'] } }),
};
const WITH_CONSOLE = { ...APPROVING, 'toolc.yaml': { ...SETTINGS, console: true } };

const CALLS = '/console/api/calls';
/** Each page's reader, its path, and text that shows it to be the right one. */
const PAGES: Record<string, [role: keyof typeof roles, path: string, holds: string]> = {
  'Recent calls': ['auditor', CALLS, '"older"'],
  "a person's own few": ['member', CALLS, '"tool":"rare"'],
  'a rare tool': ['auditor', `${CALLS}?tool=rare`, '"tool":"rare"'],
  'a rare outcome': ['auditor', `${CALLS}?outcome=timeout`, '"tool":"rare"'],
  'any failure': ['auditor', `${CALLS}?outcome=failed`, '"older"'],
  'a busy caller, never of a busy tool': ['auditor', `${CALLS}?who=bot_0&tool=tool_1`, '"calls":[]'],
  'a busy tool, never with a common outcome': ['auditor', `${CALLS}?tool=tool_1&outcome=forbidden`, '"calls":[]'],
  'all filters, five days back': ['auditor', `${CALLS}?who=bot_1&tool=tool_1&outcome=ok&since=7d&until=5d`, 'bot_1'],
  'approvals that wait': ['auditor', '/account/approvals', 'wipe'],
  'approvals that were decided': ['auditor', '/account/approvals?show=decided', 'wipe'],
};

/** People's lists as the store grows, and what approvals and the console's indexes cost a call that uses neither. */
export async function people(report: Report): Promise<void> {
  await lists(report, 'SQLite', async () => ({}));
  await calls(report, 'SQLite', async () => ({}));
  const postgres = await ScratchPostgres.create();
  try {
    const store = async () => ({ TOOLC_DATABASE_URL: await postgres.createDatabase() });
    await lists(report, 'PostgreSQL', store);
    await calls(report, 'PostgreSQL', store);
  } finally {
    await postgres.remove();
  }
}

type NewStore = () => Promise<Record<string, string>>;

function lists(report: Report, store: string, newStore: NewStore): Promise<void> {
  return withProjects({ small: WITH_CONSOLE, large: WITH_CONSOLE }, async ({ small, large }) => {
    const [few, many] = await Promise.all([filled(small, 1000, newStore), filled(large, 100_000, newStore)]);
    console.log(`  ${store}: ms at 1,000 and at 100,000 records`);
    for (const [label, page] of Object.entries(PAGES)) {
      const contenders = { few: () => few(page), many: () => many(page) };
      await interleave(5, contenders);
      const samples = await interleave(21, contenders);
      const both = [samples.few, samples.many].map(({ ms }) => median(ms).toFixed(1)).join(', ');
      report.ratio(`${label} (${both})`, samples.many.ms, samples.few.ms, { atMost: 2 });
    }
  });
}

/** Serves a project with `size` audit records and as many approvals, and gives the function that times a page. */
async function filled(project: ScratchProject, size: number, newStore: NewStore) {
  Object.assign(project.env, await newStore());
  const key = await project.key('--scopes', 'ALL');
  const server = await project.serve();
  const [auditor, member] = await Promise.all([signIn(project, server, 'auditor'), signIn(project, server, 'member')]);
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  await fetch(`${server.url}/v1/ai/tools/wipe/call`, { method: 'POST', headers, body: '{}' });
  const { asked, user } = await inStoreOf(project, async (db) => ({
    asked: await db.selectFrom('approvals').selectAll().executeTakeFirstOrThrow(),
    user: await db.selectFrom('users').select('id').where('role', '=', 'member').executeTakeFirstOrThrow(),
  }));
  const now = Date.now();
  const times = Array.from({ length: size }, (_, index) => Math.round(now - 6 * DAY_MS * (1 - index / size)));
  await addRecords(
    project,
    'audit',
    times.map((at, index) => recordAt(at, index, user.id)),
  );
  await addRecords(
    project,
    'approvals',
    times.map((at, index) => approvalAt(at, index, asked)),
  );
  // As autovacuum would have, in the days that the records stand for.
  if (project.env.TOOLC_DATABASE_URL)
    await inStoreOf(project, (db) => sql`analyze toolc.audit, toolc.approvals`.execute(db));
  return async ([role, path, holds]: (typeof PAGES)[string]) => {
    const began = performance.now();
    const { status, text } = await { auditor, member }[role].open(server.url + path);
    const ms = performance.now() - began;
    if (status !== 200 || !text.includes(holds)) throw new CannotMeasure(`${path} answered ${status}: ${text}`);
    return { ms };
  };
}

async function signIn(project: ScratchProject, { url }: Running, role: string): Promise<Browser> {
  const email = `${role}@example.com`;
  const browser = new Browser(url);
  await browser.openAs(`${url}/console`, email, await project.must('users', 'add', email, '--role', role));
  return browser;
}

/** The five oldest are a person's. Of the rest, a fifth are refusals, and each of two callers has two tools. */
function recordAt(at: number, index: number, person: string): Tables['audit'] {
  const common = { at, request_id: `request_${index}`, org: 'default', route: 'agent', duration_ms: 3, count: 1 };
  const subject = index < 5 ? person : `bot_${index % 2}`;
  const refusal = index % 2 ? 'unprocessable' : 'forbidden';
  const what =
    index < 5
      ? { tool: 'rare', outcome: 'timeout' }
      : { tool: `tool_${index % 4}`, outcome: index % 5 ? 'ok' : refusal };
  return { ...common, ...what, subject, credential_id: subject, arguments: null };
}

/** Half wait, and half were refused. */
function approvalAt(at: number, index: number, real: Tables['approvals']): Tables['approvals'] {
  const asked = JSON.stringify({ input: { id: `record_${index}` }, bound: {}, askedBy: {} });
  const row = { ...real, id: `approval_${index}`, call_hash: null, asked, asked_at: at, ends_at: at + 7 * DAY_MS };
  return index % 2 ? { ...row, status: 'refused', decided_at: at } : row;
}

function calls(report: Report, store: string, newStore: NewStore): Promise<void> {
  return withProjects({ plain: PLAIN, approving: APPROVING, indexed: WITH_CONSOLE }, async (projects) => {
    const start = async (project: ScratchProject) => {
      Object.assign(project.env, await newStore());
      const headers = { ...(await buildWithKey(project)), 'idempotency-key': UNIQUE };
      const server = await launcher(project)();
      return (name: string) => () =>
        load(server, { path: `/v1/ai/tools/${name}/call`, headers, body: '{"id":"rec_1"}' }, { seconds: 1 });
    };
    const [plain, approving, indexed] = await Promise.all([
      start(projects.plain),
      start(projects.approving),
      start(projects.indexed),
    ]);
    const measure = async <Name extends string>(contenders: Record<Name, ReturnType<typeof plain>>) => {
      await interleave(1, contenders);
      return interleave(5, contenders);
    };
    const target = { atLeast: 0.97 };
    // A read does not touch the store.
    if (store === 'SQLite') {
      const reads = await measure({ plain: plain('read'), approving: approving('read') });
      report.add('reads in a project without approvals', reads.plain.perSecond, 'a second');
      report.ratio('  in one that has them', reads.approving.perSecond, reads.plain.perSecond, target);
    }
    const writes = await measure({ plain: plain('write'), approving: approving('write'), indexed: indexed('write') });
    report.add(`writes in a project without approvals, ${store}`, writes.plain.perSecond, 'a second');
    report.ratio('  in one that has them', writes.approving.perSecond, writes.plain.perSecond, target);
    report.ratio("  with the console's indexes too", writes.indexed.perSecond, writes.plain.perSecond);
  });
}
