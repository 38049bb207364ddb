import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { backups } from './backup.js';
import { secrets } from './secret.js';
import { eventually, keyed, serving, wordOf } from './support/deployment.js';
import { sqlite } from './support/stores.js';
import { builtProject } from './support/tools.js';

const project = builtProject();
const store = sqlite();

describe('backups', () => backups(project, store, store));
describe('the secret', () => secrets(project, store));

test("while another process holds the lock, only what needs the store waits, and a new server's reads do not", async () => {
  const { site, key, server, api } = await serving(project, store);
  const release = await site.database.holdClaims();
  const order = [];
  const noted = (name, answer) => answer.then((it) => order.push(`${name} ${it.status}`));
  const write = noted('write', api.call('save', { id: 'a' }, keyed('a')));
  await noted('health', api.get('/healthz'));
  await noted('read', api.call('look', { id: 'b' }));
  await write;
  expect(order).toEqual(['health 200', 'read 200', 'write 503']);
  expect(wordOf(await (await site.start()).as(key).call('look', { id: 'c' }))).toBe('ok');

  await release();
  expect(wordOf(await api.call('save', { id: 'a' }, keyed('a')))).toBe('ok');
  expect(site.runs()).toEqual(['b', 'c', 'a']);
  await eventually(server.readiness).toBe(200);
});

test('with its folder gone a server is not ready, and runs no write whose record would be lost', async () => {
  const { site, server, api } = await serving(project, store);
  const dir = site.database.env.TOOLC_STATE_DIR;
  const save = async (id) => wordOf(await api.call('save', { id }, keyed(id)));
  renameSync(dir, `${dir} moved`);
  expect([await server.readiness(), await save('a')]).toEqual([503, 'service_unavailable']);
  await eventually(server.log).toContain('was deleted or replaced while in use');
  renameSync(`${dir} moved`, dir);
  await eventually(server.readiness).toBe(200);
  expect(await save('a')).toBe('ok');

  rmSync(dir, { recursive: true });
  // A command makes a new store in its place, which is not the one that the server has open.
  await site.key();
  await eventually(server.readiness).toBe(503);
  expect(await save('b')).toBe('service_unavailable');
  expect(site.runs()).toEqual(['a']);
});
