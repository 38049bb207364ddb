import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../../store/support/deployment.js';
import { client } from '../../support/http.js';
import { CLI, project, sharedProject, tool } from '../../support/project.js';
import { ALL_SCOPES, custom, tenant } from '../../tools-api/tenants.js';

const MODERN = '2026-07-28';
const META = { 'io.modelcontextprotocol/protocolVersion': MODERN, 'io.modelcontextprotocol/clientCapabilities': {} };
const ID = 'io.modelcontextprotocol/subscriptionId';
const CHANGED = 'notifications/tools/list_changed';
const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';
const ALL_LISTS = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

/** Each caller is named by its token, as `ORG:SCOPES`. The tool `ban` ends a token. */
const SETUP = `export const banned = new Set();
export function authenticate({ headers }) {
  const token = (headers.get?.('authorization') ?? headers.authorization).slice('Bearer '.length);
  const [org, scopes = ''] = token.split(':');
  return banned.has(token) ? null : { org, subject: token, scopes: scopes.split(','), rate: 99999 };
}`;
const FILES = {
  'toolc.yaml': { version: 1, name: 'sample', scopes: { READ: 'Read.', SECRET: 'Read secrets.' } },
  'tools/_setup.ts': SETUP,
  ...tool('ban', { input: { type: 'object', properties: { token: { type: 'string' } } } }),
  'tools/ban.ts': "import { banned } from './_setup.js'; export default ({ token }) => banned.add(token).size;",
};

const PROMPT = { name: 'hello', description: 'Greets.', scopes: [], messages: [{ role: 'user', text: 'Hello' }] };

const made = sharedProject(FILES);
let server;
let replica;
beforeAll(async () => {
  server = await made.serve();
  replica = await made.serve();
});

/** Stores a tool through the other replica. */
const store = (org, more = {}) =>
  tenant(replica.url, `${org}:${ALL_SCOPES}`, org).create(custom(undefined, { class: 'read', ...more }));

async function stream(url, token, init) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const headers = { authorization: `Bearer ${token}`, accept: 'application/json, text/event-stream', ...init.headers };
  const response = await fetch(`${url}/v1/mcp`, { ...init, headers, signal: stop.signal });
  let seen = '';
  const ended = (async () => {
    for await (const part of response.body.pipeThrough(new TextDecoderStream())) seen += part;
  })();
  ended.catch(() => {});
  const messages = () => [...seen.matchAll(/^data: (.+)\n/gm)].map(([, json]) => JSON.parse(json));
  const methods = () => messages().map((it) => it.method);
  return { status: response.status, text: () => seen, messages, methods, ended, close: () => stop.abort() };
}

function listen(url, token, notifications = ALL_LISTS, more = {}) {
  const method = 'subscriptions/listen';
  return stream(url, token, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'mcp-protocol-version': MODERN, 'mcp-method': method, ...more },
    body: JSON.stringify({ jsonrpc: '2.0', id: 7, method, params: { _meta: META, notifications } }),
  });
}

const get = (url, token, more = {}) =>
  stream(url, token, { headers: { 'mcp-protocol-version': '2025-11-25', ...more } });

async function capabilities(url, token) {
  const params = { protocolVersion: '2025-11-25' };
  const { body } = await client(url, token).send('POST', '/v1/mcp', {
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params,
  });
  return body.result.capabilities;
}

const current = (mode) => [
  Client,
  StreamableHTTPClientTransport,
  StdioClientTransport,
  { versionNegotiation: { mode } },
];
const CLIENTS = {
  'client 2.x, 2026-07-28': current({ pin: MODERN }),
  'client 2.x, 2025-11-25': current('legacy'),
  'sdk 1.x': [OldClient, OldHttpTransport, OldStdioTransport, {}],
};

