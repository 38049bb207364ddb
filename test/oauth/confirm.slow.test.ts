import { beforeAll, beforeEach, expect, test } from 'vitest';
import { callOverMcp, office } from './office.js';

const MINUTE = 60_000;
const site = office();
let api;
beforeAll(async () => {
  api = site.as(await site.project.key('--scopes', 'WRITE', '--org', 'acme'));
});
// Each test enters passwords, which are limited by the minute.
beforeEach(() => site.wait(MINUTE));

const erase = async (text, caller = api, headers = {}) => (await caller.call('erase', { text }, headers)).body;
const decide = async ({ confirm_url }, decision = 'allow', who = site.admin) =>
  who.submit(await who.visit(confirm_url), { decision });

test('a call runs once after approval, for its credential and with its arguments', async () => {
  const token = site.as(await site.app.connect(site.admin, { scope: 'WRITE' }));
  const asked = await erase('<b>a\u202e', token);
  expect(asked).toMatchObject({ code: 'reauth_required', message: expect.stringContaining(asked.confirm_url) });
  expect((await site.admin.open(asked.confirm_url)).text).toContain('name="password"');
  expect((await site.admin.visit(asked.confirm_url)).text).toContain('&lt;b&gt;a\\u202e');
  expect((await erase('<b>a\u202e', token)).code).toBe('reauth_required');

  await decide(asked);
  expect((await erase('other', token)).code).toBe('reauth_required');
  expect((await erase('<b>a\u202e')).code).toBe('reauth_required');
  expect((await erase('<b>a\u202e', token)).data.result.text).toBe('<b>a\u202e');
  expect((await erase('<b>a\u202e', token)).code).toBe('reauth_required');
  expect((await site.admin.open(asked.confirm_url)).text).toContain('Approved and used');
});

test('a retry of a confirmed call needs no new approval', async () => {
  const key = { 'idempotency-key': 'k' };
  await decide(await erase('keyed', api, key));
  const { data } = await erase('keyed', api, key);
  expect(data.result.text).toBe('keyed');
  expect(await erase('keyed', api, key)).toEqual({ data });
  expect((await erase('changed', api, key)).code).toBe('idempotency_key_reused');
  expect((await erase('keyed', api, { 'idempotency-key': 'k2' })).code).toBe('reauth_required');
});

test('MCP gives the address in its text', async () => {
  const call = async () => (await callOverMcp(api, 'erase', { text: 'mcp' })).body.result.content[0].text;
  const [, confirm_url] = /^reauth_required.* (http\S+)/.exec(await call());
  await decide({ confirm_url });
  expect(await call()).toContain('"text":"mcp"');
});

test.each([
  ['outsider', 'admin', 'other'],
  ['reader', 'viewer', 'acme'],
])('%s (%s in %s) can neither see nor approve it', async (name, role, org) => {
  const who = await site.hire(name, role, org);
  const page = await who.visit((await erase('private words')).confirm_url);
  expect([page.status, (await who.submit(page, { decision: 'allow' })).status]).toEqual([403, 403]);
  expect(page.text).not.toContain('private words');
  expect((await erase('private words')).code).toBe('reauth_required');
});

test('neither a refusal nor a post from another site approves it', async () => {
  const asked = await erase('refused');
  const page = await site.admin.visit(asked.confirm_url);
  expect((await site.admin.submit(page, { decision: 'allow' }, { origin: 'https://other.example' })).status).toBe(403);
  await decide(asked, 'deny');
  expect((await site.admin.visit(asked.confirm_url)).text).toContain('<h1>Refused');
  expect((await site.admin.submit(page, { decision: 'allow' })).status).toBe(409);
  expect((await erase('refused')).code).toBe('confirmation_refused');
});

test('an approval lasts ten minutes', async () => {
  for (const text of ['soon', 'late']) await decide(await erase(text));
  site.wait(9 * MINUTE);
  expect((await erase('soon')).data.result.text).toBe('soon');
  site.wait(MINUTE);
  expect((await erase('late')).code).toBe('reauth_required');
});

test('a reason outlasts the fifteen minutes for which a password holds, and a decision does not', async () => {
  const page = await site.admin.visit((await erase('slow')).confirm_url);
  site.wait(16 * MINUTE);
  const asked = await site.admin.submit(page, { decision: 'deny', reason: 'Not today' });
  expect(asked.text).toMatch(/name="reason" value="Not today".*name="password"/s);
  const { email, password } = site.admin;
  expect((await site.admin.submit(asked, { email, password, reason: 'Not today' })).text).toContain('Not today</');
  expect((await erase('slow')).code).toBe('reauth_required');
});

test('the list shows all that waits, page by page, and only to its organization', async () => {
  const [who, key] = await Promise.all([
    site.hire('lister', 'admin', 'lists'),
    site.project.key('--scopes', 'WRITE', '--org', 'lists'),
  ]);
  const asked = await Promise.all(Array.from({ length: 27 }, (_, index) => erase(`n${index}`, site.as(key))));
  const linksOn = ({ text }) => text.match(/http[^"]+\/v1\/confirm\/[\w-]+/g);
  const first = await who.visit(`${site.url}/account/approvals`);
  const second = await who.open(`${first.url}?${/cursor=[^"]+/.exec(first.text)[0]}`);
  expect([...linksOn(first), ...linksOn(second)].sort()).toEqual(asked.map((it) => it.confirm_url).sort());
});
