import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createHttp2Server } from 'node:http2';
import { createServer as createTcpServer, type Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { createAdaptorServer } from '@hono/node-server';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { project, tool } from '../../support/project.js';

const STREAM = { accept: 'text/event-stream' };
const INITIALIZE = {
  method: 'POST',
  body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: {} }),
};

async function embed(options = {}) {
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('look') });
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('TOOLC_LOG_LEVEL', 'silent');
  const authenticate = () => ({ org: 'a', subject: 'b', scopes: ['TOOLS_EXECUTE'] });
  const tools = createToolServer(
    { catalog: (await compile(made.dir)).catalog, handlers: {} },
    { authenticate, ...options },
  );
  onTestFinished(() => tools.close().then(() => void vi.unstubAllEnvs()));
  return tools;
}

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${Object(server.address()).port}/v1/mcp`;
}

const offersChanges = async (response) => (await (await response).json()).result.capabilities.tools.listChanged;

// Without a timeout, only toolc can close a connection that is kept alive.
const serverOptions = { keepAliveTimeout: 0 };

test.each([
  ['node:http', (tools) => createServer(serverOptions, tools)],
  ['Hono', (tools) => createAdaptorServer({ fetch: tools.fetch, serverOptions, overrideGlobalObjects: false })],
])('under %s, closing the server ends its streams and their connections', async (_, serverFor) => {
  const server = serverFor(await embed());
  const url = await listen(server);
  expect(await offersChanges(fetch(url, INITIALIZE))).toBe(true);
  const stream = await fetch(url, { headers: STREAM });
  expect([stream.status, stream.headers.get('connection')]).toEqual([200, 'close']);
  await Promise.all([stream.text(), once(server.close(), 'close')]);
});

test('under HTTP/2, closing the server ends its streams', async () => {
  const server = createHttp2Server((await embed()) as never);
  const session = connect(await listen(server));
  onTestFinished(() => session.destroy());
  const request = session.request({ ':path': '/v1/mcp', ...STREAM });
  expect((await once(request, 'response'))[0][':status']).toBe(200);
  server.close();
  await text(request);
});

test('where no server is seen to listen, there is no stream unless the option asks for it', async () => {
  const url = 'http://localhost/v1/mcp';
  const [plain, asked] = [await embed(), await embed({ listChanges: true })];
  expect(await offersChanges(plain.fetch(new Request(url, INITIALIZE)))).toBeUndefined();
  expect((await plain.fetch(new Request(url, { headers: STREAM }))).status).toBe(405);
  expect(await offersChanges(asked.fetch(new Request(url, INITIALIZE)))).toBe(true);
  const deno = { remoteAddr: { hostname: '127.0.0.1' } };
  expect(await offersChanges(plain.fetch(new Request(url, INITIALIZE), deno))).toBe(true);

  // As a serverless adapter does, this gives Node's request and response to a server that never listens.
  const inner = createServer(plain);
  const adapted = await listen(createTcpServer((socket) => inner.emit('connection', socket)));
  expect(await offersChanges(fetch(adapted, INITIALIZE))).toBeUndefined();
  expect((await fetch(adapted, { headers: STREAM })).status).toBe(405);
});
