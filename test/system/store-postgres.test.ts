import { expect, test } from 'vitest';
import { storeSuite } from '../store/suite/index.js';
import { deploy, keyed, serving, wordOf } from '../store/support/deployment.js';
import { postgres } from '../store/support/stores.js';
import { builtProject } from '../store/support/tools.js';
import { CLI } from '../support/project.js';

const project = builtProject();
const store = postgres();

storeSuite(project, store);

test("everything is in the schema toolc, and a team's tables of the same names are left alone", async () => {
  const site = await deploy(project, store);
  await site.database.execute('create table public.claims (theirs text)');
  const api = (await site.start()).as(await site.key());
  expect(wordOf(await api.call('save', { id: 'a' }, keyed('k')))).toBe('ok');
  const outside = `
    select nspname, relname from pg_class join pg_namespace on pg_namespace.oid = relnamespace
    where nspname not in ('toolc', 'pg_catalog', 'pg_toast', 'information_schema')`;
  expect(await site.database.rows(outside)).toEqual([{ nspname: 'public', relname: 'claims' }]);
  expect(await site.database.rows('select * from public.claims')).toEqual([]);
  expect(await site.database.rows('select * from toolc.claims')).toHaveLength(1);
});

test('a role needs no more than to own the schema', async () => {
  const site = await deploy(project, store);
  await site.database.execute("create role modest login password 'a/b@c'; create schema toolc authorization modest");
  const url = Object.assign(new URL(site.database.url), { username: 'modest', password: 'a%2Fb%40c' });
  expect(await (await site.start({ TOOLC_DATABASE_URL: url.href })).readiness()).toBe(200);
});

test('replicas agree on a database whose transactions are serializable by default', async () => {
  const site = await deploy(project, store);
  const name = new URL(site.database.url).pathname.slice(1);
  await site.database.execute(`alter database ${name} set default_transaction_isolation = serializable`);
  const [key, ...servers] = await Promise.all([site.key(), site.start(), site.start(), site.start()]);
  for (let turn = 0; turn < 50; turn++) {
    const answers = await Promise.all(servers.map((it) => it.as(key).call('save', { id: 'a' }, keyed(`k${turn}`))));
    expect(answers.map(wordOf)).not.toContain('service_unavailable');
  }
  expect(site.runs()).toHaveLength(50);
});

test('a wrong password is in no log or message', async () => {
  const { site, key } = await serving(project, store);
  const env = { TOOLC_DATABASE_URL: site.database.url.replace(store.cluster.password, 'hunter2') };
  const server = await site.start(env);
  const answer = await server.as(key).call('save', { id: 'a' }, keyed('k'));
  const { code, stderr } = await site.node([CLI, 'keys', 'list'], env);
  expect([answer.status, code]).toEqual([503, 2]);
  expect(stderr).toContain('password authentication failed');
  expect(stderr + answer.text + server.log()).not.toContain('hunter2');
});

// The user is named as the scratch cluster's address, so that a URL that is misread still leads nowhere else.
test.each(['PORT/hunter2', 'PORT#hunter2', 'PORT?hunter2', 'hunter2/x'])(
  'a URL with the unescaped password %s is refused without being repeated',
  async (password) => {
    const site = await deploy(project, store);
    const url = `postgres://127.0.0.1:${password}@127.0.0.1:PORT/postgres`.replaceAll('PORT', store.cluster.port);
    const { code, stderr } = await site.node([CLI, 'keys', 'list'], { TOOLC_DATABASE_URL: url });
    expect([code, stderr]).toEqual([2, expect.stringContaining('TOOLC_DATABASE_URL')]);
    expect(stderr).not.toContain('hunter2');
    await expect(site.start({ TOOLC_DATABASE_URL: url })).rejects.toThrow('exited with 2');
  },
);
