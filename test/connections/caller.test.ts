import { afterAll, beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';
import { accountOf } from './site.js';
import { CLIENT_SECRET, startVendor } from './vendor.js';

const settings = (api) => ({ version: 1, name: 'caller', scopes: { ALL: 'Everything' }, apis: { billing: api } });
const billing = { baseUrl: { env: 'API' }, auth: { type: 'caller' } };
const get = (name) => tool(name, { api: 'billing', http: { method: 'GET', path: `/${name}` } });
const change = { api: 'billing', class: 'write', http: { method: 'POST', path: '/change' } };
const made = sharedProject({
  'toolc.yaml': settings(billing),
  'tools/_setup.ts': `
    export const authenticate = (request) => ({ org: 'acme', subject: request.headers['x-user'], credentialId: 'app', scopes: ['TOOLS_WRITE'] });
    export async function credentialFor({ caller, api }) {
      if (caller.subject === 'unlucky') throw new Error('The vault is sealed');
      return JSON.parse(process.env.TOKENS)[api + ' ' + caller.subject] ?? null;
    }`,
  ...get('me'),
  ...get('echo'),
  ...tool('change', change),
  ...tool('confirmed', { ...change, confirm: true }),
  ...tool('chain', { class: 'write' }, "async (_, { call }) => [await call('change'), await call('confirmed')]"),
});
let vendor: Awaited<ReturnType<typeof startVendor>>;
let server: Awaited<ReturnType<typeof made.serve>>;
const call = (user, name = 'me') => client(server.url).call(name, {}, { 'x-user': user });

beforeAll(async () => {
  vendor = await startVendor();
  const tokens = { 'billing garbled': 'two\nlines' };
  for (const code of ['a', 'b']) {
    const headers = { authorization: `Basic ${btoa(`toolc:${CLIENT_SECRET}`)}` };
    const { body } = await client(vendor.url).send('POST', '/token', `code=${code}`, headers);
    tokens[`billing ${code}`] = body.access_token;
  }
  await made.must('generate');
  server = await made.serve([], { API: `${vendor.url}/api`, TOKENS: JSON.stringify(tokens) });
});
afterAll(() => vendor.stop());

test("each call has its own caller's token, which no result shows", async () => {
  const users = [...'abbaab'];
  expect((await Promise.all(users.map((user) => call(user)))).map(accountOf)).toEqual(users);
  expect((await call('a', 'echo')).body.data.result.sent).toBe('Bearer [redacted]');
});

test('people who share a credential are not given what was kept for one another', async () => {
  const keyed = (user, name) => client(server.url).call(name, { idempotency_key: name }, { 'x-user': user });
  const answers = [await keyed('a', 'change'), await keyed('b', 'change'), await keyed('a', 'change')];
  expect.soft(answers.map(accountOf)).toEqual(['a', 'idempotency_key_reused', 'a']);
  for (const user of 'ab') expect(accountOf(await keyed(user, 'chain'))).toBe('reauth_required');
  expect.soft(vendor.changes).toEqual(['a', 'a', 'b']);

  const code = "const me = await tools.me({}); if (me.account === 'a') await tools.confirmed({}); return me;";
  const run = (user) =>
    client(server.url).send('POST', '/v1/ai/tools/run_code/call?mode=code', { code }, { 'x-user': user });
  expect([await run('a'), await run('b')].map(accountOf)).toEqual(['reauth_required', 'b']);
});

test('no token, a malformed one and an error each give a clear failure', async () => {
  const answers = await Promise.all(['stranger', 'garbled', 'unlucky'].map((user) => call(user)));
  expect(answers.map(({ status, body }) => `${status} ${body.message}`)).toEqual([
    '403 This caller has no credential for billing.',
    expect.stringMatching(/^502 .*credentialFor must give a token/),
    '502 No token could be had for billing.',
  ]);
  await expect.poll(server.log).toContain('The vault is sealed');
});

test('a stored tool can neither use such an API nor have such credentials', async () => {
  const store = (more) => {
    const httpConfig = { method: 'GET', path: more.apiId ? '/me' : `${vendor.url}/api/me` };
    const fields = { name: 'mine', description: 'Get.', type: 'api', executionMethod: 'http', httpConfig, ...more };
    return client(server.url).send('POST', '/organizations/acme/tools', fields, { 'x-user': 'a' });
  };
  const refused = [
    { apiId: 'billing' },
    ...['caller', 'connection'].map((type) => ({ authConfig: { type, config: {} } })),
  ];
  for (const more of refused) expect((await store(more)).text).toMatch(/"success":false.*(apiId|authConfig)/);
  expect((await store({})).body.success).toBe(true);
});

test('check refuses to share such an API', async () => {
  const { code, stdout, stderr } = await project({
    'toolc.yaml': settings({ ...billing, shared: true }),
    ...get('me'),
  }).toolc('check');
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('cannot be shared')]);
});

test('contract tests pass without a token', async () => {
  const tested = project({ 'toolc.yaml': settings({ ...billing, baseUrl: `${vendor.url}/api` }), ...get('me') });
  await tested.must('generate');
  expect(await tested.toolc('test', '--allow-network')).toMatchObject({ code: 0 });
});
