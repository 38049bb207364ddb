import { loadPackageDefinition, Server, ServerCredentials } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { mockOf } from '../../src/contract/mock.js';
import { picker } from '../../src/methods/data-path.js';
import type { Call } from '../../src/runtime/call.js';
import { CallContext } from '../../src/runtime/context.js';
import { Methods } from '../../src/runtime/methods.js';
import { project, sharedProject, tool } from '../support/project.js';
import { custom, hosting, using } from '../tools-api/tenants.js';
import { reply, served, upstream } from './upstream.js';

const UUID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
const PROTO = `syntax = "proto3"; message Note { bool ok = 1; string key = 2; } service Desk { rpc File(Note) returns (Note); }`;
const [service, other] = await Promise.all([upstream(), upstream(reply(200, { access_token: 'hidden-token' }))]);
const made = sharedProject({ 'desk.proto': PROTO });

const desk = new Server();
const { Desk }: ReturnType<typeof JSON.parse> = loadPackageDefinition(loadSync(made.path('desk.proto')));
desk.addService(Desk.service, {
  File: ({ request, metadata }, done) => done(null, { ok: request.ok, key: metadata.get('idempotency-key')[0] }),
});
const port = await new Promise((resolve) =>
  desk.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_, it) => resolve(it)),
);
afterAll(() => desk.forceShutdown());

const settings = (apis, more = {}) => ({ 'toolc.yaml': { version: 1, name: 'sample', apis, ...more } });
const failsWhen = { properties: { ok: { const: false } }, required: ['ok'] };
const habits = { failsWhen, idempotencyHeader: 'Idempotency-Key' };
const get = { method: 'GET', path: '/x' };
const post = { method: 'POST', path: '/x' };
const write = (name, method, api = 'chat') => tool(name, { class: 'write', api, ...method });
const soap = { operation: 'File', namespace: 'urn:desk' };
const envelope = (body) =>
  reply(200, `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>${body}</Body></Envelope>`);
const ids = { type: 'array', items: { type: 'integer' } };

made.write({
  ...settings(
    {
      chat: { baseUrl: service.url, ...habits, shared: true },
      oauth: {
        baseUrl: service.url,
        ...habits,
        auth: { type: 'oauth2', tokenUrl: other.url, clientId: 'me', clientSecret: { env: 'KEY' } },
      },
      plain: { baseUrl: service.url },
      desk: { baseUrl: `http://127.0.0.1:${port}`, ...habits, protoDefinition: PROTO },
      xml: { baseUrl: service.url, failsWhen: { required: ['Refused'] } },
      texts: { baseUrl: service.url, failsWhen: { type: 'string', pattern: '^ERROR' } },
      keys: {
        baseUrl: service.url,
        auth: { type: 'apiKey', in: 'query', name: 'key', key: { env: 'KEY' } },
        query: { app: { env: 'APP' }, v: '2' },
        cookies: { session: { env: 'SESSION' } },
      },
    },
    { egress: { allow: [`127.0.0.1:${other.port}`] } },
  ),
  ...tool('read', { api: 'chat', http: get }),
  ...tool('part', { api: 'chat', http: { ...get, responseHeaders: ['Link'] }, responseMapping: { dataPath: 'a' } }),
  ...tool('text', { api: 'texts', http: get }),
  ...tool('keys', { api: 'keys', http: { ...get, queryParams: { q: 'a' }, cookies: { theme: 'dark' } } }),
  ...tool('rival', { api: 'keys', code: `await fetch('/x?v=3&q=a', { headers: { cookie: 'session=mine' } });` }),
  ...tool('open', { api: 'keys', http: get, input: { type: 'object' } }),
  ...tool('ids', { api: 'plain', http: get, responseMapping: { dataPath: 'data[*].id' } }),
  ...tool('xml_ids', { api: 'xml', soap, responseMapping: { dataPath: 'R.Row[*].id' }, output: ids }),
  ...write('post', { http: post }),
  ...write('post_oauth', { http: post }, 'oauth'),
  ...write('post_too', { http: post }),
  ...write('own_key', { http: { ...post, headers: { 'idempotency-key': 'own' } } }),
  ...write('unkeyed_api', { http: post }, 'plain'),
  ...write('mutate', { graphql: { query: 'mutation { file }' } }),
  ...write('soap', { soap }),
  ...write('code', {
    code: `await fetch('/x'); for (const _ of [1, 2]) await fetch('/x', { method: 'POST' }); await fetch('${other.url}', { method: 'POST' });`,
  }),
  ...write(
    'rpc',
    { input: { properties: { ok: { type: 'boolean' } } }, grpc: { serviceName: 'Desk', methodName: 'File' } },
    'desk',
  ),
});
Object.assign(made.env, { KEY: 'hidden-key', APP: 'hidden app', SESSION: 'hidden+session==' });