test.each(Object.keys(CLIENTS).flatMap((name) => ['HTTP', 'stdio'].map((transport) => [name, transport])))(
  '%s over %s follows a change that another process stores',
  async (name, transport) => {
    const [Made, Http, Stdio, options] = CLIENTS[name];
    let names = [];
    const onChanged = (_, tools) => {
      names = tools.map((it) => it.name);
    };
    const mcp = new Made(
      { name: 'test', version: '1' },
      { ...options, listChanged: { tools: { debounceMs: 0, onChanged } } },
    );
    const errors = [];
    let isOpen = false;
    const watching = async (url, init) => {
      const response = await fetch(url, init);
      if (response.headers.get('content-type') === 'text/event-stream') isOpen = true;
      return response;
    };
    const requestInit = { headers: { authorization: 'Bearer default:TOOLS_EXECUTE' } };
    const args = [CLI, 'serve', '--stdio', '--cwd', made.dir, '--scopes', 'TOOLS_EXECUTE'];
    await mcp.connect(
      transport === 'HTTP'
        ? new Http(new URL(`${server.url}/v1/mcp`), { requestInit, fetch: watching })
        : new Stdio({ command: process.execPath, args, stderr: 'ignore' }),
    );
    onTestFinished(() => mcp.close());
    mcp.onerror = (error) => errors.push(error);
    await (transport === 'HTTP' ? eventually(() => isOpen).toBe(true) : mcp.listTools());
    const stored = await store('default');
    await eventually(() => names).toContain(stored.name);
    expect(errors).toEqual([]);
  },
);

test('only those whose list differs are told, and only of what they asked for', async () => {
  const [sees, lacksScope, otherOrg, unasked] = await Promise.all([
    listen(server.url, 'a:TOOLS_EXECUTE,SECRET'),
    listen(server.url, 'a:TOOLS_EXECUTE'),
    listen(server.url, 'b:TOOLS_EXECUTE,SECRET'),
    listen(server.url, 'a:TOOLS_EXECUTE,SECRET', { resourceSubscriptions: ['notes://1'] }),
  ]);
  // By the second, the others have had a whole turn to be told of the first.
  for (const told of [[CHANGED], [CHANGED, CHANGED]]) {
    await tenant(replica.url, `a:${ALL_SCOPES},SECRET`, 'a').create(
      custom(undefined, { class: 'read', scopes: ['SECRET'] }),
    );
    await eventually(sees.methods).toEqual([ACKNOWLEDGED, ...told]);
  }
  expect(
    sees
      .messages()
      .slice(0, 2)
      .map((it) => it.params),
  ).toEqual([{ _meta: { [ID]: 7 }, notifications: { toolsListChanged: true } }, { _meta: { [ID]: 7 } }]);
  expect(sees.text()).not.toMatch(/^id:/m);
  for (const it of [lacksScope, otherOrg, unasked]) expect(it.methods()).toEqual([ACKNOWLEDGED]);
  expect(unasked.messages()[0].params.notifications).toEqual({});
});

test('changes are offered only where lists can change', async () => {
  expect(await capabilities(server.url, 'c:READ')).toEqual({ tools: {} });
  expect((await get(server.url, 'c:READ')).status).toBe(405);
  expect((await listen(server.url, 'c:READ')).status).toBe(404);
  expect(await capabilities(server.url, 'c:TOOLS_EXECUTE')).toEqual({ tools: { listChanged: true } });
  for (const headers of [{ accept: 'application/json' }, { 'mcp-protocol-version': MODERN }])
    expect((await get(server.url, 'c:TOOLS_EXECUTE', headers)).status).toBe(405);
  await store('c');
  await eventually(() => capabilities(server.url, 'c:READ')).toEqual({ tools: { listChanged: true } });
});

test('an older client that comes back to another replica is told what it missed', async () => {
  const first = await get(server.url, 'd:TOOLS_EXECUTE');
  await eventually(first.text).toMatch(/^id: .+\ndata:\n\n/);
  first.close();
  await store('d');
  const second = await get(replica.url, 'd:TOOLS_EXECUTE', { 'last-event-id': /^id: (.+)/.exec(first.text())[1] });
  await eventually(second.messages).toEqual([{ jsonrpc: '2.0', method: CHANGED, params: {} }]);
});

test('a credential that has ended is told nothing more, and its streams end', async () => {
  const token = 'e:TOOLS_EXECUTE';
  const [modern, legacy] = await Promise.all([listen(server.url, token), get(server.url, token)]);
  await client(server.url, token).call('ban', { token });
  await store('e');
  await Promise.all([modern.ended, legacy.ended]);
  expect(modern.methods()).toEqual([ACKNOWLEDGED, undefined]);
  expect(legacy.messages()).toEqual([]);
});

