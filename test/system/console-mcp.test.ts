import { beforeAll, expect, test } from 'vitest';
import { develop, MARKUP, peoplePerTest } from '../support/console.js';
import { OFFERING } from '../support/console-mcp.js';
import { project, sharedProject, tool } from '../support/project.js';
import { button, checkLayout, doubleClick, heading, link, newTab, sharedBrowser, signIn, type } from './browser.js';

const made = sharedProject({
  ...OFFERING,
  ...tool('purge', { class: 'write', scopes: ['WRITE'], confirm: true, task: true }, '() => "Purged"'),
});
const browser = sharedBrowser();
const person = peoplePerTest(made);
let url;
beforeAll(async () => {
  ({ url } = await made.serve());
});

async function open(place, role = 'owner') {
  const page = await browser.newPage();
  await page.goto(`${url}/console#/${place}`);
  await signIn(page, await person(role));
  await button(page, 'Sign out').waitFor();
  return page;
}

const soon = (read) => expect.poll(read, { timeout: 20_000 });
const field = (within, name) => within.getByLabel(new RegExp(`^${name}\\b`));
const shown = (page, name) => page.getByRole('region', { name, exact: true }).innerText();
const listed = (page, name) => page.getByRole('list', { name }).locator('code').allInnerTexts();
const state = (page) => page.locator('.outcome .title .badge').innerText();
const question = (page) => page.getByRole('form', { name: /^Question/ });
const suggested = (box) => box.evaluate((it) => [...it.list.options].map(({ value }) => value));

test('a person is listed the resources and prompts that their role covers, or that another viewer has', async () => {
  const reader = await open('resources/read_ledger', 'reader');
  await soon(() => listed(reader, 'Resources')).toEqual(['notes://by-name/{name}']);
  await reader.getByText('There is no such resource in this view.').waitFor();
  await link(reader, 'Prompts').click();
  await soon(() => listed(reader, 'Prompts')).toEqual(['review']);

  const owner = await open('resources');
  await soon(() => listed(owner, 'Resources')).toHaveLength(3);
  await type(owner.getByLabel('Search resources'), 'LEDGER notes');
  await soon(() => listed(owner, 'Resources')).toEqual(['notes://ledger']);
  await owner.getByLabel('View as').selectOption('role:reader');
  await owner.getByText('No resource is listed.').waitFor();
});

test('a resource is completed and read, and a value that would leave its URI is refused', async () => {
  const page = await open('resources/read_note', 'reader');
  const name = field(page, 'name');
  await type(name, 'gar');
  await soon(() => suggested(name)).toEqual(['garden', 'garage']);
  await type(name, 'garden');
  await name.press('Enter');
  expect(await shown(page, 'notes://by-name/garden')).toContain('onerror');
  await checkLayout(page, 'console-resource');

  for (const [value, refusal] of [
    ['../ledger', 'The URI cannot hold that name.'],
    ['none', 'Resource not found'],
    ['x'.repeat(21), '20 characters'],
  ]) {
    await name.fill(value);
    await button(page, 'Read').click();
    await soon(() => page.getByRole('alert').first().innerText()).toContain(refusal);
  }
  expect(await name.getAttribute('aria-invalid')).toBe('true');
});

test('a prompt is filled in, with its resource and its image, and what was typed outlasts a reload', async () => {
  const page = await open('prompts/review', 'reader');
  await button(page, 'Fill in').click();
  await page.getByText('The argument note is required.').waitFor();
  await field(page, 'tone').focus();
  await soon(() => suggested(field(page, 'tone'))).toEqual(['kind', 'blunt']);
  await type(field(page, 'note'), '{{tone}} <b>');
  await page.reload();
  await button(page, 'Fill in').click();
  expect(await shown(page, 'Text')).toBe('Review {{tone}} <b>, and be kind.');
  expect(await page.locator('.message .badge').allInnerTexts()).toEqual(['user', 'user', 'assistant']);
  await soon(() => page.getByRole('img').evaluate((it) => it.naturalWidth)).toBe(1);
  await checkLayout(page, 'console-prompt');
});

test("a result's link leads to its resource, with the values filled in", async () => {
  const page = await open('tools/latest_note', 'reader');
  await button(page, 'Run').click();
  await soon(() => page.getByRole('img').evaluate((it) => it.naturalWidth)).toBe(1);
  await checkLayout(page, 'console-link');
  await link(page, 'notes://by-name/a%20caf%C3%A9').click();
  await soon(() => heading(page)).toBe('A note');
  expect(await field(page, 'name').inputValue()).toBe('a café');
  await button(page, 'Read').click();
  expect(await shown(page, 'notes://by-name/a%20caf%C3%A9')).toContain('a café');
});