let toolc;
let hosted;
beforeAll(async () => {
  [toolc, hosted] = [await served(made), await hosting(made)];
});
const keyed = (key) => ({ 'idempotency-key': key });
const keysSent = () => service.requests.map(({ headers }) => headers['idempotency-key']);

describe('query and cookies', () => {
  test("go with every request, beside the tool's own, and are secrets", async () => {
    service.answers((response, { url, headers }) => reply(200, [url, headers.cookie])(response));
    const { text } = await toolc.call('keys');
    expect(service.last.url).toBe('/x?q=a&app=hidden%20app&v=2&key=hidden-key');
    expect(service.last.headers.cookie).toBe('session=hidden+session==; theme=dark');
    expect(text).not.toContain('hidden');
  });

  test('do not follow a redirect to another origin', async () => {
    service.answers((response, { url }) => reply(302, '', { location: other.url + url })(response));
    await toolc.call('keys');
    expect([other.last.url, other.last.headers.cookie]).toEqual(['/x?q=a', undefined]);
  });

  test('go in place of those that code sends', async () => {
    await toolc.call('rival');
    expect(service.last.url).toBe('/x?q=a&app=hidden%20app&v=2&key=hidden-key');
    expect(service.last.headers.cookie).toBe('session=hidden+session==');
  });

  test('cannot be replaced by an argument', async () => {
    expect((await toolc.call('open', { app: 'mine' })).status).toBe(422);
    expect(service.requests).toEqual([]);
  });
});

describe('failsWhen', () => {
  test.each(['read', 'part', 'post', 'mutate'])('makes a 200 a fenced refusal of %s', async (name) => {
    service.answers(reply(200, { ok: false, a: 1, data: {}, error: 'no_channel' }));
    const { status, message } = await toolc.call(name);
    expect(status).toBe(422);
    expect(message).toMatch(/<<<UNTRUSTED_CONTENT>>>\n.*no_channel/);
  });

  test.each([[{ ok: true }], [{}], [[]], ['"text"'], ['']])('lets %j pass', async (body) => {
    service.answers(reply(200, body));
    expect((await toolc.call('read')).status).toBe(200);
  });

  test('judges text if it names that type', async () => {
    const text = (body) => reply(200, body, { 'content-type': 'text/plain' });
    service.answers(text('ERROR 7'), text('Done'));
    expect([(await toolc.call('text')).status, (await toolc.call('text')).status]).toEqual([422, 200]);
  });

  test('is never what a mock makes up', async () => {
    const output = { type: 'object', properties: { id: { type: 'string' }, error: { type: 'string' } } };
    const mocked = project({
      ...settings({ chat: { baseUrl: service.url, failsWhen: { required: ['error'] } } }),
      ...tool('a', { api: 'chat', http: get, output }),
    });
    await mocked.must('generate');
    const catalog = JSON.parse(mocked.read('generated/catalog.json'));
    expect(Object.keys(mockOf(catalog.tools[0], catalog)({}) as object)).toEqual(['id']);
  });

  test('holds for SOAP and gRPC', async () => {
    service.answers(envelope('<Refused>full</Refused>'));
    expect(await toolc.call('xml_ids')).toMatchObject({ status: 422, message: expect.stringContaining('full') });
    expect((await toolc.call('rpc', { ok: false })).status).toBe(422);
  });

  test('holds for a stored tool on a shared API', async () => {
    const acme = await hosted.join('acme');
    service.answers(reply(200, { ok: false }));
    expect((await acme.execute(await acme.create(using('http', get, { apiId: 'chat' })))).status).toBe(422);
  });
});

