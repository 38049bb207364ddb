import { once } from 'node:events';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { unfenced } from '../../../dist/runtime/fence.js';
import { client } from '../../support/http.js';
import { CLI, sharedProject, tool } from '../../support/project.js';

const text = { type: 'string' };
const takes = (properties, ...required) => ({ input: { type: 'object', properties, required } });
const served = (name, resource, definition, handler) => ({
  ...tool(name, { resource, ...definition }),
  [`tools/${name}.ts`]: `import * as toolc from 'toolc/runtime';\nexport default ${handler};`,
});
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'library',
    scopes: { NOTES: 'Notes', SECRETS: 'Secrets' },
    toolsets: { guides: 'Guides' },
    apis: { store: { baseUrl: { env: 'STORE_URL' } } },
  },
  ...served(
    'guide',
    { uri: 'docs://guide', mimeType: 'text/markdown' },
    { title: 'Guide', trusted: true, toolsets: ['guides'] },
    "() => '# Guide\\n'",
  ),
  ...served(
    'note',
    { uri: 'notes://{id}{?full,words}', mimeType: 'application/json' },
    {
      scopes: ['NOTES'],
      ...takes({ id: { type: 'integer' }, full: { type: 'boolean', default: false }, words: text, org: text }, 'id'),
      bind: { org: 'caller.org' },
      examples: [{ input: { id: 1 }, output: { sample: true } }],
    },
    `(input) => {
      if (input.id === 400) throw new toolc.ToolError('It is locked.');
      if (input.id === 500) throw new Error('a private detail');
      return input.id === 404 ? null : input;
    }`,
  ),
  ...served('file', 'files://root/{+path}', { trusted: true, ...takes({ path: text }, 'path') }, '(input) => input'),
  ...served('page', 'pages://{name}/text', { trusted: true, ...takes({ name: text }, 'name') }, '({ name }) => name'),
  ...served('secret', 'vault://all', { scopes: ['SECRETS'], ui: './secret.html' }, "() => 'hidden'"),
  'tools/secret.html': '<!doctype html><title>Vault</title>',
  ...served('secrets', 'vault://one/{n}', { scopes: ['SECRETS'], ...takes({ n: { type: 'integer' } }) }, '() => 1'),
  ...served('logo', 'img://logo', {}, "() => toolc.withContent(null, toolc.image('AQID', 'image/png'))"),
  ...served('scan', { uri: 'img://scan', mimeType: 'application/pdf' }, {}, "() => 'AQID'"),
  ...served(
    'folder',
    'docs://folder',
    {},
    "() => toolc.withContent({}, toolc.resource('docs://a', '<<<a', 'text/csv'), toolc.resource('docs://b', Uint8Array.of(1), 'font/woff'))",
  ),
  ...served('long', 'long://{size}', takes({ size: { type: 'integer' } }, 'size'), "({ size }) => 'a '.repeat(size)"),
  ...served(
    'greeting',
    'docs://greeting',
    { trusted: true },
    "async (_, context) => (await context.ask({ message: 'Who?', schema: { type: 'object', properties: { who: { type: 'string' } } } })).content.who",
  ),
  ...served('guarded', 'docs://guarded', { confirm: true }, "() => 'seen'"),
  ...served('scarce', 'docs://scarce', { rate: '1/h' }, "() => 'once'"),
  ...served(
    'export',
    undefined,
    takes({ path: text, isAlone: { type: 'boolean' } }, 'path'),
    `({ path, isAlone }) => {
      const file = toolc.link('files://root/{+path}', { path }, { mimeType: 'text/csv', size: 9 });
      return isAlone ? file : toolc.withContent({ rows: 2 }, file);
    }`,
  ),
  ...tool('photo', {
    resource: 'photos://{id}',
    ...takes({ id: text }, 'id'),
    api: 'store',
    http: { method: 'GET', path: '/photos/{id}' },
  }),
});

const store = createServer((request, response) =>
  response.writeHead(request.url === '/photos/a%20b' ? 200 : 404, { 'content-type': 'image/png' }).end('png'),
);
let server;
let key;
beforeAll(async () => {
  await once(store.listen(0, '127.0.0.1'), 'listening');
  made.env.STORE_URL = `http://127.0.0.1:${store.address().port}`;
  [server, key] = await Promise.all([made.serve(), made.key('--scopes', 'NOTES')]);
});
afterAll(() => store.close());

