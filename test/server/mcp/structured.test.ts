import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { reply, upstream } from '../../methods/upstream.js';
import { client } from '../../support/http.js';
import { sharedProject, tool } from '../../support/project.js';

const service = await upstream();
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const write = (output) => ({ class: 'write', output: object(output) });
const TEXT = { type: 'string', contentMediaType: 'text/markdown' };
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', mcp: { structuredContent: true } },
  ...tool('order', {
    ...write({ note: { type: 'string', pattern: '^[a-z\\_]+$' }, total: { type: 'number' } }),
    http: { method: 'POST', path: service.url },
  }),
  ...tool('book', write({ id: { type: 'integer' } }), '() => ({ id: 7 })'),
  ...tool('plain', { trusted: true, output: TEXT }, `() => 'Say "hi"'`),
  ...tool('quoted', { trusted: true, output: { type: 'string' } }, `() => 'Say "hi"'`),
  ...tool('fenced', { output: TEXT }, `() => 'Say "hi"'`),
  ...tool('find', { input: object({ limit: { type: 'integer' } }) }, '(input) => input'),
});
const booking = { idempotency_key: 'once' };
let server;
let key;

beforeAll(async () => {
  key = await made.key('--scopes', '');
  const before = await made.serve();
  expect((await client(before.url, key).call('book', booking)).status).toBe(200);
  made.write(tool('book', write({ id: { type: 'string' } }), "() => ({ id: 'b8' })"));
  server = await made.serve();
});

test.each([
  ['client 2.x', Client, StreamableHTTPClientTransport],
  ['sdk 1.x', OldClient, OldTransport],
])('%s takes every result of a write that was done', async (_, Made, Transport) => {
  const mcp = new Made({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await mcp.connect(new Transport(new URL('/v1/mcp', server.url), { requestInit }));
  onTestFinished(() => mcp.close());
  await mcp.listTools();
  const structured = async (name, given = {}) => {
    const { isError, structuredContent } = await mcp.callTool({ name, arguments: given });
    expect(isError).toBeFalsy();
    return structuredContent;
  };

  for (const [body, sent] of [
    ['{"note":"a_b","total":1}', { note: 'a_b', total: 1 }],
    ['{"note":null}', { note: null }],
    ['{"note":"a","total":9007199254740993}', { note: 'a', total: '9007199254740993' }],
    ['[1]', { result: [1] }],
    ['null', { result: null }],
  ]) {
    service.answers(reply(200, body));
    expect(await structured('order')).toEqual(sent);
  }
  expect(await structured('book')).toEqual({ id: 'b8' });
  expect(await structured('book', booking)).toEqual({ earlier__result: { id: 7 } });
});

test("a number as text is mended in a model's call, and not in an application's", async () => {
  const api = client(server.url, key);
  expect((await api.call('find', { limit: '5' })).body.data.result).toEqual({ limit: 5 });
  expect((await api.action('find', { limit: '5' })).status).toBe(422);
});

test.each([
  ['plain', 'Say "hi"'],
  ['quoted', '"Say \\"hi\\""'],
  ['fenced', expect.stringContaining('<<<UNTRUSTED_CONTENT>>>\n"Say \\"hi\\""\n')],
])('only a trusted result that is declared to be text is not written as JSON: %s', async (name, text) => {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } };
  expect((await client(server.url, key).send('POST', '/v1/mcp', call)).body.result).toEqual({
    content: [{ type: 'text', text }],
    structuredContent: { result: 'Say "hi"' },
  });
});
