import { afterEach, expect, test } from 'vitest';
import { expectToRideOut } from '../store/suite/outage.js';
import { deploy, eventually, keyed, serving, wordOf } from '../store/support/deployment.js';
import { proxyTo } from '../store/support/proxy.js';
import { postgres } from '../store/support/stores.js';
import { builtProject } from '../store/support/tools.js';

const CLAIMING = 'insert into "toolc"."claims"';

const project = builtProject();
const store = postgres();
afterEach(() => store.cluster.start());

const save = async (api) => wordOf(await api.call('save', { id: 'a' }, keyed('k')));

async function behindProxy() {
  const site = await deploy(project, store);
  const key = await site.key();
  const proxy = await proxyTo(site.database.url);
  const server = await site.start(proxy.env);
  return { site, key, proxy, server, api: server.as(key) };
}

test('with PostgreSQL stopped, a keyed write does not run, and the server recovers', async () => {
  const served = await serving(project, store);
  await expectToRideOut(
    served,
    () => store.cluster.stop(),
    () => store.cluster.start(),
  );
  expect(served.server.log()).toContain('The store cannot be reached');
  expect(served.server.log()).not.toContain(store.cluster.password);
});

test('with PostgreSQL silent, a keyed write does not run, and the server recovers', async () => {
  const served = await behindProxy();
  await expectToRideOut(served, served.proxy.fallSilent, served.proxy.recover);
  expect(served.server.log()).not.toContain(store.cluster.password);
});

test('a server that starts while PostgreSQL is stopped recovers', async () => {
  const site = await deploy(project, store);
  const key = await site.key();
  await store.cluster.stop();
  const server = await site.start();
  expect([await server.readiness(), await save(server.as(key))]).toEqual([503, 'service_unavailable']);
  const { code, stderr } = await site.toolc('keys', 'list');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^toolc: The store cannot be reached: .+\n$/)]);

  await store.cluster.start();
  await eventually(server.readiness).toBe(200);
  await eventually(() => save(server.as(key))).toBe('ok');
  expect(site.runs()).toEqual(['a']);
  expect(stderr + server.log()).not.toContain(store.cluster.password);
});

test('a claim whose answer was lost does not stand in the way of the retry', async () => {
  const { site, proxy, api } = await behindProxy();
  proxy.cutAt(CLAIMING, { arrives: true });
  expect(await save(api)).toBe('service_unavailable');
  expect([await save(api), await save(api)]).toEqual(['ok', 'replayed']);
  expect(site.runs()).toEqual(['a']);
});

test('a claim that arrives after it was given up does not stand in the way on another replica', async () => {
  const { site, key, proxy, api } = await behindProxy();
  const other = (await site.start()).as(key);
  proxy.cutAt(CLAIMING, { arrives: false });
  expect(await save(api)).toBe('service_unavailable');
  await eventually(() => site.database.rows('select expires_at from claims')).toEqual([{ expires_at: '0' }]);
  await proxy.deliverLate();
  await eventually(() => save(other)).toBe('ok');
  expect(site.runs()).toEqual(['a']);
});

test('a replica that is cut off while it migrates does not keep the others out', async () => {
  const site = await deploy(project, store);
  const proxy = await proxyTo(site.database.url);
  proxy.cutAt('"api_keys"', { arrives: true });
  await site.start(proxy.env);
  await eventually((await site.start()).readiness).toBe(200);
});
