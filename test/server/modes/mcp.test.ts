import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, sharedProject } from '../../support/project.js';
import { eventually, toolCall } from '../operations/shop.js';
import { shop, tokenOf } from './shop.js';

const made = sharedProject(shop({ mode: 'code', mcp: { structuredContent: true } }));
const token = tokenOf(['WRITE']);
let server;
let api;
beforeAll(async () => {
  server = await made.serve();
  api = client(server.url, token);
});

describe.each([
  ['2026-07-28', 'HTTP'],
  ['2025-11-25', 'HTTP'],
  ['2026-07-28', 'stdio'],
  ['2025-11-25', 'stdio'],
])('the search mode in %s over %s', (version, transport) => {
  const mode = version === '2025-11-25' ? 'legacy' : { pin: version };
  const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const call = (name, sent, options = {}) => mcp.callTool({ name, arguments: sent }, options);
  let stderr = '';
  const cancellations = () => (transport === 'HTTP' ? server.log() : stderr).split('gave up').length;

  beforeAll(async () => {
    const channel =
      transport === 'HTTP'
        ? new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp?mode=search`), {
            requestInit: { headers: { authorization: `Bearer ${token}` } },
          })
        : new StdioClientTransport({
            command: process.execPath,
            args: [CLI, 'serve', '--stdio', '--mode', 'search', '--scopes', 'WRITE', '--cwd', made.dir],
            stderr: 'pipe',
          });
    channel.stderr?.on('data', (chunk) => {
      stderr += chunk;
    });
    await mcp.connect(channel);
  });
  afterAll(() => mcp.close());

  test('says what the catalog is about, and lists the meta tools', async () => {
    expect(mcp.getInstructions()).toMatch(/^Prices are in cents\.\n\nshop has 8 tools, for: orders, .*search_tools/);
    const { tools } = await mcp.listTools();
    expect(tools.map((it) => [it.name, it.annotations.readOnlyHint, it.outputSchema])).toEqual([
      ['search_tools', true, undefined],
      ['call_read_tool', true, undefined],
      ['call_write_tool', false, undefined],
      ['whoami', true, undefined],
    ]);
  });

  test('finds a tool and calls it', async () => {
    const [found] = JSON.parse((await call('search_tools', { query: 'get one order' })).content[0].text).tools;
    const { content, structuredContent } = await call(found.call_with, { name: found.name, arguments: { id: 4 } });
    const direct = await call('get_order', { id: 4 });
    expect([content, structuredContent]).toEqual([direct.content, undefined]);
    expect(direct.structuredContent).toMatchObject({ id: 4 });
  });

  test('tells the model, and not the client, of an unknown tool', async () => {
    expect(await call('call_write_tool', { name: 'mail_order', arguments: { id: 1 } })).toMatchObject({
      isError: true,
      content: [{ text: 'not_found: There is no such tool. Find one with search_tools.' }],
    });
  });

  test('passes progress and cancellation on', async () => {
    const before = cancellations();
    const asking = new AbortController();
    const options = { signal: asking.signal, onprogress: () => asking.abort() };
    await expect(call('call_read_tool', { name: 'await_order', arguments: { id: 1 } }, options)).rejects.toThrow();
    await eventually(cancellations).toBe(before + 1);
  });
});

test("the project's mode is the default for lists and calls, and a URL overrides it", async () => {
  const rpc = async (query, method) =>
    (await api.send('POST', `/v1/mcp${query}`, { jsonrpc: '2.0', id: 1, method })).body.result;
  expect(await api.names()).toEqual(['search_tools', 'run_code', 'whoami']);
  expect((await rpc('', 'tools/list')).tools).toHaveLength(3);
  expect((await api.call('run_code', { code: 'return 6 * 7' })).body.data.result).toBe(42);
  expect((await api.action('run_code', { code: 'return 1' })).status).toBe(404);
  expect(await api.names('?mode=all')).toContain('get_order');
  expect(await api.names('?format=anthropic&defer=true')).toContain('get_order');
  expect((await rpc('?mode=all', 'initialize')).instructions).toBe('Prices are in cents.');
});

test("a batch's key holds for the inner call, whatever part of its result a retry asks for", async () => {
  const run = async (more) => {
    const sent = toolCall('call_write_tool', { name: 'cancel_order', arguments: { id: 9 }, ...more });
    const { body } = await api.send('POST', '/v1/mcp?mode=search', [sent], { 'idempotency-key': 'batch' });
    return body[0].result.content[0].text.match(/"run":(\d+)/)[1];
  };
  expect(await run({})).toBe(await run({ pick: ['run'] }));
});