test('questions are forms, which outlast a reload and a wrong answer, and the write happens once', async () => {
  const page = await open('tools/move_note');
  await type(field(page, 'folder'), 'old');
  await button(page, 'Run').click();
  await soon(() => state(page)).toBe('needs an answer');
  await page.reload();
  expect(await page.locator('.question').innerText()).toBe(`Where to? ${MARKUP}`);
  await type(field(question(page), 'folder'), 'x');
  await checkLayout(page, 'console-question');
  await doubleClick(button(page, 'Answer'));
  await page.getByRole('heading', { name: 'Question 2 of 2' }).waitFor();
  await button(page, 'Decline').click();
  expect(await page.getByRole('alert').innerText()).toMatch(/is not valid: .*folder/);
  expect(await field(question(page), 'folder').inputValue()).toBe('x');
  expect(made.has('writes.log')).toBe(false);

  await type(field(question(page), 'folder'), 'archive');
  await button(page, 'Answer').click();
  await button(page, 'Decline').click();
  await soon(() => state(page)).toBe('ok');
  expect(await shown(page, 'Text for a model')).toContain(
    '{"where":{"action":"accept","content":{"folder":"archive","notify":true}},"why":{"action":"decline"}}',
  );
  await button(page, 'Run').click();
  await page.getByText('This call had already been made').waitFor();
  expect(made.read('writes.log')).toBe('old\n');
});

test('a resource may ask too', async () => {
  const page = await open('resources/read_folder');
  await button(page, 'Read').click();
  await type(field(question(page), 'folder'), 'x');
  await button(page, 'Answer').click();
  expect(await page.getByRole('alert').innerText()).toContain('is not valid');
  await type(field(question(page), 'folder'), 'drafts');
  await button(page, 'Answer').click();
  expect(await shown(page, 'notes://folder')).toContain('"folder":"drafts"');
});

test('a task shows its progress, is found again after a reload, asks, and ends', async () => {
  const page = await open('tools/rebuild');
  await page.getByText('for up to 2 hours').waitFor();
  await type(field(page, 'go'), 'first');
  await button(page, 'Run').click();
  await page.getByText('1 of 4').waitFor();
  await checkLayout(page, 'console-task');
  await page.reload();
  await soon(() => state(page)).toBe('working');
  made.write({ first: '' });
  await type(field(question(page), 'folder'), 'x');
  await button(page, 'Answer').click();
  expect(await page.getByRole('alert').innerText()).toContain('is not valid');
  await type(field(question(page), 'folder'), 'index');
  await button(page, 'Answer').click();
  await soon(() => state(page)).toBe('ok');
  expect(await shown(page, 'Result')).toContain('index');
});

test('a task can be cancelled', async () => {
  const page = await open('tools/rebuild');
  await type(field(page, 'go'), 'never');
  await button(page, 'Run').click();
  await button(page, 'Cancel the task').click();
  await soon(() => state(page)).toBe('cancelled');
  expect(await button(page, 'Run').getAttribute('aria-disabled')).toBe('false');
});

test("under toolc dev, a prompt follows a reload, and a task that throws shows its handler's stack", async () => {
  const own = project({
    ...OFFERING,
    ...tool(
      'crash',
      { task: true },
      '() => new Promise((_, fail) => setTimeout(() => fail(new Error("Broke late")), 300))',
    ),
  });
  const page = await browser.newPage();
  await page.goto((await develop(own)).link);
  await link(page, 'Prompts').click();
  await soon(() => listed(page, 'Prompts')).toEqual(['audit', 'review']);
  own.write({ 'prompts/new.yaml': { name: 'new', description: 'New.', scopes: [], messages: [{ text: 'Hello.' }] } });
  await soon(() => listed(page, 'Prompts')).toEqual(['audit', 'new', 'review']);

  await link(page, 'Tools').click();
  await page.getByRole('link', { name: /^crash/ }).click();
  await button(page, 'Run').click();
  await soon(() => state(page)).toBe('failed');
  await soon(() => page.locator('.outcome').innerText()).toContain('Broke late');
});

test('a task that needs confirming starts once it is approved', async () => {
  const page = await open('tools/purge');
  await button(page, 'Run').click();
  await soon(() => state(page)).toBe('needs approval');
  const review = await newTab(page, await link(page, 'Review and confirm it').getAttribute('href'));
  await signIn(review, await person('owner'));
  await button(review, 'Approve').click();
  await review.getByRole('heading', { name: 'Approved' }).waitFor();
  await page.bringToFront();
  await button(page, 'Run').click();
  await soon(() => state(page)).toBe('ok');
  expect(await shown(page, 'Result')).toContain('Purged');
});
