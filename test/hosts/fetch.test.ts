// What is particular to `tools.fetch`: what hosts pass beside the request, and what they may do with the answer.
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { Hono } from 'hono';
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { shareOf } from '../../src/limits/lease.js';
import { createToolServer } from '../../src/server/index.js';
import { sharedProject, tool, typecheck } from '../support/project.js';

const TYPED = `
import type { IncomingMessage } from 'node:http';
import { Hono } from 'hono';
import { createServer } from '../generated/server.js';

const callerOf = (key: string | null | undefined) => (key ? { org: 'acme', subject: key, scopes: [] } : null);
createServer({ authenticate: (request) => callerOf(request.headers.authorization) });
createServer({ authenticate: (request: IncomingMessage & { user: string }) => callerOf(request.user) });
const tools = createServer({
  authenticate: (request: Request) => callerOf(request.headers.get('authorization')),
  clientAddress: (request) => request.headers.get('x-real-ip'),
});
export const POST: (request: Request, context: { params: Promise<object> }) => Promise<Response> = tools.fetch;
new Hono().mount('/agent', tools.fetch);
// @ts-expect-error Node's request has no Headers.
createServer({ authenticate: (request) => callerOf(request.headers.get('authorization')) });
`;

const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', roles: { member: [] } },
  'tools/_typed.ts': TYPED,
  ...tool('large', {}, '() => 1'),
  ...tool('save', { class: 'write' }, '() => 1'),
});
beforeAll(() => made.must('generate'));
afterEach(() => void vi.unstubAllEnvs());

const CALLER = { org: 'acme', subject: 'pat', scopes: [] };
const held = () => shareOf(CALLER).open;
const LONG = 2_000_000;

function serve(options = {}, env = {}) {
  const dir = made.path(crypto.randomUUID());
  for (const [name, value] of Object.entries({ TOOLC_STATE_DIR: dir, ...env })) vi.stubEnv(name, value);
  const handlers = {
    large: async () => ({ default: () => sleep(20, 'x'.repeat(LONG)) }),
    save: async () => ({ default: () => sleep(100, 'Saved') }),
  };
  const log = { debug() {}, info() {}, warn() {}, error: vi.fn() };
  const source = { catalog: JSON.parse(made.read('generated/catalog.json')), handlers };
  const tools = createToolServer(source, {
    authenticate: () => CALLER,
    authenticatePerson: () => null,
    log,
    ...options,
  });
  onTestFinished(() => tools.close());
  return { fetch: tools.fetch, close: tools.close, log, dir };
}

const post = (path, init = {}) => new Request(new URL(path, 'http://localhost'), { method: 'POST', ...init });
const PING = { body: '{"jsonrpc":"2.0","id":1,"method":"ping"}' };

