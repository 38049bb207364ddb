import { expect, test } from 'vitest';
import { reply, served, upstream } from '../methods/upstream.js';
import { sharedProject, tool } from '../support/project.js';

const TOKEN = 'carrier-secret-token';
const [service, elsewhere] = [await upstream(), await upstream()];

const FETCH = `async ({ name = 'carrier', path, init, form, end }, { api }) => {
  const response = await api(name)(path, form ? { method: 'POST', body: new URLSearchParams(form) } : init);
  const text = await response.text();
  if (end === 'refuse') throw new ToolError('No.');
  if (end === 'fail') throw new (await import('toolc/runtime')).UpstreamError(text);
  return { status: response.status, text, echo: response.headers.get('echo') };
}`;
const open = { input: { type: 'object', additionalProperties: true } };
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    apis: {
      carrier: {
        baseUrl: `${service.url}/v1`,
        auth: { type: 'bearer', token: { env: 'TOKEN' } },
        idempotencyHeader: 'Idempotency-Key',
        failsWhen: { required: ['error'] },
      },
      own: { baseUrl: service.url, auth: { type: 'caller' } },
    },
  },
  'tools/_setup.ts': "export const credentialFor = ({ caller }) => 'token-of-' + caller.org;",
  ...tool('get', { ...open, examples: [{ input: { path: '/' } }] }, FETCH),
  ...tool('change', { ...open, class: 'write', timeout: '1s' }, FETCH),
});
made.env.TOKEN = TOKEN;
const { call } = await served(made);
const post = { path: '/parcels', init: { method: 'POST', body: '{}' } };

test("a request has the API's address and credentials, and any kind of body", async () => {
  expect((await call('get', { path: 'parcels?a=1', form: { b: 'é' } })).result.status).toBe(200);
  expect(service.last).toMatchObject({
    url: '/v1/parcels?a=1',
    text: 'b=%C3%A9',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': expect.stringContaining('urlencoded') },
  });
  service.answers(reply(204));
  expect((await call('get', { path: `${service.url}/next` })).result.status).toBe(204);
  expect(service.last.headers.authorization).toBe(`Bearer ${TOKEN}`);
});

test('no path or redirect takes a request to an origin that the guard does not allow', async () => {
  const host = new URL(elsewhere.url).host;
  for (const path of [`//${host}/a`, `@${host}`, `\\\\${host}`]) {
    await call('get', { path });
    expect(service.last.url).toMatch(/^\/v1\//);
  }
  for (const path of ['../admin', '/a/%2E%2e/b', 'a\\..', '/.\t./admin', '/..?a', '/.. ', '/..\0'])
    expect([path, (await call('get', { path })).status]).toEqual([path, 422]);
  expect((await call('get', { path: '/a..b?c=../d' })).status).toBe(200);
  expect((await call('get', { path: elsewhere.url })).message).toContain('not a public one');
  service.answers(reply(302, '', { location: elsewhere.url }));
  expect((await call('get', { path: '/' })).message).toContain('not a public one');
  expect(elsewhere.requests).toEqual([]);
});

test.each([
  ['carrier', TOKEN],
  ['own', 'token-of-default'],
])('the token for %s is redacted, and an UpstreamError is a fenced 502', async (name, token) => {
  service.answers((response, { headers: { authorization: echo } }) => reply(500, { echo }, { echo })(response));
  const { result } = await call('get', { name, path: '/' });
  expect(service.last.headers.authorization).toBe(`Bearer ${token}`);
  expect(result).toEqual({ status: 500, text: '{"echo":"Bearer [redacted]"}', echo: 'Bearer [redacted]' });
  const { status, message } = await call('get', { name, path: '/', end: 'fail' });
  expect([status, message]).toEqual([502, expect.stringMatching(/<<<UNTRUSTED_CONTENT>>>\n.*\[redacted\].*\n<<<END/)]);
});

test.each([
  ['was taken', reply(201, {}), 502],
  ['was refused', reply(409, {}), 422],
  ['fits failsWhen', reply(200, { error: 'no' }), 422],
])('a ToolError after a change that %s', async (_, answer, status) => {
  service.answers(answer);
  expect((await call('change', { ...post, end: 'refuse' })).status).toBe(status);
  expect(service.last.headers['idempotency-key']).toMatch(/^[\da-f-]{36}$/);
});

test('a request that hangs ends with the call', async () => {
  const closed = new Promise((resolve) => service.answers((response) => response.on('close', resolve)));
  expect(await call('change', post)).toMatchObject({ status: 504, message: expect.stringContaining('may still') });
  await closed;
});

test('contract tests reach no API unless they are allowed to', async () => {
  expect(await made.must('test')).toContain('It calls an API, so it runs only with --allow-network.');
  expect(service.requests).toEqual([]);
});
