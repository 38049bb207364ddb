import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { client } from '../support/http.js';
import { CLI, sharedProject, tool } from '../support/project.js';

const service = await upstream();
const input = { properties: { size: { type: 'integer' }, text: { type: 'string' } } };
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    maxResultChars: 16e6,
    scopes: { USE: 'Use' },
    apis: { service: { baseUrl: service.url } },
  },
  ...tool('report', { input }, '({ size = 0 }) => { console.error("report ran"); return "x".repeat(size); }'),
  ...tool(
    'late',
    { input },
    '({ size }) => new Promise((resolve) => setTimeout(() => resolve("x".repeat(size)), 300))',
  ),
  ...tool('hold', { input, timeout: '120s' }, '() => new Promise((resolve) => (globalThis.held ??= []).push(resolve))'),
  ...tool('held', {}, '() => globalThis.held?.length ?? 0'),
  ...tool('release', {}, '() => (globalThis.held ?? []).splice(0).map((resolve) => resolve(1)).length'),
  ...tool('fetched', { api: 'service', http: { method: 'GET', path: '/' }, timeout: '120s' }),
  ...tool('grow', {
    code: `const kept = new Uint8Array(90e6); await fetch('${service.url}'); return kept.length;`,
    timeout: '120s',
  }),
  ...tool('work', { input, code: `if (parameters.text) await fetch('${service.url}'); return 1;`, timeout: '120s' }),
});
const newKey = () => made.key('--scopes', '', '--rate', '999999');
const [key, otherKey] = [await newKey(), await newKey()];
const server = await made.serve();
const [api, other] = [client(server.url, key), client(server.url, otherKey)];

const PATIENT = { timeout: 60_000 };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const statusesOf = async (calls) => new Set((await Promise.all(calls)).map(({ status }) => status));
const ranIn = (log) => log.split('report ran').length - 1;
const held = async () => (await other.action('held')).body.data;
const toolCall = (name, input, id) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: input },
});

function post(name, input, length = JSON.stringify(input).length) {
  const head = `POST /v1/actions/${name} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${key}`;
  return `${head}\r\nContent-Length: ${length}\r\n\r\n${JSON.stringify(input)}`;
}

/** A connection that sends `text` and reads nothing until it is resumed. */
function unread(text, { url } = server) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1')
    .on('error', () => {})
    .pause();
  onTestFinished(() => void socket.destroy());
  socket.write(text);
  return socket;
}

/** The count, once it has risen above `from` and then stands still. */
async function steady(count, from = 0) {
  await expect.poll(count, PATIENT).toBeGreaterThan(from);
  for (let last = -1; ; await sleep(500)) {
    const now = await count();
    if (now === last) return now - from;
    last = now;
  }
}

test('pipelined requests run only as their answers are read, and all are answered', async () => {
  const before = ranIn(server.log());
  const socket = unread(post('report', { size: 2e6 }).repeat(30));
  expect(await steady(() => ranIn(server.log()), before)).toBeLessThan(10);
  let size = 0;
  socket.on('data', (chunk) => (size += chunk.length)).resume();
  await expect.poll(() => size, PATIENT).toBeGreaterThan(60e6);
});

test("unread answers on many connections hold back that caller's calls alone, until they are dropped", async () => {
  const before = ranIn(server.log());
  const sockets = times(30, () => unread(post('report', { size: 10e6 })));
  // Three fill the share of unread answers, and seven that of expected results.
  expect(await steady(() => ranIn(server.log()), before)).toBeLessThanOrEqual(10);
  expect((await other.action('report', { size: 1e6 })).status).toBe(200);
  const waiting = api.action('held');
  for (const socket of sockets) socket.destroy();
  expect((await waiting).status).toBe(200);
});

test("slow uploads hold back that caller's large bodies alone", async () => {
  const sockets = times(12, () => unread(post('report', { text: 'x'.repeat(100_000) }, 4e6)));
  await sleep(1000);
  const large = { text: 'x'.repeat(1e6) };
  const waiting = api.action('report', large);
  expect(await statusesOf([api.action('report'), other.action('report', large)])).toEqual(new Set([200]));
  expect(await Promise.race([waiting, sleep(300, 'waits')])).toBe('waits');
  for (const socket of sockets) socket.destroy();
  expect((await waiting).status).toBe(200);
});

test('many large bodies, results and replies at once take turns, and none is refused', async () => {
  service.answers(reply(200, { text: 'x'.repeat(5e6) }));
  const text = 'x'.repeat(3e6);
  for (const call of [
    () => api.action('report', { text }),
    () => api.action('late', { size: 5e6 }),
    () => api.action('fetched'),
  ])
    expect(await statusesOf(times(16, call))).toEqual(new Set([200]));
});

test('a body may hold 500,000 objects, arrays and members, and its texts any number of brackets', async () => {
  const refused = await api.action('report', { text: times(500_000, () => ({})) });
  expect(refused).toMatchObject({ status: 413, body: { message: expect.stringContaining('500000 objects') } });
  expect((await api.action('report', { text: '{[:'.repeat(300_000) })).status).toBe(200);
});

