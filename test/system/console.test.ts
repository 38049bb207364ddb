import { readFileSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { addUser, develop, MARKUP, NOTES, taking } from '../support/console.js';
import { project, sharedProject, tool } from '../support/project.js';
import { checkLayout, sharedBrowser } from './browser.js';

const text = { type: 'string' };
const node = {
  type: 'object',
  properties: { name: text, children: { type: 'array', items: { $ref: '#/$defs/node' } } },
};
const ODD = {
  title: { type: 'string', description: 'What to call it.' },
  limit: { type: 'integer', default: 20 },
  ratio: { type: 'number' },
  pinned: { type: 'boolean', default: true },
  kind: { const: 'note' },
  size: { enum: [1, 2, null] },
  'a.b': { type: ['string', 'null'] },
  either: { oneOf: [text, { type: 'array', items: text }] },
  anything: true,
  labels: { type: 'object', additionalProperties: text },
  inherited: { type: 'object', properties: { constructor: text } },
  pair: { type: 'array', prefixItems: [text, text] },
  tags: { type: 'array', items: text, minItems: 1 },
  owner: { type: 'object', properties: { name: text, admin: { type: 'boolean' } }, required: ['name', 'admin'] },
  tree: { $ref: '#/$defs/node' },
};
const made = sharedProject({
  ...NOTES,
  ...tool('odd', taking(ODD, { $defs: { node } }), '(input) => input'),
  ...tool('hang', { class: 'write' }, '() => new Promise(() => {})'),
  ...tool('open', { input: { type: 'object', additionalProperties: text } }, '(input) => input'),
});
const browser = sharedBrowser();
let url;
beforeAll(async () => {
  ({ url } = await made.serve());
});

let people = 0;
async function open(place = '', role = 'owner') {
  const { email, password } = await addUser(made, `person${++people}@example.com`, role);
  const page = await browser.newPage();
  await page.goto(`${url}/console#/${place}`);
  await page.getByLabel('Email address').fill(email);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
  await button(page, 'Sign out').waitFor();
  return page;
}

const soon = (read) => expect.poll(read, { timeout: 20_000 });
const button = (page, name) => page.getByRole('button', { name, exact: true });
const field = (page, name) => page.getByLabel(new RegExp(`^${name} `));
const shown = (page, name) => page.getByRole('region', { name, exact: true }).innerText();
const listed = (page, name) => page.getByRole('list', { name }).locator('code').allInnerTexts();

/** Runs the tool, and gives the arguments that were sent. */
async function run(page) {
  const [answer] = await Promise.all([
    page.waitForResponse((it) => it.request().method() === 'POST'),
    button(page, 'Run').click(),
  ]);
  return answer.request().postDataJSON();
}

test('tools are searched, and seen as a preset sees them', async () => {
  const page = await open('tools');
  await soon(() => listed(page, 'Hidden')).toEqual(['mail_note']);
  await page.getByLabel('View as').selectOption({ label: 'Reading agent' });
  await soon(() => listed(page, 'Visible')).toEqual(['hang', 'odd', 'open', 'read_note']);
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
  await page.getByText(`Reads one note. ${MARKUP}`).waitFor();
  for (const key of ['Tab', 'Tab', 'Tab', '0', 'Enter']) await page.keyboard.press(key);
  expect(await page.getByRole('alert').innerText()).toMatch(/^422 unprocessable Invalid arguments: id/);

  await button(page, 'Fill in example').click();
  expect(await run(page)).toEqual({ id: 7 });
  expect(JSON.parse(await shown(page, 'Result'))).toEqual({ id: 7, org: 'default', text: MARKUP });
  expect(await shown(page, 'Text for a model')).toContain('<<<UNTRUSTED_CONTENT>>>\n{"id":7,');
  expect(await page.locator('img').count()).toBe(0);
  await checkLayout(page, 'console-result');

  await page.goto(`${url}/console#/tools/lift_block`);
  await page.getByText('There is no such tool.').waitFor();
});

test('the form sends only what was entered, whatever the schema', async () => {
  const page = await open('tools/odd');
  expect(await run(page)).toEqual({});
  await field(page, 'title').fill('First');
  await field(page, 'ratio').pressSequentially('1.05');
  await field(page, 'pinned').selectOption({ label: 'false' });
  await field(page, 'size').selectOption({ label: '2' });
  await field(page, 'a.b').fill('dotted');
  await field(page, 'name').first().fill('Taken back');
  await field(page, 'name').first().fill('');
  for (const name of ['tags', 'tags', 'children']) await button(page, `Add to ${name}`).click();
  await field(page, 'tags 1').fill('red');
  await field(page, 'children 1').fill('{"name":');
  await button(page, 'Run').click();
  expect(await page.getByRole('alert').innerText()).toContain('tree.children[0] is not JSON');
  await field(page, 'children 1').fill('{"name":"leaf"}');
  const entered = {
    title: 'First',
    ratio: 1.05,
    pinned: false,
    size: 2,
    'a.b': 'dotted',
    tags: ['red'],
    tree: { children: [{ name: 'leaf' }] },
  };
  expect(await run(page)).toEqual(entered);
  await checkLayout(page, 'console-form');

  await button(page, 'JSON').click();
  const json = page.getByLabel('Arguments as JSON');
  expect(JSON.parse(await json.inputValue())).toEqual(entered);
  await json.fill('{ "a.b": null }');
  await button(page, 'Form').click();
  expect(await page.getByRole('alert').innerText()).toBe('The form cannot hold a.b as written.');
  expect(await run(page)).toEqual({ 'a.b': null });
  await json.fill('{ "limit": 3, "either": ["x"] }');
  await button(page, 'Form').click();
  await field(page, 'title').fill('Second');
  expect(await run(page)).toEqual({ title: 'Second', limit: 3, either: ['x'] });

  await page.getByRole('link', { name: 'open' }).click();
  await json.fill('{ "any": "name" }');
  expect(await run(page)).toEqual({ any: 'name' });
});

test('a write whose answer was lost is not made twice, and shows among the recent calls', async () => {
  const page = await open('tools/save_note');
  await button(page, 'Run').waitFor();
  await page.route('**/api/tools/save_note', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Run').click();
  await page.getByText('The server did not answer.').waitFor();
  for (const saves of [1, 2]) {
    await run(page);
    expect(JSON.parse(await shown(page, 'Result'))).toEqual({ saves });
  }
  await page.getByRole('link', { name: 'Recent calls' }).click();
  await soon(() => page.getByRole('row', { name: 'save_note' }).locator('.badge').allInnerTexts()).toEqual([
    'ok',
    'replayed',
    'ok',
  ]);
  await checkLayout(page, 'console-calls');
});

test('a write that has not ended shows as neither done nor failed', async () => {
  const page = await open('tools/hang');
  await button(page, 'Run').click();
  await page.getByRole('link', { name: 'Recent calls' }).click();
  await soon(() => page.getByRole('row', { name: 'hang' }).innerText()).toMatch(/running or lost.*—$/s);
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

test('under dev the link signs in, a call is confirmed without a password, and a reload is noticed', async () => {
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
  await review.getByText('You, in the console').waitFor();
  await button(review, 'Approve').click();
  await review.getByRole('heading', { name: 'Approved' }).waitFor();
  await review.close();
  await run(page);
  expect(await shown(page, 'Result')).toBe('"Wiped"');

  await page.getByRole('link', { name: 'read_note' }).click();
  await field(page, 'id').fill('5');
  mine.write(tool('read_note', taking({ id: { type: 'integer' }, added: text })));
  await field(page, 'added').fill('new');
  expect(await run(page)).toEqual({ id: 5, added: 'new' });
});
