import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { sharedProject, tool } from '../support/project.js';
import { reply, served, upstream } from './upstream.js';

const service = await upstream();
const write = (name, definition, handler = undefined) => tool(name, { class: 'write', ...definition }, handler);
const inPackage = (methodPath, packageName = 'orders') => ({ packageName, call: { methodPath } });
const envelope = (body) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;
const fault = (code, status = 500) =>
  reply(status, envelope(`<e:Fault><faultcode>${code}</faultcode></e:Fault>`), { 'content-type': 'text/xml' });

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    apis: {
      shop: { baseUrl: service.url, failsWhen: { required: ['failed'] } },
      guarded: {
        baseUrl: service.url,
        auth: { type: 'oauth2', tokenUrl: `${service.url}/token`, clientId: 'sample', clientSecret: { env: 'SECRET' } },
      },
    },
    providers: { writer: { baseUrl: service.url, model: 'small' } },
    sdk: { packages: ['orders', 'slow', 'absent'] },
  },
  'node_modules/orders/package.json': { type: 'module', main: 'index.js' },
  'node_modules/orders/index.js': `
    const post = () => fetch('${service.url}', { method: 'POST' });
    export const throwing = async () => { await post(); throw new Error('No receipt'); };
    export const circular = async () => { await post(); const it = {}; it.self = it; return it; };`,
  'node_modules/slow/package.json': { type: 'module', main: 'index.js' },
  'node_modules/slow/index.js': 'await new Promise((done) => setTimeout(done, 60_000)); export const run = () => 1;',
  ...write('post', { api: 'shop', http: { method: 'POST', path: '/x' } }),
  ...write('remove', { api: 'shop', http: { method: 'DELETE', path: '/x' } }),
  ...write('graphql', { api: 'shop', graphql: { query: 'mutation { a b }' } }),
  ...write('soap', { api: 'shop', soap: { namespace: 'urn:shop', operation: 'Buy' } }),
  ...write('llm', { llm: { providerId: 'writer', promptTemplate: 'Go' } }),
  ...write('code', {
    api: 'shop',
    code: 'const it = await fetch("/x", { method: "POST" }); if (!it.ok) throw new Error("No"); return it.json();',
  }),
  ...write('code_looks', { api: 'shop', code: 'await fetch("/x"); throw new Error("No such order");' }),
  ...write('code_twice', {
    api: 'shop',
    code: 'for (const path of ["/a", "/b"]) if (!(await fetch(path, { method: "POST" })).ok) throw "No";',
  }),
  ...write('code_leaves', { api: 'shop', code: 'fetch("/x", { method: "POST" }); return 1;' }),
  ...write('picking', { api: 'shop', http: { method: 'POST', path: '/x' }, responseMapping: { dataPath: 'absent' } }),
  ...write('code_picking', { code: 'return {};', responseMapping: { dataPath: 'absent' } }),
  ...write('hanging', { api: 'shop', timeout: '1s', http: { method: 'POST', path: '/x' } }),
  ...write('tokenless', { api: 'guarded', timeout: '1s', http: { method: 'POST', path: '/x' } }),
  ...write('sdk_throws', { sdk: inPackage('throwing') }),
  ...write('sdk_circular', { sdk: inPackage('circular') }),
  ...write('sdk_absent', { sdk: inPackage('run', 'absent') }),
  ...write('sdk_loading', { timeout: '1s', sdk: inPackage('run', 'slow') }),
  ...write('refusing', {}, '() => { throw new ToolError("No such order."); }'),
  ...write('throwing', {}, '() => { throw new Error("Broken"); }'),
  ...write('misshapen', { output: { type: 'string' } }, '() => 1'),
  ...write('unloadable', {}, '(() => { throw new Error("No database"); })()'),
  ...write(
    'unbound',
    { input: { properties: { region: { type: 'string' } } }, bind: { region: { env: 'UNSET_REGION' } } },
    '() => 1',
  ),
  ...write(
    'late',
    { timeout: '1s' },
    `await fetch('${service.url}/loading').then(() => () => fetch('${service.url}/effect').then(() => 1))`,
  ),
});
made.env.SECRET = 'sample-secret';

let api;
beforeAll(async () => {
  ({ api } = await served(made));
});

let keys = 0;
const SURFACES = {
  call: async (name, headers) => (await api.call(name, {}, headers)).body,
  action: async (name, headers) => (await api.action(name, {}, headers)).body,
  async mcp(name, headers) {
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: {} } };
    const { result } = (
      await api.send('POST', '/v1/mcp', request, { accept: 'application/json, text/event-stream', ...headers })
    ).body;
    const [, code, message] = /^(\w+): (.*)/s.exec(result.content[0].text) ?? [];
    return result.isError ? { code, message } : {};
  },
};