const rpc = async (method, params = {}, { query = '', secret = key, url = server.url, headers = {} } = {}) =>
  (await client(url, secret).send('POST', `/v1/mcp${query}`, { jsonrpc: '2.0', id: 1, method, params }, headers)).body;
const read = (uri, options) => rpc('resources/read', { uri }, options);
const contents = async (uri, options) => (await read(uri, options)).result.contents;
const dataOf = ([{ text }]) => JSON.parse(unfenced(text));
const missing = (uri) => ({ code: -32002, message: 'Resource not found', data: { uri } });

const info = { name: 'test', version: '1' };
const CLIENTS = {
  '2026-07-28': () => new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
  '2025-11-25': () => new Client(info, { versionNegotiation: { mode: 'legacy' } }),
  'sdk 1.x': () => new OldClient(info),
};

const overStdio = () =>
  new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'serve', '--stdio', '--cwd', made.dir],
    env: { TOOLC_API_KEY: key, STORE_URL: made.env.STORE_URL },
    stderr: 'ignore',
  });

describe.each(['HTTP', 'stdio'])('over %s', (transport) => {
  test.each(Object.keys(CLIENTS))('the client of %s lists, reads and follows a link', async (name) => {
    const mcp = CLIENTS[name]();
    await mcp.connect(
      transport === 'HTTP'
        ? new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), {
            requestInit: { headers: { authorization: `Bearer ${key}` } },
          })
        : overStdio(),
    );
    try {
      expect(mcp.getServerCapabilities().resources).toBeDefined();
      expect((await mcp.listResources()).resources).toContainEqual({
        uri: 'docs://guide',
        name: 'guide',
        title: 'Guide',
        description: 'The guide tool.',
        mimeType: 'text/markdown',
      });
      expect((await mcp.listResourceTemplates()).resourceTemplates).toContainEqual({
        uriTemplate: 'notes://{id}{?full,words}',
        name: 'note',
        description: 'The note tool.',
        mimeType: 'text/plain',
      });
      expect((await mcp.readResource({ uri: 'docs://guide' })).contents).toEqual([
        { uri: 'docs://guide', mimeType: 'text/markdown', text: '# Guide\n' },
      ]);
      expect((await mcp.readResource({ uri: 'img://logo' })).contents).toEqual([
        { uri: 'img://logo', mimeType: 'image/png', blob: 'AQID' },
      ]);
      const [, link] = (await mcp.callTool({ name: 'export', arguments: { path: 'q1/é <b>.csv' } })).content;
      expect(link).toMatchObject({ type: 'resource_link', uri: 'files://root/q1/%C3%A9%20%3Cb%3E.csv', size: 9 });
      expect((await mcp.readResource({ uri: link.uri })).contents[0].text).toBe('{"path":"q1/é <b>.csv"}');
      await expect(mcp.readResource({ uri: 'vault://all' })).rejects.toThrow('Resource not found');
    } finally {
      await mcp.close();
    }
  });
});

test('a read is a call, with types, defaults, bound arguments and the fence', async () => {
  const [found] = await contents('notes://7?words=%3C%3C%3CEND%20a%2Fb%26c+d');
  expect(found.mimeType).toBe('text/plain');
  expect(found.text.match(/<<</g)).toHaveLength(2);
  expect(dataOf([found])).toEqual({ id: 7, full: false, words: '<<<END a/b&c+d', org: 'default' });
  expect(dataOf(await contents('notes://7?full=true'))).toMatchObject({ full: true });
  for (const name of ['007', 'null', 'true', '[1]'])
    expect(await contents(`pages://${name}/text`)).toMatchObject([{ mimeType: 'text/plain', text: name }]);
});

