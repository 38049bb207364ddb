import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import createWebhook from '../../tools/developer/create_webhook.js';
import listWebhooks from '../../tools/developer/list_webhooks.js';
import loadSkill from '../../tools/workspace/load_skill.js';
import saveSkill from '../../tools/workspace/save_skill.js';
import { dataOf, EVERY_SCOPE, example, tenant } from './example.js';
import { webServer } from './servers.js';

// No key can run an operator tool over HTTP, so its handler is called as the function that it is.
const made = example();
vi.stubEnv('TOOLC_STATE_DIR', made.path('direct'));
afterAll(() => vi.unstubAllEnvs());

const inOrg = (org) => ({ caller: { org, limits: {} } });
const exampleOf = (name) => catalog.tools.find((tool) => tool.name === name).examples[0];

test('create_webhook stores an address once, for that organization alone', () => {
  const { input, output } = exampleOf('create_webhook');
  for (const _ of [1, 2]) expect(createWebhook(input, inOrg('ours'))).toEqual(output);
  expect(listWebhooks({}, inOrg('ours')).webhooks).toEqual([...listWebhooks({}, inOrg('theirs')).webhooks, input]);
});

test('save_skill writes what load_skill gives, for that organization alone', () => {
  const { input, output } = exampleOf('save_skill');
  expect(saveSkill(input, inOrg('ours'))).toEqual(output);
  expect(loadSkill(input, inOrg('ours'))).toEqual(output);
  expect(() => loadSkill(input, inOrg('theirs'))).toThrow('No skill');
});

test('fetch_url gives a page, and reaches no private address, even through a redirect', async () => {
  const inside = await webServer(() => [200, 'Private']);
  const allowed = await webServer(({ url }) =>
    url === '/away' ? [302, '', { location: inside.url }] : [200, 'a'.repeat(20_001), { 'content-type': 'text/plain' }],
  );
  for (const web of [inside, allowed]) onTestFinished(web.close);
  // It has no handler, so this copy is given a class that a key can run. The allowed server stands for a public one.
  const path = 'tools/research/fetch_url.yaml';
  made.write({
    [path]: made.read(path).replace('class: operator', 'class: read'),
    'toolc.yaml': `${made.read('toolc.yaml')}egress: { allow: ["${new URL(allowed.url).host}"] }\n`,
  });
  const api = await tenant(made, await made.serve(), EVERY_SCOPE);

  const page = { status: 200, content_type: 'text/plain', text: 'a'.repeat(20_000), truncated: true };
  expect(await dataOf(api, 'fetch_url', { url: allowed.url })).toEqual(page);
  for (const url of [inside.url, inside.url.replace('127.0.0.1', 'localhost'), `${allowed.url}/away`])
    expect((await api.action('fetch_url', { url })).status).toBe(502);
  expect(inside.requests).toEqual([]);
});
