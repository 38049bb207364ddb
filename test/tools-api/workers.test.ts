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