test('a long body is refused for too many members in one object, for its depth, and where it is not JSON', async () => {
  const wide = (count) => Object.fromEntries(times(count, (index) => [`k${index}`, 0]));
  const long = `"${'x'.repeat(600_000)}"`;
  for (const [body, status, words] of [
    [JSON.stringify({ text: wide(100_001) }), 413, '100000 members'],
    [JSON.stringify({ text: wide(100_000) }), 422, 'text'],
    [`{"text":${'['.repeat(501)}${long}${']'.repeat(501)}}`, 413, 'nested deeper'],
    [`{"text":${long},}`, 400, 'not JSON'],
    [`{"text":${long},"text":""}`, 400, 'repeats a key'],
    [`{"text":${long},"size":9007199254740993}`, 422, 'read exactly'],
  ]) {
    const headers = { authorization: `Bearer ${key}` };
    const answer = await fetch(`${server.url}/v1/actions/report`, { method: 'POST', headers, body });
    expect([answer.status, (await answer.json()).message]).toEqual([status, expect.stringContaining(words)]);
  }
});

test('a long reply arrives as it was sent, unless it holds too many objects or too wide a one', async () => {
  const rows = times(50_000, (id) => ({ id, share: Math.sin(id) }));
  service.answers(reply(200, { rows }));
  expect(JSON.stringify((await api.action('fetched')).body.data)).toBe(JSON.stringify({ rows }));
  for (const [sent, words] of [
    [times(1_000_000, () => []), '1000000 objects and arrays'],
    [Object.fromEntries(times(100_001, (index) => [`k${index}`, 0])), '100000 members'],
  ]) {
    service.answers(reply(200, sent));
    expect(await api.action('fetched')).toMatchObject({
      status: 502,
      body: { message: expect.stringContaining(words) },
    });
  }
});

test("one caller's code calls that each need much memory take turns at it", async () => {
  const waiting = [];
  service.answers((response) => waiting.push(response));
  const calls = times(3, () => api.action('grow'));
  expect(await steady(() => waiting.length)).toBe(1);
  service.answers(reply(200, {}));
  waiting.forEach(reply(200, {}));
  expect(await statusesOf(calls)).toEqual(new Set([200]));
});

test('a thousand connections may wait at once, and past 2,500 calls only that caller is refused', async () => {
  for (let opened = 0; opened < 1000; opened += 250) {
    times(250, () => unread(post('hold', {})));
    await expect.poll(held, PATIENT).toBe(opened + 250);
  }
  const batches = times(15, () =>
    api.send(
      'POST',
      '/v1/mcp',
      times(100, (id) => toolCall('hold', {}, id)),
    ),
  );
  await expect.poll(held, PATIENT).toBe(2500);
  expect(await api.action('held')).toMatchObject({ status: 429, body: { message: expect.stringContaining('2500') } });
  await other.action('release');
  await Promise.all(batches);
  expect((await api.action('held')).status).toBe(200);
});

test('requests that were pipelined on a connection that closes never run, and are no longer counted', async () => {
  const socket = unread(post('hold', {}).repeat(2500));
  // Asking takes a place for a moment, which one of those may have been refused for.
  while ((await api.action('held')).status !== 429) socket.write(post('hold', {}));
  socket.destroy();
  await expect.poll(async () => (await api.action('held')).status, PATIENT).toBe(200);
  expect((await other.action('release')).body.data).toBe(1);
});

test("one caller of the project's code cannot take every worker", async () => {
  const waiting = [];
  service.answers((response) => waiting.push(response));
  const calls = times(12, () => api.action('work', { text: 'wait' }));
  await expect.poll(() => waiting.length, PATIENT).toBe(8);
  expect((await other.action('work')).body.data).toBe(1);
  service.answers(reply(200, {}));
  waiting.forEach(reply(200, {}));
  expect(await statusesOf(calls)).toEqual(new Set([200]));
});

test('stdio that is not read stops running calls, and answers all once it is', async () => {
  const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--scopes', 'USE'], { cwd: made.dir });
  onTestFinished(() => void child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  child.stdin.end(times(64, (id) => `${JSON.stringify(toolCall('report', { size: 2e6 }, id))}\n`).join(''));
  // Thirteen fill the share of unread answers, and 34 that of expected results.
  expect(await steady(() => ranIn(log))).toBeLessThan(50);
  const sizes = [];
  for await (const line of createInterface({ input: child.stdout })) sizes.push(line.length > 2e6);
  expect(sizes).toEqual(times(64, () => true));
});

test('TOOLC_IDLE_TIMEOUT says when an idle connection is closed', async () => {
  await once(unread('', await made.serve([], { TOOLC_IDLE_TIMEOUT: '1s' })).resume(), 'close');
  const ran = await made.run(process.execPath, [CLI, 'serve', '--port', '0'], { TOOLC_IDLE_TIMEOUT: 'soon' });
  expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining('TOOLC_IDLE_TIMEOUT must be a duration')]);
});
