import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { auditOf } from '../server/operations/shop.js';
import { sharedProject } from '../support/project.js';
import { bearer, custom, dataOf, getting, hosting, hostsOf, using } from './tenants.js';

const echo =
  (status) =>
  (response, { url, headers }) =>
    reply(status, { url, headers })(response);
const [service, other, issuer] = await Promise.all([
  upstream(echo(200)),
  upstream(),
  upstream(reply(200, { access_token: 'hidden-access' })),
]);
const settings = { audit: { arguments: true }, egress: { allow: hostsOf(service, other, issuer) } };
const made = sharedProject({ 'toolc.yaml': { version: 1, name: 'sample', ...settings } });
const { server, join } = await hosting(made);
const acme = await join('acme');

const BASIC = Buffer.from('me:hidden-password').toString('base64');
const expectNoSecret = (text) => expect(text).not.toMatch(new RegExp(`hidden-|${BASIC}`));

describe.each([
  ['bearer', { token: 'hidden-token' }, { headers: { authorization: 'Bearer hidden-token' } }],
  ['basic', { username: 'me', password: 'hidden-password' }, { headers: { authorization: `Basic ${BASIC}` } }],
  ['apiKey', { name: 'X-Key', key: 'hidden-key' }, { headers: { 'x-key': 'hidden-key' } }],
  ['apiKey', { name: 'key', key: 'hidden-key', in: 'query' }, { url: '/x?key=hidden-key' }],
  [
    'oauth2',
    { tokenUrl: issuer.url, clientId: 'me', clientSecret: 'hidden-secret' },
    { headers: { authorization: 'Bearer hidden-access' } },
  ],
])('%s credentials (%#)', (type, config, request) => {
  const authConfig = { type, config };

  async function expectOnlySent(tool) {
    service.answers(echo(200), echo(401));
    const answers = [await acme.execute(tool), await acme.execute(tool)];
    expect(answers.map(({ status }) => status)).toEqual([200, 422]);
    expect(service.requests[0]).toMatchObject(request);
    answers.push(
      await acme.patch(tool, { description: 'New.' }),
      await acme.get(`${acme.tools}?limit=100`),
      await acme.get('/apis'),
    );
    for (const { text } of answers) expectNoSecret(text);
  }

  test('of an API are sent, and are in no answer', async () => {
    const api = await acme.connect({ baseUrl: service.url, authConfig });
    expect(api.authConfig).toEqual({ type });
    await expectOnlySent(await acme.create(getting('/x', { apiId: api.id })));
  });

  test('of a tool are sent, and are in no answer', async () => {
    const tool = await acme.create(getting(`${service.url}/x`, { authConfig }));
    expect(tool.authConfig).toEqual({ type });
    await expectOnlySent(tool);
  });
});

describe.each([
  {
    owner: 'a tool',
    async make() {
      const tool = await acme.create(getting(service.url, { authConfig: bearer('hidden-first') }));
      return { tool, path: `/tools/${tool.id}` };
    },
    at: (path) => ({ httpConfig: { path } }),
    holding: (token) => ({ authConfig: token && bearer(token) }),
  },
  {
    owner: 'an API',
    async make() {
      const { id } = await acme.connect({ baseUrl: service.url, authConfig: bearer('hidden-first') });
      return { tool: await acme.create(getting('/x', { apiId: id })), path: `/apis/${id}` };
    },
    at: (baseUrl) => ({ baseUrl }),
    holding: (token) => ({ authConfig: token && bearer(token) }),
  },
  {
    owner: 'a provider',
    async make() {
      const { id } = await acme.provide({ baseUrl: service.url, apiKey: 'hidden-first' });
      return {
        tool: await acme.create(using('llm', { providerId: id, promptTemplate: 'Go' })),
        path: `/llm-providers/${id}`,
      };
    },
    at: (baseUrl) => ({ baseUrl }),
    holding: (apiKey) => ({ apiKey }),
  },
])('the secret of $owner', ({ make, at, holding }) => {
  test.each([
    ['is kept when the path changes', () => at(`${service.url}/v2`), service, 'Bearer hidden-first'],
    ['is kept when what was read is sent back', (read) => read, service, 'Bearer hidden-first'],
    ['is replaced', () => holding('hidden-second'), service, 'Bearer hidden-second'],
    ['is removed by null', () => holding(null), service, undefined],
    ['is cleared when the origin changes', () => at(other.url), other, undefined],
    [
      'is cleared when what was read is sent back with another origin',
      (read) => ({ ...read, ...at(other.url) }),
      other,
      undefined,
    ],
    [
      'may come with a new origin',
      () => ({ ...at(other.url), ...holding('hidden-second') }),
      other,
      'Bearer hidden-second',
    ],
  ])('%s', async (_, change, target, sent) => {
    const { tool, path } = await make();
    await acme.execute(tool);
    const changed = dataOf(await acme.send('PATCH', path, change(dataOf(await acme.get(path)))));
    expectNoSecret(JSON.stringify(changed));
    expect(Boolean(changed.hasApiKey ?? changed.authConfig)).toBe(sent !== undefined);
    await acme.execute(tool);
    expect(service.requests.length + other.requests.length).toBe(2);
    expect(target.last.headers.authorization).toBe(sent);
  });
});