describe('idempotencyHeader', () => {
  test.each(['post', 'mutate', 'soap'])('%s sends a key that is not ours', async (name) => {
    await toolc.call(name, {}, keyed(`for-${name}`));
    expect(keysSent()).toEqual([expect.stringMatching(UUID)]);
  });

  test('gRPC sends it as metadata', async () => {
    expect((await toolc.call('rpc', { ok: true }, keyed('for-rpc'))).result.key).toMatch(UUID);
  });

  test("the caller's key decides it, as an argument or as a header", async () => {
    // A call whose token was refused runs again under its key.
    service.answers(reply(401));
    await toolc.call('post_oauth', { idempotency_key: 'again' });
    await toolc.call('post_oauth', {}, keyed('again'));
    expect(keysSent()).toEqual([expect.stringMatching(UUID), keysSent()[0]]);
  });

  test('a read, and an API without the setting, send none', async () => {
    for (const name of ['read', 'unkeyed_api']) await toolc.call(name, {}, keyed(`for-${name}`));
    expect(keysSent()).toEqual([undefined, undefined]);
  });

  test('each call without a key gets a new one', async () => {
    for (const _ of [1, 2]) await toolc.call('post');
    expect(keysSent()).toEqual([expect.stringMatching(UUID), expect.stringMatching(UUID)]);
    expect(new Set(keysSent()).size).toBe(2);
  });

  test('a server that has forgotten the call sends the same key, and for no other tool or caller', async () => {
    const catalog = JSON.parse(await made.must('generate').then(() => made.read('generated/catalog.json')));
    // Each call is made by a runtime of its own, with no store to remember it.
    for (const [name, org, credentialId, key] of [
      ['post', 'a', 'k', '1'],
      ['post', 'a', 'k', '1'],
      ['post_too', 'a', 'k', '1'],
      ['post', 'b', 'k', '1'],
      ['post', 'a', 'l', '1'],
      ['post', 'a', 'k', '2'],
    ]) {
      const { run } = await new Methods(catalog).load(catalog.tools.find((it) => it.name === name));
      await run({}, new CallContext({ caller: { org, credentialId } } as Call, undefined, console, key));
    }
    expect(keysSent().map((key, _, all) => all.indexOf(key))).toEqual([0, 0, 2, 3, 4, 5]);
  });

  test("code's changes get a key each, and only on the API's origin", async () => {
    await toolc.call('code', {}, keyed('for-code'));
    const [ofGet, first, second] = keysSent();
    expect([ofGet, other.last.headers['idempotency-key']]).toEqual([undefined, undefined]);
    expect([first, second]).toEqual([expect.stringMatching(UUID), expect.stringMatching(UUID)]);
    expect(first).not.toBe(second);
  });

  test("a project's tool may send its own, and a tenant's may not", async () => {
    await toolc.call('own_key');
    const acme = await hosted.join('acme');
    const stored = { apiId: 'chat', class: 'write' };
    await acme.result(await acme.create(using('http', { ...post, headers: keyed('own') }, stored)));
    await acme.result(
      await acme.create(
        custom(`await fetch('/x', { method: 'POST', headers: { 'Idempotency-Key': 'own' } }); return 1;`, stored),
      ),
    );
    expect(keysSent()).toEqual(['own', expect.stringMatching(UUID), expect.stringMatching(UUID)]);
  });
});

describe('dataPath', () => {
  test('goes through lists, and an item keeps its place', async () => {
    service.answers(reply(200, { data: [{ id: 1 }, {}, { id: 3 }] }), reply(200, { data: { id: 1 } }));
    expect((await toolc.call('ids')).result).toEqual([1, null, 3]);
    expect((await toolc.call('ids')).status).toBe(502);
  });

  test('finds a list of one in XML, with its type', async () => {
    service.answers(envelope('<R><Row><id>7</id></Row></R>'));
    expect((await toolc.call('xml_ids')).result).toEqual([7]);
  });

  test('leaves the headers beside the part', async () => {
    service.answers(reply(200, { a: 1 }, { link: '<next>' }));
    expect((await toolc.call('part')).result).toMatchObject({ body: 1, headers: expect.any(Object) });
  });

  test('reaches any key in quotes, at any depth of lists', () => {
    const key = fc.string().filter((it) => !it.includes("'"));
    const property = fc.property(key, fc.array(fc.array(fc.integer())), (name, rows) => {
      const reply = { rows: rows.map((row) => row.map((value) => ({ [name]: value }))) };
      expect(picker(`$.rows[*][*]['${name}']`)(reply)).toEqual(rows);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('check refuses settings and paths that cannot work', async () => {
  const api = (more) => ({ baseUrl: service.url, ...more });
  const paths = ['$..id', 'a[0:2]', 'a[-1]', 'a[?(@.b)]', 'a[0', '/a/b', 'a | b'];
  const { stdout } = await project({
    ...settings({
      loose: api({ failsWhen: { properties: { ok: { const: false } } } }),
      absent: api({ failsWhen: { not: { required: ['data'] } } }),
      typo: api({ failsWhen: { requierd: ['error'] } }),
      elsewhere: api({ failsWhen: { $ref: 'errors.yaml#/Error' } }),
      taken: api({ headers: { 'X-Id': 'a' }, idempotencyHeader: 'x-id' }),
      fixed: api({ query: { v: '2' } }),
    }),
    ...Object.assign(
      {},
      ...paths.map((dataPath, index) => tool(`p${index}`, { api: 'absent', http: get, responseMapping: { dataPath } })),
    ),
    ...tool('no_list', {
      api: 'absent',
      http: { ...get, responseMapping: { dataPath: 'a[*]' } },
      output: { type: 'object' },
    }),
    ...tool('no_field', {
      api: 'absent',
      graphql: { query: '{ user { id } }' },
      responseMapping: { dataPath: 'data.user' },
    }),
    ...tool('twice', { api: 'fixed', http: { ...get, queryParams: { v: '3' } } }),
  }).toolc('check');
  expect(stdout.match(/is not a path/g)).toHaveLength(paths.length);
  expect(stdout.match(/would count as a refusal/g)).toHaveLength(1);
  for (const words of [
    '"required"?',
    'errors.yaml',
    'x-id has another use',
    'gives a list',
    'does not select',
    'query parameter v',
  ])
    expect(stdout).toContain(words);
});