/** For each way of ending: the words that tell it, and whether a retry with the key runs. */
const ENDINGS = {
  refused: { words: undefined, retry: 'replayed' },
  'not done': { words: undefined, retry: 'runs' },
  done: { words: 'was carried out', retry: 'replayed' },
  unknown: { words: 'may still have happened', retry: 'blocked' },
};

async function expectEnding(name, ending, code, { surfaces = ['call', 'action'] } = {}) {
  const headers = { 'idempotency-key': `key-${++keys}` };
  const first = await SURFACES[surfaces[0]](name, headers);
  const { words, retry } = ENDINGS[ending];
  expect(first.code, first.message).toBe(code);
  expect(/was carried out|may still have happened/.exec(first.message)?.[0]).toBe(words);
  const sent = service.requests.length;
  if (retry === 'runs') {
    // Only a key that is free can be given to another tool.
    service.answers(reply(200, {}));
    expect(await SURFACES[surfaces[1]]('post', headers)).not.toHaveProperty('code');
    return;
  }
  const second = await SURFACES[surfaces[1]](name, headers);
  if (retry === 'blocked') expect(second.code).toBe('idempotency_outcome_unknown');
  else expect(second).toMatchObject({ code, message: first.message });
  expect(service.requests).toHaveLength(sent);
}

const to = (status, location = '/elsewhere') => reply(status, '', { location });
const html = (page) => reply(200, page, { 'content-type': 'text/html' });
const PAGE = html('<h1>Welcome</h1>');

/** What any service over HTTP may do to a write, and how the call then ends. */
const WAYS = [
  ...[400, 404, 409, 422].map((status) => [`${status}`, [reply(status)], 'refused', 'unprocessable']),
  ...[401, 403, 425].map((status) => [`${status}`, [reply(status)], 'not done', 'unprocessable']),
  ...[500, 502, 503, 504].map((status) => [`${status}`, [reply(status)], 'unknown', 'upstream_error']),
  ['429', [reply(429)], 'not done', 'upstream_rate_limited'],
  ['403 with a wait', [reply(403, '', { 'retry-after': '9' })], 'not done', 'upstream_rate_limited'],
  ['409 with a wait', [reply(409, '', { 'retry-after': '9' })], 'not done', 'unprocessable'],
  ['503 with a wait', [reply(503, '', { 'retry-after': '9' })], 'not done', 'upstream_error'],
  ['a broken connection', [(response) => response.destroy()], 'unknown', 'upstream_error'],
  ['a reply that is cut off', [reply(200, '{"a":')], 'unknown', 'upstream_error'],
  ['302', [to(302), reply(200, {})], 'unknown', 'upstream_error'],
  ['303, then 404', [to(303), reply(404)], 'unknown', 'upstream_error'],
  ['303, then 429', [to(303), reply(429)], 'unknown', 'upstream_error'],
  ['303, then a page', [to(303), PAGE], 'unknown', 'upstream_error'],
  ['303, then a refusal in a 200', [to(303), reply(200, { failed: true })], 'unknown', 'upstream_error'],
  ['303, then a page of no type', [to(303), (response) => response.end('<html>Welcome')], 'unknown', 'upstream_error'],
  ['a sign-in page', [html('<h1>Log in</h1><input type="password">')], 'unknown', 'upstream_error'],
  ['303 to sign in', [to(303, '/users/sign_in'), reply(200, {})], 'unknown', 'upstream_error'],
  ['307 to sign in', [to(307, '/login?next=x'), reply(200, {})], 'not done', 'upstream_error'],
  ['307, then a page', [to(307), PAGE], 'unknown', 'upstream_error'],
  ['308, then 400', [to(308), reply(400)], 'refused', 'unprocessable'],
  ['308 to another origin', [to(308, `http://localhost:${service.port}/x`)], 'not done', 'upstream_error'],
  ['301 without end', [to(301)], 'not done', 'upstream_error'],
];

test('whatever the method, the way of failing and the surface, one verdict gives the code, the words and the key its fate', async () => {
  const surface = fc.constantFrom(...Object.keys(SURFACES));
  const cases = ['post', 'remove', 'graphql', 'soap', 'llm', 'code']
    .flatMap((name) => WAYS.map(([way, replies, ending, code]) => ({ name, way, replies, ending, code })))
    // Code reads its replies itself, so failsWhen is not asked.
    .filter(({ name, way }) => !(name === 'code' && way.includes('in a 200')));
  const pairs = fc.sample(fc.tuple(surface, surface), { seed: 15, numRuns: cases.length });
  const [shuffled] = fc.sample(fc.shuffledSubarray(cases, { minLength: cases.length }), { seed: 15, numRuns: 1 });
  for (const [index, { name, way, replies, ending, code }] of shuffled.entries()) {
    service.answers(...replies);
    await expectEnding(name, ending, code, { surfaces: pairs[index] }).catch((cause) => {
      throw new Error(`${name} after ${way}, on ${pairs[index]}: ${cause.message}`, { cause });
    });
  }
});

