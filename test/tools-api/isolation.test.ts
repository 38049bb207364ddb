import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { sharedProject } from '../support/project.js';
import { bearer, custom, dataOf, expectError, getting, hosting, hostsOf, taking, UNUSED_ID, using } from './tenants.js';

const TOKEN = 'hidden-operator-token';
const IN_FILE = 'hidden_in_a_file';
const echo = (response, { headers }) => reply(200, { seen: headers.authorization ?? null })(response);
const [allowed, shared, unshared, unnamed] = await Promise.all([
  upstream(echo),
  upstream(echo),
  upstream(),
  upstream(),
]);
const auth = { type: 'bearer', token: { env: 'TOKEN' } };
const model = { apiKey: { env: 'TOKEN' }, model: 'small' };
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    egress: { allow: hostsOf(allowed) },
    apis: { open: { baseUrl: `${shared.url}/v1`, auth, shared: true }, closed: { baseUrl: unshared.url, auth } },
    providers: { open: { baseUrl: shared.url, ...model, shared: true }, closed: { baseUrl: unshared.url, ...model } },
    sdk: { packages: ['closed', { name: 'open', shared: true }] },
  },
  'private.json': { type: 'string', description: IN_FILE },
  'node_modules/closed/index.js': 'exports.run = () => 1;',
  'node_modules/open/index.js': 'exports.run = (text = "") => ({ length: text.length, token: process.env.TOKEN });',
});
made.env.TOKEN = TOKEN;
const { join } = await hosting(made);
const [acme, rival] = await Promise.all([join('acme'), join('rival')]);

const asking = (providerId) => using('llm', { providerId, promptTemplate: 'Go' });
const calling = (packageName, args = [], more = {}) =>
  using('sdk', { packageName, call: { methodPath: 'run', args } }, more);
const openapi = (schema) =>
  JSON.stringify({
    openapi: '3.0.3',
    info: { title: 'Pets', version: '1' },
    paths: { '/a': { get: { parameters: [{ name: 'q', in: 'query', schema }], responses: {} } } },
  });

/** The answer to running a definition, or to creating it if that is refused. */
async function attempt(sent, parameters = {}) {
  const answer = await acme.post(sent);
  return answer.status === 201 ? acme.execute(answer.body.data, parameters) : answer;
}

describe('another organization', async () => {
  const api = await acme.connect({ baseUrl: allowed.url, authConfig: bearer('hidden-acme-token') });
  const provider = await acme.provide({ baseUrl: allowed.url, apiKey: 'hidden-acme-key' });
  const tool = await acme.create(getting('/x', { apiId: api.id, class: 'read' }));
  const paths = [`/tools/${tool.id}`, `/apis/${api.id}`, `/llm-providers/${provider.id}`];
  const state = () => Promise.all(paths.map(async (path) => dataOf(await acme.get(path))));
  const before = await state();

  /** What an id brings about must be what an id that nobody has does. */
  async function expectUnknown(id, status, ask) {
    const seen = async (it) => {
      const { status, body } = await ask(it);
      return [status, JSON.stringify({ ...body, duration: 0 }).replaceAll(it, 'ID')];
    };
    expect(await seen(id)).toEqual([status, (await seen(UNUSED_ID))[1]]);
    expect([await state(), allowed.requests]).toEqual([before, []]);
  }

  test.each([
    ...[
      ['tools', tool],
      ['apis', api],
      ['llm-providers', provider],
    ].flatMap(([kind, entry]) => [
      ['GET', `/${kind}/ID`, entry, undefined],
      ['PATCH', `/${kind}/ID`, entry, { name: 'taken' }],
      ['PATCH', `/${kind}/ID`, entry, { colour: 'red' }],
      ['DELETE', `/${kind}/ID`, entry, undefined],
      ['DELETE', `/${kind}/ID?force=true`, entry, undefined],
    ]),
    ['POST', '/apis/ID/import-schema', api, { schemaContent: openapi({}) }],
    ['POST', `${rival.tools}/ID/execute`, tool, { parameters: {} }],
  ])('finds nothing at %s %s', (method, path, { id }, body) =>
    expectUnknown(id, 404, (it) => rival.send(method, path.replace('ID', it), body)),
  );

  test.each([
    ['GET', '', undefined],
    ['POST', '', custom()],
    ['POST', `/${tool.id}/execute`, {}],
  ])('is refused %s under a path that is not its own, whether or not anyone has it', async (method, rest, body) => {
    const ask = (org) => rival.send(method, `/organizations/${org}/tools${rest}`, body);
    const answer = await ask('acme');
    expectError(answer, 403);
    expect((await ask('nobody')).text.replaceAll('nobody', 'acme')).toBe(answer.text);
  });

  test('cannot build on an API or a provider', async () => {
    await expectUnknown(api.id, 400, (apiId) => rival.post(getting('/x', { name: 'mine', apiId })));
    await expectUnknown(provider.id, 400, (id) => rival.post({ ...asking(id), name: 'mine' }));
  });

  test('has empty lists, and cannot call by name', async () => {
    for (const path of [rival.tools, `${rival.tools}?apiId=${api.id}`, '/apis', '/llm-providers'])
      expect(dataOf(await rival.get(path)).total).toBe(0);
    expect([await rival.names(), (await rival.mcp('tools/list')).result.tools]).toEqual([[], []]);
    expect((await rival.get('/openapi.json')).text).not.toContain(tool.name);
    expect([(await rival.call(tool.name)).status, (await rival.action(tool.name)).status]).toEqual([404, 404]);
    expect((await rival.mcp('tools/call', { name: tool.name })).error.code).toBe(-32602);
  });

  test('may use the same name for a tool of its own', async () => {
    await rival.create(custom('return "rival";', { name: tool.name, class: 'read' }));
    expect((await rival.call(tool.name)).body.data.result).toBe('rival');
    expect((await acme.call(tool.name)).body.data.result).toEqual({ seen: 'Bearer [redacted]' });
  });
});

