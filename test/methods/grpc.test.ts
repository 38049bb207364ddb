import { afterAll, beforeAll, expect, test } from 'vitest';
import { PROTOS, SHOP_FILES, startShop } from '../support/grpc.js';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';
import { reply, served, upstream } from './upstream.js';

const OPTIONS = 'syntax = "proto3"; extend google.protobuf.MethodOptions { string route = 5000; }';
const issuer = await upstream(reply(200, { access_token: 'sample-token' }));
const settings = (baseUrl, auth: object = { type: 'bearer', token: { env: 'TOKEN' } }) => ({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    apis: {
      shop: {
        baseUrl,
        auth,
        protoDefinition: { ...PROTOS, 'options.proto': OPTIONS },
      },
    },
  },
});
const rpc = (name, methodName, requestMapping: unknown = '{item}', kind = 'read') =>
  tool(name, {
    class: kind,
    api: 'shop',
    input: { properties: { item: {} } },
    grpc: { serviceName: 'Shop', methodName, requestMapping },
  });
const made = sharedProject({ ...SHOP_FILES, ...rpc('get', 'GetItem'), ...rpc('list', 'ListItems') });

let shop;
let server;
let call;
beforeAll(async () => {
  shop = await startShop(made.dir);
  made.write(settings(shop.url));
  server = await made.serve([], { TOKEN: 's3cret' });
  const api = client(server.url, await made.key('--scopes', '', '--rate', '9999'));
  call = (name, item) => api.call(name, { item });
});
afterAll(() => shop.stop());

test('values come back as they were sent', async () => {
  const item = {
    id: '18446744073709551615',
    photo: 'AP8=',
    size: 'LARGE',
    parts: [{ name: 'leg', count: 0 }],
    notes: { '-9007199254740993': 'far', 12345678: 'near' },
    made_at: '2030-01-31T12:00:00.000000001Z',
    extra: { list: [1, null, { yes: true }] },
    euros: 0.1,
  };
  expect((await call('get', item)).body).toMatchObject({ data: { result: item } });
});

test('a zero that was not sent is filled in, unless the field can be unset', async () => {
  const zeros = { name: '', id: '0', count: 0, photo: '', size: 'SMALL', parts: [], notes: {} };
  expect((await call('get', {})).body.data.result).toEqual(zeros);
  const epoch = { made_at: '1970-01-01T00:00:00Z' };
  expect((await call('get', epoch)).body.data.result).toEqual({ ...zeros, ...epoch });
});

test("the API's credentials go as metadata", async () => {
  expect((await call('get', { name: 'who' })).body.data.result.free).toBe(true);
});

test.each([
  { count: 2 ** 31 },
  { count: 1.5 },
  { id: '-1' },
  { photo: '!' },
  { size: 'HUGE' },
  { colour: 1 },
  { euros: 1, free: true },
  { made_at: '2030-02-30T00:00:00Z' },
])('%j is refused', async (item) => {
  expect(await call('get', item)).toMatchObject({ status: 422, text: expect.stringContaining('cannot be sent') });
});

test.each([
  [5, 422],
  [13, 502],
])('status %i is a %i', async (count, status) => {
  expect(await call('get', { name: 'fail', count })).toMatchObject({
    status,
    text: expect.stringContaining('out of stock'),
  });
});

test('a stream that is cut off or too large fails', async () => {
  expect((await call('list', { name: 'cut', count: 2 })).text).toContain('cut off after 2 messages');
  expect((await call('list', { name: 'huge', count: 3 })).text).toContain('larger than 10 MB');
});

test('an unknown method or field is refused when it is defined', async () => {
  const wrong = project({ ...settings(shop.url), ...rpc('a', 'Buy'), ...rpc('b', 'GetItem', { nme: '{item}' }) });
  const { stdout, stderr } = await wrong.toolc('check');
  expect(stdout + stderr).toContain('GetItem, ListItems or CountItems');
  expect(stdout + stderr).toContain('nme cannot be sent');
});

test('a token that the service refuses is renewed: at once for a read, and when a write is repeated', async () => {
  const auth = { type: 'oauth2', tokenUrl: issuer.url, clientId: 'sample', clientSecret: { env: 'SECRET' } };
  const other = project({
    ...settings(shop.url, auth),
    ...rpc('get', 'GetItem'),
    ...rpc('put', 'GetItem', '{item}', 'write'),
  });
  other.env.SECRET = 'sample-secret';
  const { call } = await served(other);
  const refused = { item: { name: 'fail', count: 16 } };
  const keyed = { ...refused, idempotency_key: 'k' };
  const after = async (name, input = {}) => [(await call(name, input)).status, issuer.requests.length];
  expect([await after('get'), await after('get'), await after('get', refused)]).toEqual([
    [200, 1],
    [200, 1],
    [422, 3],
  ]);
  expect([await after('put', keyed), await after('put', keyed)]).toEqual([
    [422, 4],
    [422, 5],
  ]);
});

test('an open channel does not block shutdown', async () => {
  await server.stop('SIGTERM');
  expect(server.child.exitCode).toBe(0);
});
