import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedProject, tool } from '../support/project.js';
import { served, taking } from './upstream.js';

const protoDefinition = `syntax = "proto3";
  import "google/protobuf/any.proto";
  message Order { string name = 1; map<string, string> notes = 2; google.protobuf.Any detail = 3; }
  service Shop { rpc Buy(Order) returns (Order); }`;
const succeed = (_, done) => done(null, Buffer.alloc(0));
let answer = succeed;
const shop = new Server();
const same = (bytes) => bytes;
shop.register('/Shop/Buy', (call, done) => answer(call, done), same, same, 'unary');
const port = await new Promise<number>((resolve) =>
  shop.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_, it) => resolve(it)),
);

/** Stands between toolc and the service, and can forget its connections without closing them. */
const links = [];
let isForwarding = true;
const gateway = createServer((near) => {
  const far = connect(port, '127.0.0.1');
  for (const socket of [near, far]) links.push(socket.on('error', () => {}));
  if (isForwarding) near.pipe(far).pipe(near);
});
await once(gateway.listen(0, '127.0.0.1'), 'listening');
afterAll(() => {
  shop.forceShutdown();
  gateway.close();
  for (const socket of links) socket.destroy();
});

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    apis: { shop: { baseUrl: `http://127.0.0.1:${gateway.address().port}`, protoDefinition } },
  },
  ...tool('buy', { class: 'write', api: 'shop', grpc: { serviceName: 'Shop', methodName: 'Buy' } }),
  ...tool('send', { api: 'shop', input: taking(['detail']), grpc: { serviceName: 'Shop', methodName: 'Buy' } }),
  ...tool('quick', { class: 'write', api: 'shop', timeout: '2s', grpc: { serviceName: 'Shop', methodName: 'Buy' } }),
});
let api;
beforeAll(async () => {
  ({ api } = await served(made));
});

test("the service is told the call's deadline", async () => {
  let left;
  answer = (call, done) => {
    left = call.getDeadline() - Date.now();
    succeed(call, done);
  };
  expect((await api.call('buy')).status).toBe(200);
  expect(left).toBeLessThanOrEqual(30_000);
});

const field = (number, bytes) => Buffer.from([(number << 3) | 2, bytes.length, ...bytes]);
const RETRY_INFO = field(3, [
  ...field(1, Buffer.from('type.googleapis.com/google.rpc.RetryInfo')),
  ...field(2, field(1, [8, 30])),
]);

test.each([
  ['RESOURCE_EXHAUSTED', 'Quota', { 'grpc-status-details-bin': RETRY_INFO }, [429, '30', 200]],
  ['RESOURCE_EXHAUSTED', 'Quota', { 'grpc-retry-pushback-ms': '30000' }, [429, '30', 200]],
  ['RESOURCE_EXHAUSTED', 'Quota', { 'grpc-status-details-bin': Buffer.from([255]) }, [429, '1', 200]],
  ['RESOURCE_EXHAUSTED', 'trying to send message larger than max (9 vs. 4)', {}, [502, null, 409]],
  ['RESOURCE_EXHAUSTED', 'Bandwidth exhausted or memory limit exceeded', {}, [502, null, 409]],
  ['UNAVAILABLE', 'Draining', { 'grpc-retry-pushback-ms': '30000' }, [502, '30', 200]],
  ['UNAVAILABLE', 'No connection established', {}, [502, null, 409]],
  ['INTERNAL', 'Disk', {}, [502, null, 409]],
  ['ABORTED', 'Conflict', {}, [422, null, 200]],
  ['NOT_FOUND', 'No such item', {}, [422, null, 422]],
])('%s (%s) decides the status, the wait and the retry: %#', async (name, details, trailers, expected) => {
  const headers = { 'idempotency-key': crypto.randomUUID() };
  const metadata = new Metadata();
  for (const [key, value] of Object.entries(trailers)) metadata.set(key, value);
  answer = (_, done) => done({ code: status[name], details, metadata });
  const first = await api.call('buy', {}, headers);
  answer = succeed;
  expect([first.status, first.headers.get('retry-after'), (await api.call('buy', {}, headers)).status]).toEqual(
    expected,
  );
});

test.each([
  ['a string that is not UTF-8', field(1, [0xc3, 0x28])],
  ["a map's key that is not UTF-8", field(2, field(1, [0xff]))],
  ['a string that is cut short', field(1, [97, 98]).subarray(0, -1)],
])('a reply with %s is a 502', async (_, bytes) => {
  answer = (_, done) => done(null, bytes);
  expect((await api.call('buy')).body.message).toMatch(/not a valid Order. It may still have happened/);
});

test('an Any keeps its type and its bytes, in both directions', async () => {
  answer = ({ request }, done) => done(null, request);
  const detail = { type_url: 'type.googleapis.com/Unknown', value: '/wD+' };
  expect((await api.action('send', { detail })).body.data.detail).toEqual(detail);
});

test('a connection that was dropped in silence is replaced, and a call that never had one keeps its key', async () => {
  answer = succeed;
  expect((await api.call('buy')).status).toBe(200);
  for (const socket of links) socket.unpipe();
  isForwarding = false;
  expect((await api.call('quick')).body).toMatchObject({
    code: 'timeout',
    message: expect.stringContaining('may still have'),
  });
  const headers = { 'idempotency-key': 'connecting' };
  expect((await api.call('quick', {}, headers)).body.message).toContain('Nothing was done');
  isForwarding = true;
  expect((await api.call('quick', {}, headers)).status).toBe(200);
});
