import { once } from 'node:events';
import { connect } from 'node:net';
import { expect } from 'vitest';
import { client } from '../support/http.js';
import { tool } from '../support/project.js';

export const MB = 1024 * 1024;
const input = { properties: { value: true } };

export const UNRULY = {
  'toolc.yaml': { version: 1, name: 'sample' },
  ...tool('echo', { input }, '(input) => input'),
  ...tool('large', { input, trusted: true }, '({ value }) => "x".repeat(value)'),
  ...tool('stuck', { input, class: 'write', timeout: '50ms' }, '() => new Promise(() => {})'),
  ...tool('slow', { input, timeout: '5m' }, '({ value }) => new Promise((done) => setTimeout(done, value, "done"))'),
  ...tool('rejects', {}, '() => { Promise.reject(new Error("left behind")); return 1; }'),
  ...tool('throws_later', {}, '() => { setTimeout(() => { throw new Error("from a timer"); }); return 1; }'),
  ...tool('throws_instead', { timeout: '50ms' }, '() => new Promise(() => setTimeout(() => { throw null; }))'),
  ...tool(
    'throws_on_abort',
    { timeout: '50ms' },
    '(_, { signal }) => new Promise(() => signal.addEventListener("abort", () => { throw new Error("on abort"); }))',
  ),
  ...tool(
    'held',
    {},
    `() => {
      gc();
      const { heapUsed, external } = process.memoryUsage();
      const count = (kind) => process.getActiveResourcesInfo().filter((it) => it === kind).length;
      return { bytes: heapUsed + external, sockets: count('TCPSocketWrap'), timers: count('Timeout') };
    }`,
  ),
};

/** Builds the project and serves it in a small heap, so that what a server fails to let go of ends it. */
export async function capped(made) {
  await made.must('build');
  const key = await made.key('--scopes', '*', '--rate', '9999999');
  const server = await made.start(process.execPath, ['--max-old-space-size=160', '--expose-gc', 'build/server.js'], {
    PORT: '0',
    TOOLC_STATE_DIR: '.toolc',
  });
  const api = client(server.url, key);
  const head = (path, ...headers) =>
    [`POST ${path} HTTP/1.1`, 'host: 127.0.0.1', `authorization: Bearer ${key}`, ...headers, '', ''].join('\r\n');
  return {
    server,
    api,
    head,
    whole: (path, body) => head(path, `content-length: ${JSON.stringify(body).length}`) + JSON.stringify(body),
    /** What the server holds after collecting its garbage. Asking leaves no connection open. */
    held: async () => (await api.action('held', {}, { connection: 'close' })).body.data,
    /** A connection that has sent `text`, and reads nothing until it is told to. */
    async open(text) {
      const socket = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
      await once(socket, 'connect');
      await new Promise((sent) => socket.write(text, sent));
      return socket;
    },
  };
}

export const eventually = (read, timeout = 30_000) => expect.poll(read, { timeout, interval: 200 });
export const toolCall = (name, input) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: input },
});
