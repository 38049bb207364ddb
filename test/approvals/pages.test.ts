// The approval's page over HTTP: what it shows in each state, edits, and who is let in.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { eventually, office, SETTINGS } from '../oauth/office.js';
import { develop } from '../support/console.js';
import { Browser, person } from '../support/oauth.js';
import { tool } from '../support/project.js';

const MINUTE = 60_000;
const text = { type: 'string' };
const SHIP = {
  class: 'send',
  scopes: ['SEND_CAMPAIGNS'],
  summary: 'Ship {item}',
  input: {
    type: 'object',
    required: ['item'],
    properties: {
      ...{ item: text, note: { type: ['string', 'null'] }, count: { type: 'integer', default: 5 } },
      ...{ tags: { type: 'array', items: text }, boxes: { type: 'array', items: { type: 'integer' } } },
      to: { type: 'object', properties: { city: text, zip: text } },
      extra: { type: 'object', additionalProperties: true },
      ...{ team: text, depot: text },
    },
  },
  bind: { team: 'caller.org', depot: { env: 'DEPOT' } },
  propose: { scopes: ['WRITE'], returns: ['ran'] },
};

/** It waits for as long as the file `hold` names its item. */
const HANDLER = `async (input) => {
  const { readFileSync } = await import('node:fs');
  while (readFileSync('hold', 'utf8') === input.item) await new Promise((resolve) => setTimeout(resolve, 20));
  if (input.item === 'declined') throw new ToolError('<i>Declined</i>');
  if (input.item === 'crash') throw new Error('Crashed');
  const { team, depot, ...ran } = structuredClone(input);
  input.tags?.pop();
  if (team !== 'acme' || depot !== process.env.DEPOT) throw new Error('Not bound');
  return { ran };
}`;

const SETUP = `
const authenticatePerson = ({ headers: { 'x-org': org, 'x-role': role } }) => org && { org, role, subject: 'pat' };
export default process.env.OWN_LOGIN ? { authenticatePerson } : {};
`;

const ENV = { DEPOT: 'unlisted-depot' };
const settings = { ...SETTINGS, console: true, audit: { arguments: true } };
const site = office(async (project) => {
  project.write({ 'toolc.yaml': settings, ...tool('ship', SHIP, HANDLER), 'tools/_setup.ts': SETUP, hold: '' });
  return ENV;
});
let api;
beforeAll(async () => {
  api = site.as(await site.project.key('--scopes', 'WRITE', '--org', 'acme'));
});
// Passwords are limited by the minute.
beforeEach(() => site.wait(MINUTE));

const propose = async (args, caller = api) => (await caller.call('propose_ship', args)).body.data.result;
const state = async ({ proposal_id }) => (await api.call('get_proposal', { proposal_id })).body.data.result;
const heading = (page) => /<h1>(.*?)</.exec(page.text)[1];
const field = (...path) => `field:${encodeURIComponent(JSON.stringify(path))}`;
const approve = (page, fields = {}, who = site.admin) => who.submit(page, { decision: 'allow', ...fields });
const review = ({ review_url }) => site.admin.visit(review_url);

async function edit(made) {
  await review(made);
  return site.admin.open(`${made.review_url}?edit`);
}

test('the page names who asks: a key without a name, or a person and their application', async () => {
  expect((await review(await propose({ item: 'a' }))).text).toMatch(/Asked by<\/dt><dd>the API key <code>\w+/);
  const token = site.as(await site.app.connect(site.admin, { scope: 'WRITE' }));
  expect((await review(await propose({ item: 'a' }, token))).text).toContain(
    'admin@example.com</bdi> (you), through <bdi class="value">Helper<',
  );
});

test('a list shows the first arguments, as text, of a call that has no summary', async () => {
  await Promise.all([api.call('erase', { text: '<b>one' }), propose({ item: 'listed' })]);
  const { text } = await site.admin.visit(`${site.url}/account/approvals`);
  expect(text).toContain('erase <bdi class="value">text: &lt;b&gt;one</bdi></a>');
  expect(text).toContain('Ship <bdi class="value">listed</bdi></a>');
});