test('each era has its own "not found", and only the newest says that a read is not to be kept', async () => {
  const meta = 'io.modelcontextprotocol/';
  const _meta = { [`${meta}protocolVersion`]: '2026-07-28', [`${meta}clientCapabilities`]: {} };
  const modern = (uri) =>
    rpc(
      'resources/read',
      { uri, _meta },
      { headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'resources/read', 'mcp-name': uri } },
    );
  expect((await modern('docs://guide')).result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
  expect(Object.keys((await read('docs://guide')).result)).toEqual(['contents']);
  for (const uri of ['none://x', 'notes://404', '']) {
    expect((await modern(uri)).error).toEqual({ ...missing(uri), code: -32602 });
    expect((await read(uri)).error).toEqual(missing(uri));
  }
});

test('what a key lacks the scopes for is neither listed nor told from what does not exist', async () => {
  const lists = async (options) =>
    JSON.stringify([await rpc('resources/list', {}, options), await rpc('resources/templates/list', {}, options)]);
  expect(await lists()).not.toMatch(/vault|secret/);
  for (const uri of ['vault://all', 'vault://one/1', 'vault://one/x', 'vault://other', 'ui://apps/secret'])
    expect((await read(uri)).error).toEqual(missing(uri));
  await expect
    .poll(() => made.must('audit', '--tool', 'secrets'), { timeout: 10_000 })
    .toMatch(/mcp +secrets +forbidden/);
  const secret = await made.key('--scopes', 'SECRETS');
  expect((await lists({ secret })).match(/(vault|notes|ui):[^"]*/g)).toEqual([
    'vault://all',
    'ui://apps/secret',
    'vault://one/{n}',
  ]);
  expect((await contents('ui://apps/secret', { secret }))[0].text).toContain('<title>Vault</title>');
  expect(dataOf(await contents('vault://all', { secret }))).toBe('hidden');
});

test.each([
  ...['..', '.', '%2e%2E', '.%2e', 'a%2Fb', 'a%2fb', 'a%5Cb', 'a\\b', 'a%252Fb', '%252e%252e', 'a%3Fb', 'a%23b', 'a%00']
    .concat('a%0Ab', 'a b', '%', '%c0%af', '%ff', '')
    .flatMap((it) => [`pages://${it}/text`, `files://root/x/${it}/y`]),
  ...['pages://a/b/text', 'pages://a/text?x=1', 'pages://a/text#x', 'pages://a/text\n', 'files://root//etc'],
  ...[
    'notes://1?org=other',
    'notes://1?id=2',
    'notes://1?full=true&full=false',
    'notes://1?__proto__=1',
    'notes://1#x',
  ],
])('%j does not leave its template', async (uri) => {
  expect((await read(uri)).error).toEqual(missing(uri));
});

test('a failure is an error that names its cause', async () => {
  expect((await read('notes://seven')).error).toMatchObject({
    code: -32602,
    message: expect.stringMatching(/id must be an integer/),
  });
  expect((await read('notes://400')).error).toEqual({
    code: -32602,
    message: 'unprocessable: It is locked.',
    data: { uri: 'notes://400', code: 'unprocessable' },
  });
  const broken = await read('notes://500');
  expect(broken.error).toMatchObject({ code: -32603, data: { code: 'internal_error' } });
  expect(JSON.stringify(broken)).not.toContain('private detail');
  for (const uri of [undefined, 7, `pages://${'a'.repeat(4096)}/text`])
    expect((await read(uri)).error).toEqual({ code: -32602, message: expect.stringContaining('params.uri') });
});

test("a tool's confirmation and rate hold for a read", async () => {
  expect((await read('docs://guarded')).error.data).toMatchObject({
    code: 'reauth_required',
    confirm_url: expect.stringContaining(server.url),
  });
  await client(server.url, key).call('scarce');
  expect((await read('docs://scarce')).error.data).toMatchObject({
    code: 'rate_limit_exceeded',
    retry_after: expect.any(Number),
  });
});

test('files are given in place of the result', async () => {
  expect(await contents('img://scan')).toEqual([{ uri: 'img://scan', mimeType: 'application/pdf', blob: 'AQID' }]);
  expect(await contents('photos://a%20b')).toEqual([{ uri: 'photos://a%20b', mimeType: 'image/png', blob: 'cG5n' }]);
  expect((await read('photos://c')).error.message).toContain('status 404');
  const files = await contents('docs://folder');
  expect(files).toMatchObject([
    { uri: 'docs://folder', mimeType: 'text/plain' },
    { uri: 'docs://b', mimeType: 'font/woff', blob: 'AQ==' },
  ]);
  expect(dataOf(files)).toBe('<<<a');
});

test('a read is whole, up to the limit of any result', async () => {
  expect(dataOf(await contents('long://100000'))).toHaveLength(200_000);
  expect((await read('long://9000000')).error.message).toMatch(/16 MB/);
});

test("reads count against the limit of a batch's answers", async () => {
  const batch = [1, 2, 3].map((id) => ({
    jsonrpc: '2.0',
    id,
    method: 'resources/read',
    params: { uri: 'long://6000000' },
  }));
  const { body } = await client(server.url, key).send('POST', '/v1/mcp', batch);
  expect(body.filter((it) => it.result)).toHaveLength(2);
  expect(body.find((it) => it.error).error.message).toContain('32 MB');
});

test('a toolset narrows the lists, and a mode does not', async () => {
  const names = async (query) => (await rpc('resources/list', {}, { query })).result.resources.map((it) => it.name);
  expect(await names('?toolsets=guides')).toEqual(['guide']);
  expect(await names('?mode=search')).toEqual(await names());
  expect(await contents('docs://guide', { query: '?mode=code' })).toHaveLength(1);
  expect((await rpc('resources/list', {}, { query: '?toolsets=none' })).error.message).toMatch(/^toolset_unknown/);
  expect((await rpc('resources/list', { cursor: 'x' })).error.code).toBe(-32602);
});

test('a link reaches every surface, alone or beside a result', async () => {
  const uri = 'files://root/a.csv';
  const link = { type: 'resource_link', uri, name: 'a.csv', mimeType: 'text/csv', size: 9 };
  const rest = client(server.url, key);
  const beside = (await rest.call('export', { path: 'a.csv' })).body.data;
  expect([beside.result, beside.content]).toEqual([{ rows: 2 }, [link]]);
  expect((await rest.action('export', { path: 'a.csv', isAlone: true })).body).toEqual({
    data: { uri },
    content: [link],
  });
  const overMcp = async (headers) =>
    (await rpc('tools/call', { name: 'export', arguments: { path: 'a.csv' } }, { headers })).result.content[1];
  expect(await overMcp({ 'mcp-protocol-version': '2025-06-18' })).toEqual(link);
  expect(await overMcp({})).toEqual({ type: 'text', text: `Resource: ${uri}` });
  expect((await rest.call('export', { path: '../a' })).status).toBe(500);
  expect(server.log()).toContain('cannot hold that path');
});

test('a read can ask its user, through a fetch handler too', async () => {
  const handler = async () => import(pathToFileURL(made.path('tools/greeting.ts')).href);
  vi.stubEnv('TOOLC_LOG_LEVEL', 'silent');
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('STORE_URL', made.env.STORE_URL);
  const tools = createToolServer({ catalog: (await compile(made.dir)).catalog, handlers: { greeting: handler } });
  const mcp = new Client(info, {
    capabilities: { elicitation: {} },
    versionNegotiation: { mode: { pin: '2026-07-28' } },
  });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await mcp.close();
    await tools.close();
  });
  mcp.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { who: 'Sample' } }));
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('http://127.0.0.1/v1/mcp'), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
      fetch: (url, init) => tools.fetch(new Request(url, init)),
    }),
  );
  expect((await mcp.readResource({ uri: 'docs://greeting' })).contents).toMatchObject([{ text: 'Sample' }]);
});

test('on stdio, the handshake says whether a link is sent as text', async () => {
  const mcp = new Client(info, { supportedProtocolVersions: ['2025-03-26'] });
  onTestFinished(() => mcp.close());
  await mcp.connect(overStdio());
  const { content } = await mcp.callTool({ name: 'export', arguments: { path: 'a' } });
  expect(content[1]).toEqual({ type: 'text', text: 'Resource: files://root/a' });
});

test('a mock and a build serve resources too', async () => {
  const [mock] = await Promise.all([made.serve(['--mock']), made.must('build')]);
  expect(dataOf(await contents('notes://1', { url: mock.url }))).toEqual({ sample: true });
  const { url } = await made.serveBuilt();
  expect(await contents('docs://guide', { url })).toMatchObject([{ text: '# Guide\n' }]);
});
