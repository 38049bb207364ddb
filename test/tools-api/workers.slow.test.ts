import { expect, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { sharedProject, tool } from '../support/project.js';
import { custom, hosting, hostsOf } from './tenants.js';

const service = await upstream();
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', egress: { allow: hostsOf(service) } },
  ...tool('own', { code: 'return "ran";' }),
});
const { join } = await hosting(made);

test("the project's code runs while tenants hold all of their workers", async () => {
  const tenants = await Promise.all([join('first'), join('second')]);
  const held = [];
  service.answers((response) => held.push(response));
  const calls = tenants.map(async (it) => {
    const waiting = await it.create(custom(`await fetch('${service.url}');`, { configuration: { timeout: 300_000 } }));
    return Promise.all([1, 2, 3, 4].map(() => it.result(waiting)));
  });
  await expect.poll(() => held.length, { timeout: 60_000 }).toBe(8);
  expect((await tenants[0].call('own')).body.data?.result).toBe('ran');
  for (const response of held) reply(200, {})(response);
  await Promise.all(calls);
}, 120_000);

test("changes that wait for their turn are bounded by size, and hold up no other organization's", async () => {
  const [busy, other] = await Promise.all([join('busy'), join('other')]);
  const api = await busy.connect({ baseUrl: service.url });
  const held = [];
  service.answers((response) => held.push(response));
  const importing = busy.importInto(api, { schemaUrl: service.url });
  await expect.poll(() => held.length, { timeout: 60_000 }).toBe(1);
  const large = () => busy.post(custom('x'.repeat(4_000_000)));
  const waiting = Array.from({ length: 5 }, large);
  expect(await Promise.race(waiting)).toMatchObject({ status: 429, body: { error: 'RATE_LIMITED' } });
  await other.create(custom());
  reply(404)(held[0]);
  await importing;
  expect((await Promise.all(waiting)).map(({ status }) => status).sort()).toEqual([400, 400, 400, 400, 429]);
  expect((await large()).status).toBe(400);
}, 120_000);

test("a further tenant's code runs while two others fill the workers", async () => {
  const [third, ...busy] = await Promise.all(['third', 'fourth', 'fifth'].map((org) => join(org)));
  const held = [];
  service.answers((response) => held.push(response));
  const calls = busy.map(async (it) => {
    const waiting = await it.create(custom(`await fetch('${service.url}');`, { configuration: { timeout: 300_000 } }));
    return Promise.all([1, 2, 3, 4, 5, 6].map(() => it.result(waiting)));
  });
  await expect.poll(() => held.length, { timeout: 60_000 }).toBe(8);
  expect(await third.result(await third.create(custom('return 3;')))).toBe(3);
  service.answers(reply(200, {}));
  held.forEach(reply(200, {}));
  await Promise.all(calls);
}, 120_000);

test('a schema that is slow to compile is refused behind a reference too', async () => {
  const tenant = await join('costly');
  // Each part's keys are merged with those of all before it.
  const allOf = Array.from({ length: 6000 }, (_, i) => ({ properties: { [i.toString(36)]: {} } }));
  const $defs = { Wide: { allOf, unevaluatedProperties: false } };
  const output = { type: 'object', properties: { a: { $ref: '#/$defs/Wide' } }, $defs };
  const { status, text } = await tenant.post(custom('return {};', { output }));
  expect([status, text]).toEqual([400, expect.stringContaining('output: The schema takes too long to prepare')]);
}, 120_000);