test("an API's secret goes to no other origin", async () => {
  const api = await acme.connect({ baseUrl: service.url, authConfig: bearer('hidden-token') });
  service.answers(reply(302, '', { location: other.url }));
  await acme.result(await acme.create(getting('/x', { apiId: api.id })));
  await acme.result(await acme.create(custom(`await fetch('${other.url}');`, { apiId: api.id })));
  await acme.importInto(api, { schemaUrl: other.url });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
});

test('a secret that is refused is not repeated', async () => {
  const api = { name: 'refused', type: 'openapi', baseUrl: service.url };
  for (const [path, body] of [
    ['/apis', { ...api, authConfig: 'hidden-token' }],
    ['/apis', { ...api, authConfig: bearer(['hidden-token']) }],
    ['/apis', { ...api, authConfig: bearer('hidden-token\nx: y') }],
    ['/apis', { ...api, authConfig: { type: 'bearer', config: { tokn: 'hidden-token' } } }],
    ['/apis', { ...api, baseUrl: service.url.replace('//', '//me:hidden-password@') }],
    ['/apis', '{"authConfig": hidden-token}'],
    ['/llm-providers', { name: 'refused', baseUrl: service.url, apiKey: 'hidden-key\n' }],
    ['/apis', { ...api, authConfig: { type: 'apiKey', config: { name: 'X-Key', key: 'hidden-\u2026' } } }],
    ['/llm-providers', { name: 'refused', baseUrl: service.url, model: 'small', apiKey: ['hidden-key'] }],
  ]) {
    const { status, text } = await acme.send('POST', path, body);
    expect(status, JSON.stringify(body)).toBe(400);
    expectNoSecret(text);
  }
});

test('changes are audited, and no secret is in the audit, the log or the state folder', async () => {
  const created = await acme.post(getting(service.url, { authConfig: bearer('hidden-token') }));
  const tool = created.body.data;
  const keyed = await acme.execute(tool, {}, { 'idempotency-key': 'kept' });
  const answers = [
    created,
    keyed,
    await acme.patch(tool, { authConfig: bearer('hidden-new') }),
    await acme.remove(tool),
  ];
  await server.stop('SIGTERM');

  const records = await auditOf(made, '--limit', '1000');
  for (const { headers } of answers) {
    const own = records.filter((record) => record.request_id === headers.get('x-request-id'));
    expect(own).toMatchObject([
      {
        org: 'acme',
        route: headers === keyed.headers ? 'actions' : 'tools-api',
        tool: expect.stringContaining(tool.name),
      },
    ]);
  }
  const files = globSync('.toolc/**', { cwd: made.dir, absolute: true, dot: true });
  const state = files.map((file) => readFileSync(file, 'latin1')).join();
  expect(state).toContain(service.url);
  for (const text of [JSON.stringify(records), server.log(), state]) expectNoSecret(text);
});
