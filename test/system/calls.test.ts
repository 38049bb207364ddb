import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { query, ScratchPostgres } from '../../scripts/postgres.js';
import { addRecords } from '../../scripts/records.js';
import { develop, MARKUP } from '../support/console.js';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';
import { CALLED, recentCallsSuite } from '../support/recent-calls.js';
import { button, checkLayout, sharedBrowser, tabTo, type } from './browser.js';

const soon = (read) => expect.poll(read, { timeout: 20_000 });

describe('on PostgreSQL', () => {
  let postgres, url;
  afterAll(() => postgres?.remove());
  const made = recentCallsSuite(async () => {
    postgres = await ScratchPostgres.create();
    url = await postgres.createDatabase();
    return { TOOLC_DATABASE_URL: url };
  });

  test('the next start makes an index whose build was cut off', async () => {
    const usable = async () =>
      (await query(url, "select from pg_index where indrelid = 'toolc.audit'::regclass and indisvalid")).length;
    await soon(usable).toBe(6);
    await query(url, "update pg_index set indisvalid = false where indexrelid = 'toolc.audit_by_tool'::regclass");
    await fetch(`${(await made.serve()).url}/readyz`);
    await soon(usable).toBe(6);
  });
});

describe('under dev', () => {
  const BROKEN = `name: crash\ndescription: '${MARKUP}'\nclass: reed # <b>bold</b>\nscopes: []\n`;
  const made = sharedProject({
    ...CALLED,
    'tools/crash.yaml': BROKEN,
    'tools/_setup.ts': "export default { basePath: '/agents' };",
  });
  const browser = sharedBrowser();
  let dev, key, cookies;
  beforeAll(async () => {
    dev = await develop(made);
  });
  afterAll(() => dev?.stop('SIGTERM'));
  const mend = () => made.write({ 'tools/crash.yaml': CALLED['tools/crash.yaml'] });
  async function open(place) {
    const page = await browser.newPage();
    await page.context().addCookies(cookies);
    await page.goto(`${dev.url}/agents/console#/${place}`);
    return page;
  }

  test('a project that starts broken shows why at its link, which opens once it is mended', async () => {
    const page = await browser.newPage();
    await page.goto(`${dev.url}/console?code=guessed`);
    expect(await page.content()).not.toContain('reed');
    await page.goto(dev.link);
    await page.getByText('3 | class: reed # <b>bold</b>').waitFor();
    await page.route('**/*', () => {}, { times: 1 });
    await checkLayout(page, 'dev-waiting');
    await page.unrouteAll();
    await page.reload();
    mend();
    await page.getByRole('link', { name: 'Recent calls' }).waitFor();
    cookies = await page.context().cookies();
    key = await made.key('--scopes', 'READ', '--name', 'support bot');
  });

  test('an error shows with its source line, also after a reload, until it is mended', async () => {
    const page = await open('tools');
    const banner = page.getByRole('region', { name: 'Errors in the project' });
    made.write({ 'tools/crash.yaml': BROKEN });
    await banner.getByText('3 | class: reed # <b>bold</b>').waitFor();
    await page.reload();
    await banner.getByText('tools/crash.yaml:3:').waitFor();
    await checkLayout(page, 'console-diagnostic');
    mend();
    made.write({ 'tools/other.ts': 'export default () => {' });
    await banner.getByText('tools/other.ts:1:22').waitFor();
    made.write({ 'tools/other.ts': '' });
    await banner.waitFor({ state: 'detached' });
  });

  test("a handler's stack is shown to the developer, and not to a model", async () => {
    expect((await client(`${dev.url}/agents`, key).call('crash')).text).not.toMatch(/on fire|crash\.ts/);
    const page = await open('tools/crash');
    const stack = () => page.getByRole('region', { name: 'Stack' }).innerText();
    await button(page, 'Run').click();
    expect(await stack()).toMatch(/the disk is on fire\n.*tools\/crash\.ts:2/);
    await page.getByRole('link', { name: 'Recent calls' }).click();
    await page.locator('summary', { hasText: 'support bot' }).click();
    expect(await stack()).toContain('the disk is on fire');
  });

  test('calls are filtered, paged and opened by keyboard, and the address keeps the choice', async () => {
    const old = { org: 'default', subject: 'developer', route: 'console', outcome: 'ok', duration_ms: 3, count: 1 };
    const approved = { asked_by: 'bot-7', approved_by: 'developer' };
    const record = (_, i) => ({
      ...old,
      ...approved,
      tool: 'wipe_notes',
      at: Date.now() - 7_200_000 - i,
      request_id: `r${i}`,
    });
    await addRecords(made, 'audit', Array.from({ length: 60 }, record));
    await client(`${dev.url}/agents`, 'wrong').call('read_note');
    for (const name of ['read_note', 'mail_note', 'decline']) await client(`${dev.url}/agents`, key).call(name);
    const page = await open('calls');
    const rows = page.getByRole('list', { name: 'Calls' }).locator('summary');
    await soon(() => rows.count()).toBe(50);
    expect((await rows.allInnerTexts()).join()).toMatch(
      /Not authenticated\s+Unknown caller.*bot-7, approved by developer/s,
    );
    await tabTo(rows.filter({ hasText: 'mail_note' }));
    await page.keyboard.press('Enter');
    await page.getByText('A send tool runs only on /v1/actions').waitFor();
    await checkLayout(page, 'console-calls');

    await type(page.getByLabel('Tool', { exact: true }), 'wipe_notes');
    await page.waitForURL(/tool=wipe_notes$/);
    await soon(() => rows.first().innerText()).toContain('wipe_notes');
    await tabTo(page.getByRole('link', { name: 'Older' }));
    await page.keyboard.press('Enter');
    await soon(() => rows.count()).toBe(10);
    await page.reload();
    await page.getByText('10 calls, and none older.').waitFor();
    await page.goBack();
    await soon(() => rows.count()).toBe(50);
    await page.getByLabel('Time', { exact: true }).selectOption('The last hour');
    await page.getByText('No calls match these filters.').waitFor();
    await checkLayout(page, 'console-calls-none');

    await page.getByRole('link', { name: 'Clear filters' }).click();
    await page.getByLabel('Who').selectOption('support bot');
    await page.getByLabel('Outcome').selectOption('Rejected');
    await soon(() => rows.locator('code').allInnerTexts()).toEqual(['decline', 'read_note']);
    await rows.first().click();
    await page.getByText('Card 4242 was declined.').waitFor();
    await page.getByLabel('Before').fill('2020-01-01T10:00');
    await page.getByText('No calls match these filters.').waitFor();
  });
});