describe('what only one method meets', () => {
  const errors = (error, data = undefined) => reply(200, { data, errors: [{ message: 'No', ...error }] });
  const coded = (code, path = undefined) => ({ path, extensions: { code } });
  const hang = () => {};

  test.each([
    ['post', 'a refusal in a 200', [reply(200, { failed: true })], 'refused', 'unprocessable'],
    ['picking', 'a reply without its part', [reply(200, { error: 'No funds' })], 'unknown', 'upstream_error'],
    ['code_picking', 'a result without its part', [], 'done', 'upstream_error'],
    ['hanging', 'no answer', [hang], 'unknown', 'timeout'],
    ['tokenless', "the token endpoint's 429", [reply(429)], 'not done', 'upstream_rate_limited'],
    ['tokenless', 'a wait for a token', [hang], 'not done', 'timeout'],
    ['graphql', 'a request error', [errors({})], 'refused', 'unprocessable'],
    ['graphql', 'bad input', [errors(coded('BAD_USER_INPUT', ['a']), null)], 'refused', 'unprocessable'],
    ['graphql', 'a lapsed session', [errors(coded('UNAUTHENTICATED'))], 'not done', 'unprocessable'],
    ['graphql', 'throttling', [errors(coded('THROTTLED'))], 'not done', 'upstream_rate_limited'],
    ['graphql', 'an internal error', [errors(coded('INTERNAL_SERVER_ERROR'))], 'unknown', 'upstream_error'],
    ['graphql', 'an unexpected error', [errors(coded('unexpected'))], 'unknown', 'upstream_error'],
    [
      'graphql',
      'a breakdown without a code',
      [errors({ message: 'Something went wrong' })],
      'unknown',
      'upstream_error',
    ],
    ['graphql', 'one field of two', [errors({ path: ['b'] }, { a: 1, b: null })], 'unknown', 'upstream_error'],
    ['graphql', 'a null from below', [errors(coded('FORBIDDEN', ['a', 'id']), null)], 'unknown', 'upstream_error'],
    ['soap', "the client's fault", [fault('e:Client.Missing')], 'refused', 'unprocessable'],
    ['soap', "the client's fault in a 401", [fault('e:Client', 401)], 'not done', 'unprocessable'],
    ...['e:Server', 'e:Server.userException', 'SERVER', 'a:InternalServiceFault', ''].map((code) => [
      'soap',
      `the fault "${code}"`,
      [fault(code)],
      'unknown',
      'upstream_error',
    ]),
    ['code_looks', 'a throw after a GET', [], 'refused', 'unprocessable'],
    ['code_looks', 'a throw after a 500', [reply(500)], 'not done', 'unprocessable'],
    ['code_twice', 'a refusal of its second POST', [reply(200), reply(400)], 'unknown', 'upstream_error'],
    ['code_twice', 'a 429 for its second POST', [reply(200), reply(429)], 'unknown', 'upstream_error'],
    ['sdk_throws', 'a throw', [], 'unknown', 'upstream_error'],
    ['sdk_circular', 'a result that is no JSON', [], 'done', 'upstream_error'],
    ['sdk_absent', 'no package', [], 'not done', 'upstream_error'],
    ['sdk_loading', 'a wait for its worker', [], 'not done', 'timeout'],
    ['refusing', 'a ToolError', [], 'refused', 'unprocessable'],
    ['throwing', 'another error', [], 'unknown', 'internal_error'],
    ['misshapen', 'a result that breaks its schema', [], 'done', 'internal_error'],
    ['unloadable', 'a module that throws', [], 'not done', 'internal_error'],
    ['unbound', 'an unset variable', [], 'not done', 'internal_error'],
  ])('%s, after %s', async (name, _, replies, ending, code) => {
    if (replies.length > 0) service.answers(...replies);
    await expectEnding(name, ending, code);
  });

  test('a handler that loads only after its call has timed out is not run', async () => {
    let loading;
    service.answers((response) => {
      loading = response;
    });
    await expectEnding('late', 'not done', 'timeout');
    loading.end();
    expect((await api.call('late')).status).toBe(200);
    expect(service.requests.filter(({ url }) => url === '/effect')).toHaveLength(1);
  });

  test('code that does not await its write has not succeeded', async () => {
    expect((await api.call('code_leaves')).body).toMatchObject({
      code: 'upstream_error',
      message: expect.stringContaining('without awaiting'),
    });
  });
});

test.each([
  [303, 'GET'],
  [307, 'POST'],
  [308, 'POST'],
])('a write that a %i leads to its result succeeds', async (status, method) => {
  service.answers(to(status, '/x/7'), reply(200, { id: 7 }));
  expect((await api.action('post')).body.data).toEqual({ id: 7 });
  expect(service.last).toMatchObject({ method, url: '/x/7' });
});

test('a write may be answered with a page that has a sign-in form in its corner', async () => {
  service.answers(html('<h1>Thank you</h1><input type="password">'));
  expect((await api.action('post')).status).toBe(200);
});