test("a program's authenticate is typed for its host", async () => {
  made.link('hono');
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test('authenticate gets the very Request, and what the host passed beside it', async () => {
  const authenticate = vi.fn(() => CALLER);
  const [request, context] = [new Request('http://localhost/v1/me'), { params: {} }];
  expect((await serve({ authenticate }).fetch(request, context)).status).toBe(200);
  expect(authenticate.mock.calls[0][0]).toBe(request);
  expect(authenticate.mock.calls[0][1]).toBe(context);
});

test('what is not a Request is refused with the way out', async () => {
  await expect(serve().fetch({ req: {} })).rejects.toThrow('c.req.raw');
});

test('a body that middleware has read is a 500, and never empty arguments', async () => {
  const { fetch, log } = serve();
  const request = post('/v1/actions/save', { body: '{}' });
  await request.text();
  expect((await fetch(request)).status).toBe(500);
  expect(String(log.error.mock.calls[0][1].error)).toContain('request.clone()');
});

test.each([
  ['breaks off', 400, { body: new ReadableStream({ pull: (it) => it.error(new Error('Gone')) }), duplex: 'half' }],
  ['is longer than it says', 413, { body: ' '.repeat(2000), headers: { 'content-length': '2' } }],
  ['never ends', 413, { body: new ReadableStream({ pull: (it) => it.enqueue(new Uint8Array(100)) }), duplex: 'half' }],
])('a body that %s is a %i', async (_, status, init) => {
  expect((await serve({ bodyLimit: 1000 }).fetch(post('/v1/actions/save', init))).status).toBe(status);
  expect(held()).toBe(0);
});

test.each([
  ['is read', (response) => response.text()],
  ['is cancelled', (response) => response.body.cancel()],
  ['loses its client', (_, client) => client.abort()],
  ['is dropped by the host', () => {}, { TOOLC_IDLE_TIMEOUT: '1s' }],
])("a long answer holds its caller's share until it %s", async (_, end, env = {}) => {
  const client = new AbortController();
  const request = post('/v1/actions/large', { signal: client.signal });
  const response = await serve({}, env).fetch(request);
  expect([Number(response.headers.get('content-length')) > LONG, held()]).toEqual([true, 1]);
  await end(response, client);
  await expect.poll(held, { timeout: 10_000 }).toBe(0);
  // A Request that is collected stops following its signal.
  expect(request.signal.aborted).toBe(client.signal.aborted);
});

test('a long answer is not kept for a client that went before it was made', async () => {
  const response = await serve().fetch(post('/v1/actions/large', { signal: AbortSignal.abort() }));
  expect([response.body, held()]).toEqual([null, 0]);
});

test('close lets a call end, and refuses those that follow', async () => {
  const { fetch, close } = serve();
  const saving = fetch(post('/v1/actions/save'));
  await expect.poll(held, { interval: 1 }).toBe(1);
  await sleep(20);
  await close();
  expect((await saving).status).toBe(200);
  expect((await fetch(post('/v1/actions/save'))).status).toBe(503);
  expect((await fetch(new Request('http://localhost/readyz'))).status).toBe(503);
  expect(held()).toBe(0);
});

test('waitUntil is given the rest of a keyed write whose client has gone, with its audit record', async () => {
  const waited = [];
  const { fetch, dir } = serve({ waitUntil: (work) => waited.push(work) });
  void fetch(post('/v1/actions/save', { headers: { 'idempotency-key': 'one' }, signal: AbortSignal.timeout(20) }));
  expect(waited).toHaveLength(1);
  await waited[0];
  const database = new Sqlite(`${dir}/toolc.db`);
  onTestFinished(() => void database.close());
  expect(database.prepare('select tool, outcome from audit').all()).toEqual([{ tool: 'save', outcome: 'ok' }]);
  expect(database.prepare('select outcome from claims').pluck().get()).toContain('Saved');
  expect(held()).toBe(0);
});

test.each([
  ['nothing is known of the connection', undefined, {}, 403],
  ['the public URL names it', undefined, { TOOLC_PUBLIC_URL: 'https://tools.example.com' }, 200],
  ['the client is on this machine', { remoteAddr: { hostname: '127.0.0.1' } }, {}, 403],
  ['the client is on another', { remoteAddr: { hostname: '192.0.2.1' } }, {}, 200],
  ['the server listens on loopback', { address: { address: '::1' } }, {}, 403],
  ['the server listens everywhere', { address: { address: '::' } }, {}, 200],
])('a Host that is not a loopback one, where %s', async (_, info, env, status) => {
  expect((await serve({}, env).fetch(post('https://tools.example.com/v1/mcp', PING), info)).status).toBe(status);
});

test.each([
  ['basePath', { basePath: '/agent' }, {}, 'http://localhost/agent'],
  ['the public URL', {}, { TOOLC_PUBLIC_URL: 'https://tools.example.com/agent' }, 'https://tools.example.com/agent'],
  ['nothing, and the log says so', {}, {}, undefined],
])("where the host does not keep the URL, the path of Hono's mount is told by %s", async (_, options, env, site) => {
  const { fetch, log } = serve(options, env);
  const app = new Hono().mount('/agent', fetch);
  expect((await app.request('/agent/v1/me')).status).toBe(200);
  expect((await (await app.request('/agent/.well-known/oauth-protected-resource')).json()).resource).toBe(site);
  expect(log.error.mock.calls.map(([message]) => message.includes('basePath'))).toEqual(site ? [] : [true]);
});

test.each([
  ['clientAddress', { clientAddress: (request) => request.headers.get('x-forwarded-for') }, 400],
  ['no header that nobody vouches for', {}, 429],
])('limits on strangers go by %s', async (_, options, ofAnother) => {
  const { fetch } = serve(options, { TOOLC_PUBLIC_URL: 'https://tools.example.com' });
  const register = async (from) =>
    (await fetch(post('/v1/oauth/register', { headers: { 'x-forwarded-for': from } }))).status;
  // A minute's count starts afresh at its end, so the limit is met within twice its size.
  await expect.poll(() => register('192.0.2.1'), { interval: 1, timeout: 30_000 }).toBe(429);
  expect(await register('192.0.2.2')).toBe(ofAnother);
});

test("an application's fake timers do not hold an answer back", async () => {
  const { fetch } = serve();
  await fetch(post('/v1/mcp', PING));
  vi.useFakeTimers({ toFake: ['setImmediate'] });
  onTestFinished(() => vi.useRealTimers());
  expect(await (await fetch(post('/v1/mcp', PING))).json()).toMatchObject({ id: 1, result: {} });
});