describe('the environment', () => {
  const env = { env: 'TOKEN' };

  test.each([
    [acme.tools, getting(env)],
    [acme.tools, using('http', { method: 'GET', path: allowed.url, headers: { 'x-a': env } })],
    [acme.tools, using('graphql', { endpoint: env, query: '{ a }' })],
    [acme.tools, getting(allowed.url, { authConfig: bearer(env) })],
    ['/apis', { name: 'a', type: 'openapi', baseUrl: env }],
    ['/apis', { name: 'a', type: 'openapi', baseUrl: allowed.url, authConfig: bearer(env) }],
    ['/llm-providers', { name: 'a', baseUrl: allowed.url, model: 'small', apiKey: env }],
    ['/llm-providers', { name: 'a', baseUrl: allowed.url, model: env }],
  ])('cannot be named in %s (%#)', async (path, body) => expectError(await acme.send('POST', path, body), 400));

  test('is not seen by code or by a package', async () => {
    const code = 'return [typeof process, typeof require, credentials];';
    expect(dataOf(await attempt(custom(code))).result).toEqual(['undefined', 'undefined', {}]);
    expect(dataOf(await attempt(calling('open'))).result).toEqual({ length: 0 });
  });
});

describe('a file', () => {
  const places = (name) => [name, `./${name}`, made.path(name), pathToFileURL(made.path(name)).href];

  test.each(places('private.json').map((place, index) => [index, place]))('is not read (%i)', async (_, place) => {
    const api = await acme.connect({ baseUrl: allowed.url });
    expectError(await acme.post(custom('return 1;', taking({ a: { $ref: place } }))), 400, 'parameters');
    expectError(await acme.post(getting(place)), 400, 'httpConfig.path');
    expectError(await acme.importInto(api, { schemaUrl: place }), 400, 'schemaUrl');
    const fetched = await attempt(custom(`return (await fetch(${JSON.stringify(place)})).text();`));
    expect(fetched.body).toMatchObject({ status: 'error', error: expect.not.stringContaining(IN_FILE) });
    const imported = await acme.importInto(api, { schemaContent: openapi({ $ref: place }) });
    expectError(imported, 400, 'is a file, and none can be read here.');
    expect(imported.text).not.toContain('here..');
  });

  test("is not read as a schema's content, or as a package", async () => {
    const api = await acme.connect({ baseUrl: allowed.url });
    made.write({ 'private-api.json': openapi({}) });
    expectError(await acme.importInto(api, { schemaContent: 'private-api.json' }), 400);
    for (const name of ['node:fs', './private.json', 'open/../closed', 'closed'])
      expectError(await acme.post(calling(name)), 400, 'packageName');
  });
});