test('bad requests and too many subscriptions are refused, and a closed one makes room', async () => {
  const token = 'f:TOOLS_EXECUTE';
  const bad = await listen(server.url, token, []);
  await bad.ended;
  expect(JSON.parse(bad.text()).error).toEqual({ code: -32602, message: 'params.notifications must be an object.' });
  expect((await listen(server.url, token, ALL_LISTS, { accept: 'application/json' })).status).toBe(406);

  const open = await Promise.all(Array.from({ length: 101 }, () => listen(server.url, token)));
  expect(open.map((it) => it.status).sort()).toEqual([...Array(100).fill(200), 429]);
  expect((await get(server.url, token)).status).toBe(429);
  expect((await listen(server.url, 'g:TOOLS_EXECUTE')).status).toBe(200);
  open.find((it) => it.status === 200).close();
  await eventually(async () => (await listen(server.url, token)).status).toBe(200);
});

test('a server that stops ends its subscriptions with a result', async () => {
  const own = await made.serve();
  const [modern, legacy] = await Promise.all([listen(own.url, 'h:TOOLS_EXECUTE'), get(own.url, 'h:TOOLS_EXECUTE')]);
  await Promise.all([own.stop('SIGTERM'), modern.ended, legacy.ended]);
  expect(modern.messages().at(-1)).toMatchObject({ id: 7, result: { resultType: 'complete', _meta: { [ID]: 7 } } });
  expect(own.child.exitCode).toBe(0);
});

test('Fastify closes while clients listen, and a host can do without streams', async () => {
  made.link('fastify');
  made.link('tsx');
  made.write({
    'application.js': `import Fastify from 'fastify';
      import { createServer } from './generated/server.js';
      import { authenticate } from './tools/_setup.js';
      const app = Fastify();
      const hosts = { '/open': {}, '/off': { listChanges: false }, '/serverless': { waitUntil() {} } };
      for (const [basePath, options] of Object.entries(hosts))
        app.register(createServer({ authenticate, basePath, ...options }).fastify);
      process.on('SIGTERM', () => app.close().then(() => process.exit(0)));
      console.log(await app.listen({ host: '127.0.0.1', port: 0 }));`,
  });
  await made.must('generate');
  const { url, stop } = await made.start(process.execPath, ['--import', 'tsx', 'application.js']);
  const token = 'i:TOOLS_EXECUTE';
  for (const path of ['/off', '/serverless']) expect(await capabilities(url + path, token)).toEqual({ tools: {} });
  const [modern, legacy] = await Promise.all([listen(`${url}/open`, token), get(`${url}/open`, token)]);
  await Promise.all([stop('SIGTERM'), modern.ended, legacy.ended]);
  expect(modern.messages().at(-1)).toMatchObject({ id: 7, result: { resultType: 'complete' } });
});

test('on stdio a subscription can be cancelled at once, and the rest end with the pipe', async () => {
  const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--cwd', made.dir, '--scopes', 'TOOLS_EXECUTE']);
  const messages = [
    ...[1, 2].map((id) => ({ id, method: 'subscriptions/listen', params: { _meta: META, notifications: ALL_LISTS } })),
    { method: 'notifications/cancelled', params: { requestId: 1 } },
  ];
  child.stdin.end(messages.map((it) => `${JSON.stringify({ jsonrpc: '2.0', ...it })}\n`).join(''));
  const answers = (await text(child.stdout))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers.filter((it) => it.id)).toMatchObject([{ id: 2, result: { _meta: { [ID]: 2 } } }]);
});

test('under dev, one stream outlasts reloads and crashes, and tells of each list that differs', async () => {
  const own = project({ ...FILES, ...tool('crash', {}, '() => process.exit(1)') });
  const { url } = await own.start(process.execPath, [CLI, 'dev', '--port', '0']);
  const api = client(url, 'a:READ');
  const [modern, legacy] = await Promise.all([listen(url, 'a:READ'), get(url, 'a:READ')]);
  const told = async (...lists) => {
    const methods = lists.map((it) => `notifications/${it}/list_changed`);
    await eventually(modern.methods).toEqual([ACKNOWLEDGED, ...methods]);
    await eventually(legacy.methods).toEqual(methods);
  };

  own.write(tool('hidden', { scopes: ['SECRET'] }, '() => 1'));
  await eventually(client(url, 'a:SECRET').names).toContain('hidden');
  own.write(tool('note', { resource: 'notes://first' }, '() => 1'));
  await told('tools', 'resources');
  expect((await api.call('crash')).status).toBe(502);
  own.write(tool('later', {}, '() => 1'));
  await told('tools', 'resources', 'tools');
  own.write({ 'prompts/hello.yaml': PROMPT });
  await told('tools', 'resources', 'tools', 'prompts');
  expect(modern.text() + legacy.text()).not.toMatch(/^id:/m);
});
