import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { sharedProject } from '../support/project.js';
import { capped, eventually, MB, toolCall, UNRULY } from './unruly.js';

const made = sharedProject(UNRULY);
let api, head, whole, open, held;
beforeAll(async () => {
  ({ api, head, whole, open, held } = await capped(made));
});

const times = (count, run) => Promise.all(Array.from({ length: count }, run));
const ECHO = '/v1/actions/echo';

test('a request that comes a few bytes at a time is answered', async () => {
  const socket = (await open(head(ECHO, 'content-length: 14', 'connection: close'))).setNoDelay();
  for (const byte of Buffer.from('{"value":"é"}')) {
    socket.write(Uint8Array.of(byte));
    await sleep(5);
  }
  expect(String(Buffer.concat(await socket.toArray()))).toMatch(/^HTTP\/1.1 200.*\{"data":\{"value":"é"\}\}$/s);
});

const unfinished = () => head(ECHO, `content-length: ${MB}`) + ' '.repeat(MB / 2);
test.each([
  ['send nothing', 200, () => ''],
  ['stop in the headers', 200, () => head(ECHO).slice(0, -10)],
  ['stop in the body', 60, unfinished],
  ['stop in a chunk', 60, () => `${head('/v1/mcp', 'transfer-encoding: chunked')}fffff\r\n${' '.repeat(MB / 2)}`],
  ['do not read a large answer', 4, () => whole('/v1/actions/large', { value: 10 * MB })],
  ['do not read a large MCP answer', 4, () => whole('/v1/mcp', toolCall('large', { value: 10 * MB }))],
  ['leave a call running', 60, () => whole('/v1/mcp', toolCall('stuck', { value: 'x'.repeat(MB / 2) }))],
])('clients that %s hold up nobody, and leave nothing behind when they vanish', async (_, count, text) => {
  const before = await held();
  const sockets = await times(count, () => open(text()));
  expect((await api.call('echo', { value: 1 })).status).toBe(200);
  for (const [index, socket] of sockets.entries()) index % 2 ? socket.resetAndDestroy() : socket.destroy();
  await eventually(async () => (await held()).sockets).toBeLessThanOrEqual(before.sockets + 2);
  await eventually(async () => (await held()).bytes).toBeLessThan(before.bytes + 8 * MB);
});

test('a body that is declared too large is refused before any of it is sent', async () => {
  const socket = await open(head(ECHO, `content-length: ${2 ** 40}`));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413.*larger than 4194304 bytes/s);
  socket.destroy();
});

test('what is not HTTP, and headers over 16 KB, are refused', async () => {
  const answer = async (text) => String(await once(await open(text), 'data'));
  expect(await answer('\x16\x03\x01 hello\r\n\r\n')).toContain('400 Bad Request');
  expect(await answer(head(ECHO, `cookie: ${'x'.repeat(17_000)}`))).toContain('431');
});

test.each(
  [
    ['text', 'x'.repeat(4 * MB - 200)],
    ['escapes, beside digits that might be a large integer', `${'\n'.repeat(2 * MB - 200)}12345678901234567`],
    ['small values', Array(MB).fill(1)],
    ['keys', Array(3).fill(Object.fromEntries(Array.from({ length: 100_000 }, (_, index) => [`k${index}`, 0])))],
  ].map(([name, value]) => [name, () => value]),
)('an argument near the limit that is all %s comes back whole', async (_, make) => {
  const sent = JSON.stringify({ value: make() });
  const { status, text } = await api.action('echo', sent);
  expect([status, text === `{"data":${sent}}`], text.slice(0, 300)).toEqual([200, true]);
});