describe.each([
  ['that nothing names', unnamed],
  ['of an API that is not shared', unshared],
  ['of a shared API, without its apiId,', shared],
])('a loopback server %s is not reached', (_, target) => {
  const endpoint = target.url;
  const protoDefinition = 'syntax = "proto3"; message M {} service S { rpc Get(M) returns (M); }';
  const oauth2 = { type: 'oauth2', config: { tokenUrl: endpoint, clientId: 'me', clientSecret: 'own-secret' } };
  const viaEntry = async (path, fields, toolOn) => {
    const answer = await acme.send('POST', path, { name: custom().name, baseUrl: endpoint, ...fields });
    return answer.status === 201 ? attempt(toolOn(answer.body.data.id)) : answer;
  };
  const importing = async (type, body) => acme.importInto(await acme.connect({ type, baseUrl: allowed.url }), body);

  test.each([
    ['http', () => attempt(getting(endpoint))],
    ['a host name', () => attempt(getting(`http://localhost:${target.port}`))],
    ['code', () => attempt(custom(`await fetch('${endpoint}');`))],
    ['graphql', () => attempt(using('graphql', { endpoint, query: '{ a }' }))],
    ['soap', () => attempt(using('soap', { endpoint, operation: 'Find' }))],
    ['grpc', () => attempt(using('grpc', { endpoint, serviceName: 'S', methodName: 'Get', protoDefinition }))],
    ['a token URL', () => attempt(getting(allowed.url, { authConfig: oauth2 }))],
    ['a connected API', () => viaEntry('/apis', { type: 'openapi' }, (apiId) => getting('/x', { apiId }))],
    ['a provider', () => viaEntry('/llm-providers', { model: 'small' }, asking)],
    ['a schema URL', () => importing('openapi', { schemaUrl: endpoint })],
    ['introspection', () => importing('graphql', { schemaUrl: endpoint })],
    ['a reference', () => importing('openapi', { schemaContent: openapi({ $ref: `${endpoint}/a.json` }) })],
    [
      'a redirect',
      () => {
        allowed.answers(reply(302, '', { location: endpoint }));
        return attempt(getting(allowed.url));
      },
    ],
  ])('by %s', async (_, ask) => {
    expect((await ask()).text).toContain('egress.allow');
    expect(target.requests).toEqual([]);
  });
});

describe("the project's APIs and providers", () => {
  test('that are not shared are as unknown as any', async () => {
    for (const make of [(apiId) => getting('/x', { apiId }), asking]) {
      const [closed, absent] = await Promise.all(
        ['closed', 'absent'].map((id) => acme.post({ ...make(id), name: 'a' })),
      );
      expectError(closed, 400);
      expect(closed.text.replaceAll('closed', 'absent')).toBe(absent.text);
    }
  });

  test('that are shared are called with credentials that the tenant never sees', async () => {
    expect(dataOf(await attempt(getting('/x', { apiId: 'open' }))).result).toEqual({ seen: 'Bearer [redacted]' });
    const code = 'return { credentials, spelt: [...(await (await fetch("/x")).json()).seen].join(" ") };';
    const { result } = dataOf(await attempt(custom(code, { apiId: 'open' })));
    expect(result).toEqual({ credentials: {}, spelt: [...'Bearer [redacted]'].join(' ') });
    shared.answers(reply(200, { choices: [{ message: { content: TOKEN }, finish_reason: 'stop' }] }));
    expect(dataOf(await attempt(asking('open'))).result).toBe('[redacted]');
    expect(shared.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill(`Bearer ${TOKEN}`));
    const handedOver = calling('open', [{ type: 'credential', key: 'token' }], { apiId: 'open' });
    expectError(await acme.post(handedOver), 400, 'apiId');
  });

  test.each(
    ['/../admin', '/%2e%2e/admin', `${shared.url}/admin`, `${shared.url}/v1-admin`].map((it, index) => [index, it]),
  )('that are shared cannot be left for another path (%i)', async (_, path) => {
    await attempt(getting(path, { apiId: 'open' }));
    await attempt(custom(`await fetch('${path}');`, { apiId: 'open' }));
    await attempt(using('graphql', { endpoint: path, query: '{ a }' }, { apiId: 'open' }));
    await attempt(using('soap', { endpoint: path, operation: 'Find' }, { apiId: 'open' }));
    expect(shared.requests.filter(({ url }) => !url.startsWith('/v1/'))).toEqual([]);
  });

  test.each([
    ['their own', shared, '/x'],
    ["another origin's", allowed, allowed.url],
  ])('that are shared cannot be left for another path by %s redirect', async (_, redirecting, url) => {
    const code = custom(`await fetch('${url}');`, { apiId: 'open' });
    redirecting.answers(reply(302, '', { location: `${shared.url}/admin` }), reply(200));
    expect((await attempt(code)).text).toContain('outside the shared API');
    expect(shared.requests.filter(({ url }) => !url.startsWith('/v1/'))).toEqual([]);
    redirecting.answers(reply(302, '', { location: `${shared.url}/v1/y` }), reply(200));
    dataOf(await attempt({ ...code, name: custom().name }));
  });

  test('that are shared do not show code their credentials in an escaped spelling', async () => {
    shared.answers(reply(200, `"${TOKEN.replaceAll('-', '\\u002D')}"`));
    const code = custom('return [...(await (await fetch("/x")).json())].join(" ");', { apiId: 'open' });
    expect(dataOf(await attempt(code)).result).toBe([...'[redacted]'].join(' '));
  });

  test('that are shared give their credentials to no other origin', async () => {
    await attempt(getting(allowed.url, { apiId: 'open' }));
    await attempt(custom(`await fetch('${allowed.url}');`, { apiId: 'open' }));
    expect(allowed.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});
