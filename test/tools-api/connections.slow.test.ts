import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { client } from '../support/http.js';
import { CLI, project, sharedProject } from '../support/project.js';
import {
  ALL_SCOPES,
  bearer,
  custom,
  dataOf,
  expectError,
  getting,
  hosting,
  hostsOf,
  taking,
  tenant,
  using,
} from './tenants.js';

const ANSWER = { data: { a: 1 }, choices: [{ message: { content: 'Done' }, finish_reason: 'stop' }] };
const [service, other, shared] = await Promise.all([upstream(reply(200, ANSWER)), upstream(), upstream()]);
const settings = { version: 1, name: 'sample', egress: { allow: hostsOf(service, other) } };
const auth = { type: 'apiKey', in: 'query', name: 'key', key: { env: 'KEY' } };
const made = sharedProject({
  'toolc.yaml': { ...settings, apis: { open: { baseUrl: { env: 'BASE' }, auth, shared: true } } },
});
Object.assign(made.env, { BASE: `${shared.url}/v1?version=2`, KEY: 'hidden-shared-key' });
const acme = await (await hosting(made)).join('acme');
const run = async (sent, parameters = {}) => acme.result(await acme.create(sent), parameters);
const asking = (providerId) => using('llm', { providerId, promptTemplate: 'Go' });

test('a whole endpoint beside apiId is refused, since one of them would be ignored', async () => {
  const { id: apiId } = await acme.connect({ baseUrl: service.url });
  const sent = using('graphql', { endpoint: other.url, query: '{ a }' }, { apiId });
  expectError(await acme.post(sent), 400, 'graphqlConfig.endpoint');
});

test.each([
  ['the same origin is kept', service, 'Bearer own'],
  ['another origin is cleared', other, 'Bearer of-api'],
])("a tool's own secret, when it is moved to an API of %s", async (_, target, sent) => {
  const first = await acme.connect({ baseUrl: service.url });
  const second = await acme.connect({ baseUrl: `${target.url}/v2`, authConfig: bearer('of-api') });
  const tool = await acme.create(getting('/x', { apiId: first.id, authConfig: bearer('own') }));
  await acme.result(tool);
  dataOf(await acme.patch(tool, { apiId: second.id }));
  await acme.result(tool);
  expect(target.last).toMatchObject({ url: '/v2/x', headers: { authorization: sent } });
});

test('a provider needs no key', async () => {
  expect(await run(asking((await acme.provide({ baseUrl: service.url })).id))).toBe('Done');
  expect(service.last.headers.authorization).toBeUndefined();
});

test("the query of an API's or a provider's address is kept", async () => {
  const baseUrl = `${service.url}/v1?version=2`;
  const { id: apiId } = await acme.connect({ baseUrl });
  await run(getting('/x', { apiId, ...taking({ q: { type: 'string' } }) }), { q: 'a' });
  await run(using('graphql', { query: '{ a }' }, { apiId }));
  await run(custom('await fetch("/x?q=a");', { apiId }));
  await run(asking((await acme.provide({ baseUrl })).id));
  expect(service.requests.map(({ url }) => url)).toEqual([
    '/v1/x?version=2&q=a',
    '/v1?version=2',
    '/v1/x?version=2&q=a',
    '/v1/chat/completions?version=2',
  ]);
});

test("a shared API's address may come from the environment, and code is not shown the key in its query", async () => {
  await run(getting('/x', { apiId: 'open' }));
  const spelt = await run(custom('return [...(await fetch("/x")).url].join(" ");', { apiId: 'open' }));
  expect(shared.requests.map(({ url }) => url)).toEqual(Array(2).fill('/v1/x?version=2&key=hidden-shared-key'));
  expect(spelt.replaceAll(' ', '')).not.toContain('hidden');
});

test("over stdio a stored tool is listed, and runs with its API's secret", async () => {
  const api = await acme.connect({ baseUrl: service.url, authConfig: bearer('of-api') });
  const { name } = await acme.create(getting('/x', { apiId: api.id, class: 'read' }));
  const env = { TOOLC_API_KEY: await made.key('--org', 'acme', '--scopes', 'TOOLS_EXECUTE') };
  const mcp = new Client({ name: 'test', version: '1' });
  const args = [CLI, 'serve', '--stdio'];
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: made.dir, env, stderr: 'ignore' }),
  );
  onTestFinished(() => mcp.close());
  expect((await mcp.listTools()).tools).toMatchObject([{ name }]);
  expect((await mcp.callTool({ name, arguments: {} })).isError).toBeFalsy();
  expect(service.last.headers.authorization).toBe('Bearer of-api');
});

test('under serve --mock a stored tool is mocked too, and calls nothing', async () => {
  const mocked = project({ 'toolc.yaml': settings });
  const key = await mocked.key('--scopes', ALL_SCOPES);
  const { url } = await mocked.serve(['--mock']);
  const owner = tenant(url, key, 'default');
  const output = { type: 'object', properties: { id: { const: 7 } }, required: ['id'] };
  const tool = await owner.create(getting(service.url, { class: 'write', output }));
  expect(await owner.result(tool)).toEqual({ id: 7 });
  expect((await client(url, key).call(tool.name)).body.data.result).toEqual({ id: 7 });
  expect(service.requests).toEqual([]);
});
