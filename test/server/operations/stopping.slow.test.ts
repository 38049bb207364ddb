import { once } from 'node:events';
import { expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { project } from '../../support/project.js';
import { auditOf, eventually, shop, toolCall, WAYS } from './shop.js';

const hold = (api) => api.action('hold', { value: 'released' }, { 'idempotency-key': 'once' });
const readiness = (api) => async () => (await api.get('/readyz')).status;

test.each(WAYS)('SIGTERM drains %s', async (_, start) => {
  const made = project(shop());
  const key = await made.key('--scopes', 'WRITE');
  const server = await start(made);
  const api = client(server.url, key);
  const exit = once(server.child, 'exit');
  const running = hold(api);
  await eventually(server.log).toContain('holding');
  expect(await readiness(api)()).toBe(200);

  server.child.kill('SIGTERM');
  await eventually(readiness(api)).toBe(503);
  await eventually(async () => (await api.call('look')).status).toBe(503);
  expect((await api.get('/healthz')).status).toBe(200);
  expect(await api.call('save')).toMatchObject({ status: 503, body: { code: 'service_unavailable' } });
  expect((await api.send('POST', '/v1/mcp', toolCall('save'))).text).toContain('service_unavailable');
  made.write({ released: '' });
  expect((await running).body).toEqual({ data: 'done' });
  expect(await exit).toEqual([0, null]);

  expect(await auditOf(made, '--tool', 'hold')).toMatchObject([{ outcome: 'ok' }]);
  const retry = await hold(client((await start(made)).url, key));
  expect([retry.body, retry.headers.get('x-idempotent-replayed')]).toEqual([{ data: 'done' }, 'true']);
});

test('a call whose caller has left is still waited for', async () => {
  const made = project(shop());
  const key = await made.key('--scopes', '');
  const server = await made.serve();
  const leaving = new AbortController();
  const request = { method: 'POST', headers: { authorization: `Bearer ${key}` }, signal: leaving.signal };
  fetch(`${server.url}/v1/actions/hold`, { ...request, body: '{"value":"released"}' }).catch(() => {});
  await eventually(server.log).toContain('holding');
  leaving.abort();

  const stopped = server.stop('SIGTERM');
  await eventually(readiness(client(server.url))).toBe(503);
  made.write({ released: '' });
  await stopped;
  expect(await auditOf(made)).toMatchObject([{ tool: 'hold', outcome: 'ok' }]);
});

test('calls are taken during TOOLC_DRAIN_DELAY, and a second signal ends the wait', async () => {
  const made = project(shop());
  const key = await made.key('--scopes', 'WRITE');
  const server = await made.serve([], { TOOLC_DRAIN_DELAY: '10m' });
  const api = client(server.url, key);

  server.child.kill('SIGTERM');
  await eventually(readiness(api)).toBe(503);
  const answer = await api.call('save');
  expect([answer.status, answer.headers.get('connection')]).toEqual([200, 'close']);
  await server.stop('SIGTERM');
  expect(server.child.exitCode).toBe(1);
});

test('the server exits by itself after the delay', async () => {
  const server = await project(shop()).serve([], { TOOLC_DRAIN_DELAY: '100ms' });
  await server.stop('SIGTERM');
  expect(server.child.exitCode).toBe(0);
});

const APPLICATION = `import { createServer as listen } from 'node:http';
import { createServer } from './generated/server.js';
const tools = createServer();
const server = listen(tools).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));
process.once('SIGTERM', async () => {
  await Promise.all([tools.close(), tools.close()]);
  server.close();
});`;

test("close() drains an application's tools, and leaves nothing to keep its process alive", async () => {
  const made = project({ ...shop(), 'application.ts': APPLICATION });
  made.link('tsx');
  await made.must('generate');
  const key = await made.key('--scopes', 'METRICS');
  const server = await made.start(process.execPath, ['--import', 'tsx', 'application.ts']);
  const api = client(server.url, key);
  const running = hold(api);
  await eventually(server.log).toContain('holding');
  expect((await api.get('/metrics')).text).toContain('toolc_calls_in_flight 1');

  const stopped = server.stop('SIGTERM');
  await eventually(readiness(api)).toBe(503);
  expect((await api.call('look')).status).toBe(503);
  made.write({ released: '' });
  expect((await running).status).toBe(200);
  await stopped;
  expect(server.child.exitCode).toBe(0);
  expect(await auditOf(made, '--tool', 'hold')).toMatchObject([{ outcome: 'ok' }]);
});
