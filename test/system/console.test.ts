import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { develop, MARKUP, NOTES, peoplePerTest, taking } from '../support/console.js';
import { project, sharedProject, tool } from '../support/project.js';
import {
  button,
  checkLayout,
  doubleClick,
  follow,
  heading,
  link,
  newTab,
  press,
  sharedBrowser,
  signIn,
  tabTo,
  type,
} from './browser.js';

const text = { type: 'string' };
const MARKDOWN = `Gives **all** that it takes. See [the guide](https://example.com/guide), [this](javascript:alert(1)) and [that](/console).

![A chart](https://example.com/chart.png) <b>raw</b>

| unit | means |
| ---- | ----: |
| \`s\` | seconds |`;
const COUNTING = `async ({ name }) => {
  const { appendFileSync } = await import('node:fs');
  appendFileSync('writes.log', name + '\\n');
  if (name.startsWith('slow')) await new Promise((resolve) => setTimeout(resolve, 1500));
  if (name === 'fatal') process.exit(1);
  return { name };
}`;
const COUNT = tool('count', { class: 'write', timeout: '3s', ...taking({ name: text }) }, COUNTING);
const made = sharedProject({
  ...NOTES,
  ...COUNT,
  ...tool(
    'echo',
    { description: MARKDOWN, ...taking({ say: text, pin: { ...text, format: 'password' } }) },
    '(input) => input',
  ),
  ...tool(
    'large',
    {},
    `() => ({ id: 2n ** 64n + 1n, tiny: 1.5e-7, blob: 'x '.repeat(200_000),
      rows: Array.from({ length: 40_000 }, (_, id) => ({ id, isEven: id % 2 === 0, tags: ['a', null] })) })`,
  ),
  ...tool(
    'pay',
    {
      class: 'write',
      scopes: ['WRITE'],
      rate: '10/h',
      summary: 'Pay {amount}',
      confirm: { when: { properties: { amount: { minimum: 100 } } } },
      ...taking({ amount: { type: 'integer' } }, { required: ['amount'] }),
    },
    '() => "Paid"',
  ),
  ...tool('refund', { class: 'send', scopes: ['ADMIN'], propose: { scopes: ['WRITE'] } }, '() => "Refunded"'),
});
const browser = sharedBrowser();
let url;
beforeAll(async () => {
  ({ url } = await made.serve());
});

const person = peoplePerTest(made);

async function open(place = '', role = 'owner') {
  const page = await browser.newPage();
  await page.goto(`${url}/console#/${place}`);
  await signIn(page, await person(role));
  await button(page, 'Sign out').waitFor();
  return page;
}

const soon = (read) => expect.poll(read, { timeout: 20_000 });
const field = (page, name) => page.getByLabel(new RegExp(`^${name}\\b`));
const shown = (page, name) => page.getByRole('region', { name, exact: true }).innerText();
const listed = (page, name) => page.getByRole('list', { name }).locator('code').allInnerTexts();
const state = (page) => page.locator('.outcome .badge').innerText();
const clipboard = (page) => page.evaluate('navigator.clipboard.readText()');

/** How often the tool `count` has run with that name. */
function writes(name, where = made) {
  const names = where.has('writes.log') ? where.read('writes.log').split('\n') : [];
  return names.filter((it) => it === name).length;
}

/** Runs the tool, and gives the arguments that were sent. */
async function run(page, name = 'Run') {
  const [answer] = await Promise.all([
    page.waitForResponse((it) => it.request().method() === 'POST'),
    button(page, name).click(),
  ]);
  await soon(() => state(page)).not.toBe('running');
  return answer.request().postDataJSON();
}

test('tools are searched, and seen as a preset sees them', async () => {
  const page = await open('tools');
  await soon(() => listed(page, 'Hidden')).toEqual(['mail_note', 'refund']);
  await page.getByLabel('View as').selectOption({ label: 'Reading agent' });
  await soon(() => listed(page, 'Visible')).toEqual(['count', 'echo', 'large', 'read_note']);
  expect(await page.getByRole('link', { name: 'save_note' }).innerText()).toContain('This needs the scope WRITE.');
  await checkLayout(page, 'console-tools');

  await page.getByLabel('Toolset').selectOption('office');
  await page.getByLabel('Search tools').pressSequentially('wiping');
  await page.reload();
  await soon(() => listed(page, 'Hidden')).toEqual(['wipe_notes']);
  await button(page, 'Sign out').click();
  await page.getByLabel('Password').waitFor();
});

