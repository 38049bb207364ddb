import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, sharedProject, tool } from '../../support/project.js';

const TYPE = 'text/html;profile=mcp-app';
const URI = 'ui://apps/orders';
const csp = { connectDomains: ['https://api.example.com'] };
const ui = { page: './orders.html', calls: ['cancel'], csp, permissions: ['camera'], prefersBorder: false };
const META = { ui: { csp, permissions: { camera: {} }, prefersBorder: false } };
const LONG = 'word '.repeat(1000);
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'shop', scopes: { READ: 'Read', OTHER: 'Other' } },
  'tools/orders.html': '<!doctype html><h1>Orders é</h1>',
  ...tool(
    'orders',
    { scopes: ['READ'], ui, pick: ['note'], maxResultChars: 1000 },
    `() => ({ note: '${LONG}', secret: 'left out' })`,
  ),
  ...tool('own', { trusted: true, ui: './orders.html', output: { type: 'array' } }, '() => [1]'),
  ...tool('cancel', { class: 'write' }, '() => "Cancelled"'),
  ...tool('plain', {}, '() => 1'),
  ...tool('broken', { ui: './orders.html' }, '() => { throw new NotImplemented(); }'),
});
let server;
let key;
let otherKey;
beforeAll(async () => {
  [server, key] = await Promise.all([made.serve(), made.key('--scopes', 'READ')]);
  otherKey = await made.key('--scopes', 'OTHER');
});

const rpc = async (api, method, params = {}) =>
  (await api.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method, params })).body;

describe.each([
  ['2026-07-28', 'HTTP'],
  ['2026-07-28', 'stdio'],
  ['2025-11-25', 'HTTP'],
  ['2025-11-25', 'stdio'],
])('%s over %s', (version, transport) => {
  const isModern = version === '2026-07-28';
  const mode = isModern ? { pin: version } : 'legacy';
  const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const call = (name) => mcp.callTool({ name, arguments: {} });
  beforeAll(() =>
    mcp.connect(
      transport === 'HTTP'
        ? new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), {
            requestInit: { headers: { authorization: `Bearer ${key}` } },
          })
        : new StdioClientTransport({
            command: process.execPath,
            args: [CLI, 'serve', '--stdio'],
            cwd: made.dir,
            env: { TOOLC_API_KEY: key },
            stderr: 'ignore',
          }),
    ),
  );
  afterAll(() => mcp.close());

  test('a host finds the page from the list, and reads it with its policy', async () => {
    expect(mcp.getServerCapabilities()).toMatchObject({
      resources: {},
      extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [TYPE] } },
    });
    const metas = Object.fromEntries((await mcp.listTools()).tools.map(({ name, _meta }) => [name, _meta]));
    expect(metas.orders).toEqual({ ui: { resourceUri: URI } });
    expect(metas.plain).toBeUndefined();
    expect((await mcp.listResources()).resources).toContainEqual(
      expect.objectContaining({ uri: URI, mimeType: TYPE, _meta: META }),
    );
    expect((await mcp.readResource({ uri: URI })).contents).toEqual([
      { uri: URI, mimeType: TYPE, _meta: META, text: expect.stringContaining('<h1>Orders é</h1>') },
    ]);
  });

  test('the app has the whole result after pick, and the model only a fenced cut of it', async () => {
    const { content, structuredContent, _meta } = await call('orders');
    expect(_meta['toolc/result']).toEqual({ note: LONG });
    expect('io.modelcontextprotocol/serverInfo' in _meta).toBe(isModern);
    expect(structuredContent).toBeUndefined();
    expect(content[0].text).toContain('<<<UNTRUSTED_CONTENT>>>');
    expect(content[0].text).not.toContain(LONG);
  });

  test('only the tools of an app give data, and only when they succeed', async () => {
    expect(await call('own')).toMatchObject({ structuredContent: { result: [1] }, _meta: { 'toolc/result': [1] } });
    expect((await call('cancel'))._meta['toolc/result']).toBe('Cancelled');
    for (const name of ['plain', 'broken']) expect((await call(name))._meta?.['toolc/result']).toBeUndefined();
  });
});

test('to a key without its scopes, a page is as one that does not exist', async () => {
  const api = client(server.url, otherKey);
  const { resources } = (await rpc(api, 'resources/list')).result;
  expect(resources.map(({ uri }) => uri)).toEqual(['ui://apps/broken', 'ui://apps/own']);
  const refusal = async (uri) => JSON.stringify(await rpc(api, 'resources/read', { uri })).replaceAll(uri, '');
  expect(await refusal(URI)).toContain('"error"');
  for (const uri of ['ui://apps/nothing', 'ui://apps/plain', 'ui://apps/own/../orders'])
    expect(await refusal(uri)).toBe(await refusal(URI));
});

test('toolc test reads each page', async () => {
  const { stdout } = await made.toolc('test', '--format', 'json');
  const results = JSON.parse(stdout).results.filter(({ check }) => check === 'app');
  expect(results.map(({ tool, status }) => `${tool} ${status}`)).toEqual([
    'broken passed',
    'orders passed',
    'own passed',
  ]);
}, 30_000);

test('a build serves the page without its file', async () => {
  await made.must('build');
  made.link('better-sqlite3');
  made.write({ 'tools/orders.html': 'Changed since' });
  const built = await made.serveBuilt();
  const { result } = await rpc(client(built.url, key), 'resources/read', { uri: URI });
  expect(result.contents[0].text).toContain('<h1>Orders é</h1>');
}, 60_000);
