import Sqlite from 'better-sqlite3';
import { digest, recordId } from '../../../src/store/expiring-records.js';
import { addRecords, inStoreOf } from '../../records.js';
import type { ScratchProject } from '../../scratch-project.js';
import { Browser, connectAccount } from '../../sign-in.js';
import { honoLauncher } from '../hono.js';
import { launcher } from '../server.js';
import { client, mcpOverHttp, mcpOverStdio, rest } from './interfaces.js';
import { times, UPSTREAM } from './project.js';

export const EMAIL = 'member@example.com';

export type Site = Awaited<ReturnType<typeof openSite>>;

/** Serves `featuresProject(scale)` through every interface, with a history in its store and a person signed in. */
export async function openSite(project: ScratchProject, scale: number, signal: AbortSignal) {
  const web = await project.start(process.execPath, [UPSTREAM, 'web']);
  Object.assign(project.env, { WEB: web.url, TOKEN_URL: `${web.url}/token`, SHOP_DATABASE_URL: createShop(project) });
  await project.must('build');
  const password = await project.must('users', 'add', EMAIL, '--role', 'member');
  const key = await project.key('--user', EMAIL, '--scopes', '*', '--rate', '1000000000');
  await addHistory(project, scale);

  const { url } = await launcher(project)();
  const hono = await (await honoLauncher(project, 'mount'))();
  project.env.TOOLC_PUBLIC_URL = url;
  const overMcp = { 'MCP over HTTP': mcpOverHttp(url, key), 'MCP over stdio': mcpOverStdio(project, key, signal) };
  const interfaces = {
    REST: rest(url, key),
    ...overMcp,
    'toolc/client': client(url, key),
    'tools.fetch': rest(hono.url, key),
  };

  const browser = new Browser(url);
  const { connect_url } = JSON.parse(await interfaces.REST.call('connected', { count: 1 }));
  await connectAccount(browser, await browser.openAs(connect_url, EMAIL, password), 'sample-code');
  return { project, scale, url, browser, password, interfaces, overMcp };
}

function createShop(project: ScratchProject): string {
  const db = new Sqlite(project.path('shop.db'));
  db.exec(`create table records (id text not null, title text not null);
    with recursive numbers(n) as (select 0 union all select n + 1 from numbers where n < 999)
    insert into records select 'rec_' || n, 'Replacement parts' from numbers`);
  db.close();
  return `sqlite:${project.path('shop.db')}`;
}

/** At a scale of 1, the person has 10 keys and 10 assistants, and there are 10,000 audit records. */
async function addHistory(project: ScratchProject, scale: number): Promise<void> {
  const key = await inStoreOf(project, (db) => db.selectFrom('api_keys').selectAll().executeTakeFirstOrThrow());
  await addRecords(
    project,
    'api_keys',
    times(10 * scale, (n) => ({ ...key, id: `key_${n}`, hash: `hash_${n}` })),
  );
  const call = {
    org: key.org,
    subject: 'bot',
    credential_id: key.id,
    route: 'agent',
    outcome: 'ok',
    duration_ms: 3,
    count: 1,
    arguments: null,
  };
  const now = Date.now();
  await addRecords(
    project,
    'audit',
    times(10_000 * scale, (n) => ({ ...call, at: now - n, request_id: `request_${n}`, tool: `tool_${n % 50}` })),
  );
  const grant = {
    kind: 'Grant',
    accountId: key.user_id,
    clientId: 'bench',
    application: 'An assistant',
    iat: Math.floor(now / 1000),
    resources: { site: 'READ_ORDERS' },
  };
  const row = { owner: digest(String(key.user_id)), marked_at: now, expires_at: now + 30 * 86_400_000 };
  await addRecords(
    project,
    'tickets',
    times(10 * scale, (n) => ({
      ...row,
      id: recordId('Grant', `${n}`),
      content: JSON.stringify({ ...grant, grantId: `${n}` }),
    })),
  );
}