test('an export is shown in the mode that is chosen', async () => {
  const page = await open('exports');
  await page.getByRole('link', { name: 'mode: code' }).click();
  await page.getByText('run_code', { exact: true }).waitFor();
  expect(await page.getByRole('link', { name: 'Download' }).getAttribute('href')).toContain('mode=code');
});

test('a tool is run by keyboard, and markup shows as text', async () => {
  const page = await open('tools', 'reader');
  await page.getByLabel('Search tools').fill('read_note');
  await soon(async () => (await listed(page, 'Visible'))[0]).toBe('read_note');
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('article').getByText(`Reads one note. ${MARKUP}`).waitFor();
  await tabTo(field(page, 'id'));
  for (const key of ['7', 'Enter']) await page.keyboard.press(key);
  expect(JSON.parse(await shown(page, 'Result'))).toEqual({ id: 7, org: 'default', text: MARKUP });
  expect(await shown(page, 'Text for a model')).toContain('<<<UNTRUSTED_CONTENT>>>\n{"id":7,');
  expect(await page.locator('img').count()).toBe(0);
  await checkLayout(page, 'console-result');
  for (const name of ['Copy as curl', 'Run again', 'Copy result']) await tabTo(button(page, name));
  for (const key of ['Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  expect(await shown(page, 'Result')).toBe('{ 3 keys }');

  await page.goto(`${url}/console#/tools/lift_block`);
  await page.getByText('There is no such tool.').waitFor();
});

test('a double click writes once, on Run and on Run again', async () => {
  const page = await open('tools/count');
  await type(field(page, 'name'), 'double');
  await doubleClick(button(page, 'Run'));
  await soon(() => state(page)).toBe('ok');
  await run(page);
  await page.getByText('This call had already been made').waitFor();
  expect(writes('double')).toBe(1);
  await checkLayout(page, 'console-repeated');

  await doubleClick(button(page, 'Run again'));
  await soon(() => state(page)).toBe('ok');
  expect(writes('double')).toBe(2);

  for (const name of ['other', 'double']) {
    await type(field(page, 'name'), name);
    await run(page);
  }
  expect(writes('double')).toBe(3);
});

test('a write whose answer was lost is made once, after a reload, Back or another call', async () => {
  const page = await open('tools/count');
  await page.route('**/api/tools/count', async (route) => {
    if (route.request().method() !== 'POST') return route.fallback();
    await route.fetch();
    await route.abort();
  });
  await type(field(page, 'name'), 'lost');
  await button(page, 'Run').click();
  await page.getByText('The server did not answer.').waitFor();
  await checkLayout(page, 'console-lost');
  await page.unroute('**/api/tools/count');
  await page.reload();
  for (const name of ['between', 'lost']) {
    await type(field(page, 'name'), name);
    await run(page);
  }
  expect(JSON.parse(await shown(page, 'Result'))).toEqual({ name: 'lost' });

  await type(field(page, 'name'), 'slow');
  await button(page, 'Run').click();
  await soon(() => writes('slow')).toBe(1);
  await page.goto(`${url}/healthz`);
  await page.goBack();
  expect(await state(page)).toBe('unknown');
  await soon(() => run(page).then(() => state(page))).toBe('ok');
  expect([writes('lost'), writes('slow')]).toEqual([1, 1]);
});

test("Run does not repeat a write that dev's process died in", async () => {
  const mine = project({ ...NOTES, ...COUNT });
  const dev = await develop(mine);
  onTestFinished(() => dev.stop('SIGTERM'));
  const page = await browser.newPage();
  await page.goto(`${dev.link}#/tools/count`);
  await type(field(page, 'name'), 'fatal');
  await button(page, 'Run').click();
  await soon(() => state(page)).toBe('unknown');
  mine.write(tool('added'));
  await page.getByRole('link', { name: 'added' }).waitFor();
  await soon(() => run(page).then(() => page.locator('.outcome').innerText())).toContain('may have taken effect');
  expect(writes('fatal', mine)).toBe(1);
});

test('Back, Forward and a reload keep the arguments and the result, in that tab and for that person', async () => {
  const page = await open('tools/echo');
  const kept = async () => [await field(page, 'say').inputValue(), JSON.parse(await shown(page, 'Result'))];
  await type(field(page, 'say'), 'private');
  await run(page);
  await type(field(page, 'say'), 'half typed');
  await page.getByRole('link', { name: 'Exports' }).click();
  for (const step of ['goBack', 'goForward', 'goBack', 'reload']) {
    await page[step]();
    if (step !== 'goForward') expect(await kept()).toEqual(['half typed', { say: 'private' }]);
  }

  const tab = await newTab(page, page.url());
  await type(field(tab, 'say'), 'second');
  expect(await run(tab)).toEqual({ say: 'second' });
  await page.reload();
  expect(await kept()).toEqual(['half typed', { say: 'private' }]);

  await press(tab, 'Sign out');
  expect(await tab.evaluate('sessionStorage.length')).toBe(0);
  await page.reload();
  await signIn(page, await person('reader'));
  expect(await field(page, 'say').inputValue()).toBe('');
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toMatch(/private|half typed/);
});

test('a session that has ended loses nothing, and nothing runs as whoever signed in since', async () => {
  const page = await open('tools/count');
  await type(field(page, 'name'), 'mine');
  const tab = await newTab(page, `${url}/console`);
  await press(tab, 'Sign out');
  await run(page);
  await page.getByText('Your session has ended.').waitFor();

  await signIn(tab, await person('reader'));
  await run(page);
  await page.getByText(`now signed in as ${(await person('reader')).email}`).waitFor();
  expect(writes('mine')).toBe(0);
  await checkLayout(page, 'console-ended');

  await press(tab, 'Sign out');
  await signIn(tab, await person('owner'));
  await page.bringToFront();
  await page.getByText('Your session has ended.').waitFor({ state: 'detached' });
  expect(await run(page)).toEqual({ name: 'mine' });
  expect(writes('mine')).toBe(1);
  await page.getByRole('link', { name: (await person('owner')).email }).click();
  await page.waitForURL(`${url}/account`);
});

test('a result of megabytes is drawn a part at a time, and copied whole and exact', async () => {
  const page = await open('tools/large');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await run(page);
  expect(await shown(page, 'Result')).toMatch(/"id": "18446744073709551617",\s+"tiny": 1\.5e-7,/);
  expect(await page.locator('.tree div').count()).toBeLessThan(2000);
  await checkLayout(page, 'console-large');
  await button(page, 'Show more (39,900 left)').click();
  expect(await shown(page, 'Result')).toContain('"id": 199,');
  await button(page, 'rows').click();
  expect(await shown(page, 'Result')).toMatch(/"rows":\s+\[ 40,000 items \]/);

  await button(page, 'Copy result').click();
  await page.getByText('Copied').waitFor();
  expect(JSON.parse(await clipboard(page)).rows).toHaveLength(40_000);
  await page.reload();
  await page.getByText('too large to keep').waitFor();
});

test('a call that is copied as curl repeats it from a shell, without a secret', async () => {
  const page = await open('tools/echo');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const say = `it's "pin": $(echo no) \`echo no\` \\ é`;
  await type(field(page, 'say'), say);
  await type(field(page, 'pin'), '4711');
  await run(page);
  await button(page, 'Copy as curl').click();
  await page.getByText('Copied').waitFor();
  const env = { PATH: process.env.PATH, TOOLC_API_KEY: await made.key('--scopes', 'READ') };
  const answer = execFileSync('sh', ['-c', await clipboard(page)], { env, stdio: 'pipe', encoding: 'utf8' });
  expect(JSON.parse(answer).data).toEqual({ say, pin: 'REDACTED' });
});

test("a description's Markdown has no HTML, image or unsafe link", async () => {
  const page = await open('tools/echo');
  const description = page.locator('article > .markdown');
  expect(await description.locator('strong').innerText()).toBe('all');
  expect(await description.locator('[href], [src]').evaluateAll((all) => all.map((it) => it.href))).toEqual([
    'https://example.com/guide',
    'https://example.com/chart.png',
  ]);
  expect(await description.innerText()).toMatch(/this and that\..*<b>raw<\/b>/s);
  expect(await page.getByRole('link', { name: /^echo/ }).innerText()).toContain(
    'Gives all that it takes. See the guide,',
  );
  await checkLayout(page, 'console-markdown');
});

test("a tool's page shows its rate, summary and condition, and a proposal's link", async () => {
  const page = await open('tools/pay');
  expect(await page.locator('.facts').innerText()).toMatch(/10 calls every hour.*some arguments.*Pay \{amount\}/s);
  await type(field(page, 'amount'), '500');
  await run(page);
  await checkLayout(page, 'console-confirm');
  expect(await state(page)).toBe('needs approval');

  await page.getByRole('link', { name: /^refund/ }).click();
  await page.locator('.facts').getByRole('link', { name: 'propose_refund' }).click();
  await run(page);
  const { review_url } = JSON.parse(await shown(page, 'Result'));
  expect(await page.getByText('Review the proposal').getAttribute('href')).toBe(review_url);
  await checkLayout(page, 'console-proposal');
});

test('an export shows its tokens, chart and notices', async () => {
  const { tokens, toolsets } = JSON.parse(await made.must('budget', '--format', 'json'));
  const page = await open('exports');
  await soon(async () => (await page.locator('.totals dd').allInnerTexts())[1]).toBe(tokens.toLocaleString('en'));
  await page.getByRole('img', { name: 'A bar chart of tokens for 2 toolsets' }).waitFor();
  await page.getByText('As a table').click();
  expect(await page.getByRole('row', { name: 'notes' }).innerText()).toBe(`notes\t2\t${toolsets[0].tokens}`);

  await page.getByRole('link', { name: 'openai-strict', exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Download openai-strict').click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual(
    JSON.parse(await made.must('export', 'openai-strict')),
  );
  await page.getByText('save_note').click();
  expect(await page.getByRole('list', { name: 'Notices' }).innerText()).toContain('tags');
  expect(JSON.parse(await shown(page, 'save_note as exported')).function.strict).toBe(true);
  await checkLayout(page, 'console-exports');
});

test('the header and Exports work by keyboard alone', async () => {
  const page = await open('tools');
  async function use(target, key = 'Enter') {
    await tabTo(target);
    await page.keyboard.press(key);
  }
  await use(link(page, 'Exports'));
  await use(link(page, 'openai-strict'));
  await use(page.locator('summary', { hasText: 'As a table' }));
  await page.getByRole('row', { name: 'notes' }).waitFor();
  await Promise.all([page.waitForEvent('download'), use(link(page, 'Download openai-strict.json'))]);
  await tabTo(page.getByLabel('Search by name'));
  await page.keyboard.type('save');
  await use(page.getByLabel('With notices'), 'Space');
  await soon(() => listed(page, 'Exported tools')).toEqual(['save_note']);
  await use(page.locator('summary', { hasText: 'save_note' }));
  await page.getByRole('list', { name: 'Notices' }).waitFor();

  await use(page.getByLabel('View as'), 'ArrowDown');
  await soon(() => page.url()).toContain('as=');
  await use(link(page, 'Recent calls'));
  await soon(() => heading(page)).toBe('Recent calls');
  await follow(page.getByTitle('Your account'));
  await follow(link(page, 'Console'));
  await follow(button(page, 'Sign out'));
  expect(await heading(page)).toBe('Sign in');
});

test('under dev the link signs in, a call is confirmed or refused without a password, and a reload is noticed', async () => {
  const mine = project(NOTES);
  const dev = await develop(mine);
  onTestFinished(() => dev.stop('SIGTERM'));
  const page = await browser.newPage();
  await page.goto(dev.link);
  await page.getByRole('link', { name: 'wipe_notes' }).click();
  await run(page);
  const [review] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByText('Review and confirm it').click(),
  ]);
  await review.getByText(', in the console').waitFor();
  await button(review, 'Approve').click();
  await review.getByRole('heading', { name: 'Approved' }).waitFor();
  await review.close();
  await run(page);
  expect(await shown(page, 'Result')).toBe('"Wiped"');
  await run(page, 'Run again');
  const refusal = await newTab(page, await page.getByText('Review and confirm it').getAttribute('href'));
  await press(refusal, 'Refuse');
  await run(page);
  expect(await state(page)).toBe('refused');

  await page.getByRole('link', { name: 'read_note' }).click();
  await field(page, 'id').fill('5');
  mine.write(tool('read_note', taking({ id: { type: 'integer' }, added: text })));
  await field(page, 'added').fill('new');
  expect(await run(page)).toEqual({ id: 5, added: 'new' });
});
