import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, project, sharedProject, tool } from '../../support/project.js';
import { CATALOG } from './catalog.js';

const made = sharedProject(CATALOG);
let server;
let key;
beforeAll(async () => {
  [server, key] = await Promise.all([
    made.serve([], { TOOLC_PUBLIC_URL: 'https://tools.example.com' }),
    made.key('--preset', 'all', '--rate', '99999'),
  ]);
});

const message = (method, params = undefined, id = 1) => ({ jsonrpc: '2.0', id, method, params });
const post = (body, headers = {}, { as = key, query = '' } = {}) =>
  client(server.url, as).send('POST', `/v1/mcp${query}`, body, headers);
const meta = (version = '2026-07-28') => ({
  'io.modelcontextprotocol/protocolVersion': version,
  'io.modelcontextprotocol/clientCapabilities': {},
});
const modern = (method, params = {}, headers = {}) =>
  post(message(method, { _meta: meta(), ...params }), {
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': method,
    'mcp-name': params.name ?? '',
    ...headers,
  });

describe('over HTTP', () => {
  test.each([
    [400, -32700, () => post('{"jsonrpc":')],
    [400, -32700, () => post('')],
    [400, -32600, () => post({ id: 1, method: 'ping' })],
    [400, -32600, () => post(message('ping', {}, null))],
    [400, -32600, () => post('{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}')],
    [400, -32600, () => post([])],
    [400, -32600, () => post([message('ping')], { 'mcp-protocol-version': '2025-06-18' })],
    [413, -32600, () => post(message('tools/call', { name: 'echo', arguments: { value: 'x'.repeat(5_000_000) } }))],
    [200, -32601, () => post(message('resources/list'))],
    [404, -32601, () => modern('ping')],
    [200, -32602, () => post(message('tools/call', {}))],
    [200, -32602, () => post(message('tools/list'), {}, { query: '?toolsets=none' })],
    [400, -32602, () => modern('tools/list', { _meta: {} })],
    [400, -32020, () => modern('tools/list', {}, { 'mcp-protocol-version': '2025-11-25' })],
    [400, -32020, () => modern('tools/list', {}, { 'mcp-method': 'tools/call' })],
    [400, -32020, () => modern('tools/call', { name: 'erase' }, { 'mcp-name': 'echo' })],
    [
      400,
      -32020,
      () => modern('tools/call', { name: 'routed', arguments: { region: 'a' } }, { 'mcp-param-region': 'b' }),
    ],
    [200, -32602, () => modern('tools/call', { name: 'mail', arguments: { to: 'a' } })],
    [400, -32022, () => post(message('ping'), { 'mcp-protocol-version': '2031-01-01' })],
    [400, -32022, () => modern('tools/list', { _meta: meta('2031-01-01') }, { 'mcp-protocol-version': '2031-01-01' })],
  ])('%i with %i (%#)', async (status, code, send) => {
    expect(await send()).toMatchObject({ status, body: { jsonrpc: '2.0', error: { code } } });
  });

  test('the older era needs no handshake, and one is answered with a version that is served', async () => {
    const version = async (protocolVersion) =>
      (await post(message('initialize', { protocolVersion }))).body.result.protocolVersion;
    expect([await version('2025-03-26'), await version('2024-11-05')]).toEqual(['2025-03-26', '2025-11-25']);
    expect((await post({ jsonrpc: '2.0', method: 'notifications/initialized' })).status).toBe(202);
    expect((await post(message('ping'))).body).toEqual({ jsonrpc: '2.0', id: 1, result: {} });
    expect((await post(message('tools/list'), {}, { query: '?toolsets=first' })).body.result).toEqual({
      tools: [expect.objectContaining({ name: 'echo' })],
    });
    expect((await modern('tools/list')).body.result).toMatchObject({
      resultType: 'complete',
      cacheScope: 'private',
      ttlMs: 60_000,
    });
  });

  test.each([[['--scopes', '']], [['--scopes', 'READ']], [['--scopes', 'READ,WRITE', '--can-send']]])(
    'MCP and REST list the same tools for %j',
    async (options) => {
      const as = await made.key(...options);
      const names = (await post(message('tools/list'), {}, { as })).body.result.tools.map(({ name }) => name);
      expect(names).toEqual(await client(server.url, as).names());
      expect(names).not.toContain('mail');
    },
  );

  test('each item of a batch counts against the rate, and a batch over it runs nothing', async () => {
    const as = await made.key('--preset', 'all', '--rate', '5');
    const batch = [
      message('ping', {}, 'a'),
      { jsonrpc: '2.0', method: 'notifications/initialized' },
      message('tools/list', {}, 'b'),
    ];
    const first = await post(batch, {}, { as });
    expect(first.body.map(({ id }) => id)).toEqual(['a', 'b']);
    expect(first.headers.get('x-ratelimit-remaining')).toBe('2');
    expect(await post(batch, {}, { as })).toMatchObject({ status: 429, body: { code: 'rate_limit_exceeded' } });
  });

  test('a batch that is too long is told so, and not to wait for its rate', async () => {
    const as = await made.key('--preset', 'all', '--rate', '50');
    expect(await post(Array(101).fill(message('ping')), {}, { as })).toMatchObject({ status: 400 });
  });

  test('each write of a batch runs once under the key of the request', async () => {
    const counting = project({
      'toolc.yaml': { version: 1, name: 'sample' },
      ...tool('add', { class: 'write' }, '((runs) => () => ++runs)(0)'),
    });
    const api = client((await counting.serve()).url, await counting.key('--scopes', ''));
    const add = async (...ids) => {
      const batch = ids.map((id) => message('tools/call', { name: 'add' }, id));
      const { body, headers } = await api.send('POST', '/v1/mcp', batch, { 'idempotency-key': 'k' });
      return [body.map(({ result }) => result.content[0].text.split('\n')[2]), headers.get('x-idempotent-replayed')];
    };
    const [first] = await add(1, 2);
    expect(first.toSorted()).toEqual(['1', '2']);
    expect(await add(3, 4)).toEqual([first, 'true']);
    expect(await add(5, 6, 7)).toEqual([[...first, '3'], null]);
  });

  test('progress tells compressing middleware and proxies not to hold it back', async () => {
    const { headers } = await post(message('tools/call', { name: 'counting', _meta: { progressToken: 1 } }));
    expect(headers.get('cache-control')).toContain('no-transform');
  });

  test('credentials, methods and origins are refused with HTTP statuses', async () => {
    expect((await post(message('ping'), {}, { as: 'wrong' })).status).toBe(401);
    const limited = await made.key('--preset', 'all', '--limit', 'mailbox=1');
    expect(await post(message('ping'), {}, { as: limited })).toMatchObject({
      status: 403,
      body: { code: 'api_key_mailbox_limited' },
    });
    for (const method of ['GET', 'DELETE'])
      expect((await client(server.url, key).send(method, '/v1/mcp')).status).toBe(405);

    const status = async (headers) => {
      const sent = request(`${server.url}/v1/mcp`, {
        method: 'POST',
        headers: { authorization: `Bearer ${key}`, ...headers },
      });
      return (await once(sent.end(JSON.stringify(message('ping'))), 'response'))[0].resume().statusCode;
    };
    for (const origin of ['https://evil.example', 'null', 'http://localhost.evil.example'])
      expect(await status({ origin })).toBe(403);
    expect(await status({ host: 'evil.example' })).toBe(403);
    expect(await status({ origin: 'http://localhost:6274' })).toBe(200);
    expect(await status({ host: 'tools.example.com', origin: 'https://tools.example.com' })).toBe(200);
  });

  test("one key cannot cancel another's call", async () => {
    const call = post(message('tools/call', { name: 'waiting', arguments: { tag: 'mine' } }, 77));
    const cancellation = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 77 } };
    await post(cancellation, {}, { as: await made.key('--preset', 'all') });
    await post(message('ping'));
    expect(server.log()).not.toContain('AbortError mine');
    await post(cancellation);
    expect((await call).status).toBe(202);
  });

  test('no message makes the server fail', async () => {
    const method = fc.constantFrom(
      'tools/call',
      'tools/list',
      'initialize',
      'server/discover',
      'notifications/cancelled',
    );
    const either = (...values) => fc.oneof(fc.constantFrom(...values), fc.jsonValue({ maxDepth: 2 }));
    const optional = { requiredKeys: [] };
    const params = fc.record(
      {
        name: either('echo', 'routed'),
        arguments: either({}),
        _meta: either(meta(), { progressToken: 1 }),
        requestId: either(1),
      },
      optional,
    );
    const one = fc.record({
      jsonrpc: fc.constant('2.0'),
      id: either(1, 'a'),
      method,
      params: fc.oneof(params, fc.jsonValue()),
    });
    const property = fc.asyncProperty(fc.oneof(one, fc.array(one), fc.jsonValue()), async (body) => {
      const { status, body: reply } = await post(JSON.stringify(body));
      expect([200, 202, 400]).toContain(status);
      for (const each of status === 202 ? [] : [reply].flat())
        expect(['result' in each, 'error' in each].sort()).toEqual([false, true]);
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('over stdio', () => {
  test('bad lines get errors, and calls that were sent are answered after the input ends', async () => {
    const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--scopes', 'READ'], { cwd: made.dir });
    const large = 'x'.repeat(1_000_000);
    const lines = [
      '{broken',
      '',
      JSON.stringify(message('tools/call', { name: 'echo', arguments: { value: large.repeat(5) } }, 'huge')),
      `${JSON.stringify(message('tools/list', { _meta: meta('2031-01-01') }, 'future'))}\r`,
      JSON.stringify(message('tools/call', { name: 'noisy' }, 'noisy')),
      JSON.stringify(message('tools/call', { name: 'echo', arguments: { value: large } }, 'last')),
    ];
    child.stdin.end(lines.join('\n'));
    const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);

    const replies = Buffer.concat(output)
      .toString()
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(replies.map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`).sort()).toEqual([
      'future -32022',
      'last ok',
      'noisy ok',
      'null -32600',
      'null -32700',
    ]);
    expect(code).toBe(0);
  });

  test.each([
    [{}, 'TOOLC_API_KEY'],
    [{ TOOLC_API_KEY: 'wrong' }, 'unknown, expired or revoked'],
  ])('%j does not start', async (env, words) => {
    const ran = await made.run(process.execPath, [CLI, 'serve', '--stdio'], env);
    expect(ran).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
  });
});

test('check refuses an x-mcp-header that would make clients drop the tool', async () => {
  const mirrored = (name, type = 'string') => ({ type, 'x-mcp-header': name });
  const properties = {
    a: mirrored('A'),
    b: mirrored('a'),
    c: mirrored('no spaces'),
    d: mirrored('D', 'number'),
    e: { type: 'array', items: mirrored('E') },
  };
  const broken = project({
    'toolc.yaml': { version: 1, name: 'sample' },
    ...tool('routed', { input: { properties } }),
  });
  const { stdout } = await broken.toolc('check', '--format', 'json');
  expect(JSON.parse(stdout).map((it) => it.message)).toEqual(
    ['another argument', 'HTTP header', 'a string', 'alone lead'].map((it) => expect.stringContaining(it)),
  );
});