test('bound arguments are marked and cannot be edited, and one from the environment is on no page or record', async () => {
  const made = await propose({ item: 'bound' });
  const page = await edit(made);
  expect(page.text).toMatch(/team<\/code> <span class="badge">Set by the server.*?acme.*?server&#39;s DEPOT/s);
  const done = await approve(page, { [field('team')]: 'other', [field('depot')]: 'other' });
  expect(await state(made)).toMatchObject({ status: 'done', edited: false });
  const audit = await site.project.must('audit', '--format', 'json');
  expect(audit).toMatch(/"approval".*bound/s);
  expect(page.text + done.text + audit).not.toContain(ENV.DEPOT);
});

test('nested values, lists and JSON are edited, and an empty text differs from none', async () => {
  const made = await propose({ item: 'a', note: null, count: 1, tags: ['x'], boxes: [1], to: { city: 'A', zip: '1' } });
  const page = await edit(made);
  expect(page.text).toContain('If it is left out, it is 5.');
  expect(page.text).toContain(`name="${field('note')}:empty"`);
  for (const boxes of ['[1,', '["1"]', '[12345678901234567890]'])
    expect((await approve(page, { [field('boxes')]: boxes })).status).toBe(422);
  const done = await approve(page, {
    ...{ [field('note')]: '', [`${field('note')}:empty`]: 'on', [field('count')]: '' },
    ...{ [field('tags')]: 'y\r\nz', [field('boxes')]: '[2, 3]' },
    ...{ [field('to', 'city')]: 'B', [field('to', 'zip')]: '' },
  });
  const ran = { item: 'a', note: '', count: 5, tags: ['y', 'z'], boxes: [2, 3], to: { city: 'B' } };
  expect([done.status, (await state(made)).result]).toEqual([200, { ran }]);
});

test('a tab is told if other values than its own were approved, and a repeat is not', async () => {
  const made = await propose({ item: 'a', note: 'kept' });
  const [plain, page] = [await review(made), await edit(made)];
  const mine = { [field('item')]: 'b' };
  expect([(await approve(page, mine)).status, (await approve(page, mine)).status]).toEqual([200, 200]);
  expect((await approve(plain)).status).toBe(409);
  for (const other of [{ [field('note')]: '' }, { [field('count')]: 'x' }])
    expect((await approve(page, { ...mine, ...other })).status).toBe(409);

  const raced = await propose({ item: 'a' });
  const [tab, items] = [await edit(raced), ['b', 'c', 'd', 'e']];
  const answers = await Promise.all(items.map((item) => approve(tab, { [field('item')]: item })));
  expect(items.filter((_, index) => answers[index].status !== 409)).toEqual([(await state(raced)).result.ran.item]);
});

test.each([
  ['a long key', { ['k'.repeat(50_000)]: Object.fromEntries(Array.from({ length: 100 }, (_, index) => [index, 0])) }],
  ['many keys', Object.fromEntries(Array.from({ length: 10_000 }, (_, index) => [index, 0]))],
])('the editor of an object with %s is not much larger than the object', async (_, extra) => {
  const page = await edit(await propose({ item: 'a', extra }));
  expect(page.text).toContain('Approve with edits');
  expect(page.text.length).toBeLessThan(5 * JSON.stringify(extra).length);
});

test('a call that runs, fails or throws has a page that says so', async () => {
  site.project.write({ hold: 'slow' });
  const made = await propose({ item: 'slow' });
  const page = await review(made);
  const first = approve(page);
  await eventually(async () => (await state(made)).status).toBe('running');
  const second = await approve(page);
  expect([heading(second), second.headers.get('refresh')]).toEqual(['Running', `1; url=${made.review_url}`]);
  site.project.write({ hold: '' });
  expect(heading(await first)).toBe('Done');

  const failed = await approve(await review(await propose({ item: 'declined' })));
  expect([heading(failed), failed.text]).toEqual(['Failed', expect.stringContaining('&lt;i&gt;Declined')]);
  expect(heading(await approve(await review(await propose({ item: 'crash' }))))).toBe('Outcome unknown');
});

test('a new password ends an approval, and lets in nobody whose old one was still being checked', async () => {
  const who = await site.hire('changer', 'admin');
  const erase = async () => (await api.call('erase', { text: 'a' })).body;
  expect(heading(await approve(await who.visit((await erase()).confirm_url), {}, who))).toBe('Approved');
  const form = await who.visit(`${site.url}/account/password`);
  const others = Array.from({ length: 8 }, () => person(site.url, who));
  const chosen = 'a new and longer password';
  const change = { current_password: who.password, new_password: chosen, repeated_password: chosen };
  await Promise.all([who.submit(form, change), ...others.map((it) => it.visit(`${site.url}/account`))]);
  for (const other of others) expect(heading(await other.open(`${site.url}/account`))).toBe('Sign in');
  expect((await erase()).code).toBe('reauth_required');
});

test("an application's own login decides who may approve", async () => {
  const server = await site.project.serve([], { ...ENV, OWN_LOGIN: 'yes' });
  const made = await propose({ item: 'private words' });
  const url = made.review_url.replace(site.url, server.url);
  const browser = new Browser(server.url);
  const as = (org, role) => Object.assign(browser.headers, { 'x-org': org, 'x-role': role });
  as('acme', 'admin');
  const page = await browser.open(url);
  for (const [org, role, status] of [
    ['', '', 401],
    ['acme', 'viewer', 403],
    ['other', 'admin', 403],
  ]) {
    as(org, role);
    const refused = await approve(page, {}, browser);
    expect([refused.status, refused.text.includes('private words')]).toEqual([status, false]);
  }
  expect((await state(made)).status).toBe('pending');
  as('acme', 'admin');
  expect(heading(await approve(page, {}, browser))).toBe('Done');
  await server.stop();
});

test('a proposal expires on a page that is open', async () => {
  const made = await propose({ item: 'late' });
  site.wait(7 * 24 * 60 * MINUTE - MINUTE);
  const page = await review(made);
  site.wait(2 * MINUTE);
  const late = await approve(page);
  expect([late.status, heading(late), (await state(made)).status]).toEqual([409, 'Expired', 'expired']);
});

test("under dev with an outside issuer, the developer has an account, and can sign in for another organization's call", async () => {
  const made = await propose({ item: 'old' });
  const oauth = { issuer: site.url, audience: `${site.url}/v1/mcp` };
  site.project.write({ 'toolc.yaml': { ...settings, oauth }, ...tool('ship', { ...SHIP, summary: 'Lose {item}' }) });
  const server = await develop(site.project);
  const developer = person(server.url, site.admin);
  await developer.open(server.link);
  const account = await developer.open(`${server.url}/account`);
  expect(account.text).toMatch(/developer.*Nothing is waiting.*identity provider/s);
  expect(account.text).not.toContain('Change password');
  const page = await developer.visit(made.review_url.replace(site.url, server.url));
  expect([heading(page), page.text.includes('Lose')]).toEqual(['Out of date', false]);
});
