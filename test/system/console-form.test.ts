import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { addUser, develop, MARKUP, NOTES, taking } from '../support/console.js';
import { project, sharedProject, tool } from '../support/project.js';
import { button, checkLayout, doubleClick, sharedBrowser, signIn, tabTo, type } from './browser.js';

const text = { type: 'string' };
const object = (properties, required = []) => ({ type: 'object', properties, required });
const list = (items) => ({ type: 'array', items });
const card = object({ kind: { const: 'card' }, last4: { ...text, pattern: '^\\d{4}$' } }, ['kind', 'last4']);
const bank = object({ kind: { const: 'bank' }, iban: text }, ['kind', 'iban']);
const ODD = {
  title: { ...text, maxLength: 80, description: `What to **call** it. ${MARKUP}` },
  limit: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
  since: { ...text, format: 'date-time' },
  pinned: { type: 'boolean', default: true },
  size: { enum: [1, '1', null, { wide: true }] },
  'a.b': { type: ['string', 'null'] },
  pay: { oneOf: [card, bank] },
  labels: { type: 'object', additionalProperties: { type: 'integer', minimum: 0 } },
  pair: { type: 'array', prefixItems: [text, { type: 'number' }], items: false },
  tags: list({ ...text, minLength: 2 }),
  tree: { $ref: '#/$defs/node' },
};
const node = object({ name: { ...text, minLength: 2 }, children: list({ $ref: '#/$defs/node' }) });
const NOTE = {
  body: text,
  amount: { type: 'number' },
  id: { type: ['integer', 'string'], pattern: '^-?\\d{1,20}$' },
  urgent: { type: 'boolean' },
};
const FORMS = [object({ email: { ...text, format: 'email' } }, ['email']), object({ phone: text }, ['phone'])];
const made = sharedProject({
  ...NOTES,
  ...tool('odd', taking(ODD, { $defs: { node } }), '(input) => input'),
  ...tool('note', { class: 'write', ...taking(NOTE) }, '(input) => input'),
  ...tool('reach', { input: { type: 'object', oneOf: FORMS } }, '(input) => input'),
});
const browser = sharedBrowser();
let url;
beforeAll(async () => {
  ({ url } = await made.serve());
});

let cookies;
async function open(name) {
  const page = await browser.newPage();
  if (cookies) await page.context().addCookies(cookies);
  await page.goto(`${url}/console#/tools/${name}`);
  if (!cookies) await signIn(page, await addUser(made, 'owner@example.com', 'owner'));
  await button(page, 'Run').waitFor();
  cookies = await page.context().cookies();
  return page;
}

const field = (page, name) => page.getByLabel(new RegExp(`^${name} [a-z]*(, required)?$|^${name} ?$`));
const labelled = (page, name) => page.getByLabel(name, { exact: true });
const isPost = (request) => request.method() === 'POST';

function postsOf(page) {
  const posts = [];
  page.on('request', (request) => isPost(request) && posts.push(request.postData()));
  return posts;
}

/** Gives the text that was sent, after an answer with that status. */
async function send(page, status = 200, act = () => button(page, 'Run').click()) {
  const [answer] = await Promise.all([page.waitForResponse((it) => isPost(it.request())), act()]);
  expect(answer.status(), await answer.text()).toBe(status);
  await button(page, 'Run').waitFor();
  return answer.request().postData();
}
const run = async (...given) => JSON.parse(await send(...given));

/** The control has the focus, is marked as invalid, and is described to a screen reader by the message. */
async function expectFault(control, message) {
  const described = (it) =>
    it.matches(':focus[aria-invalid="true"]') && it.ariaDescribedByElements.map((part) => part.textContent).join();
  await expect.poll(async () => String(await control.evaluate(described)), { timeout: 10_000 }).toContain(message);
}

test('Enter is a new line in a text box, and runs a write from no field', async () => {
  const page = await open('note');
  const posts = postsOf(page);
  await type(field(page, 'body'), 'Dear Ann,\nhello');
  await type(field(page, 'amount'), '5\n');
  await field(page, 'urgent').press('Enter');
  await page.keyboard.press('Escape');
  await send(page, 200, () => field(page, 'body').press('Control+Enter'));
  expect(posts.map((it) => JSON.parse(it))).toEqual([{ body: 'Dear Ann,\nhello', amount: 5 }]);
});

test('a number is sent as it was typed, and what is no number is an error at its field', async () => {
  const page = await open('note');
  const amount = field(page, 'amount');
  for (const typed of ['-0.5', '1e10', '0.00000015', '1.50', '9007199254740991']) {
    await type(amount, typed);
    expect(await send(page)).toContain(`"amount": ${typed}\n`);
    expect(await amount.inputValue()).toBe(typed);
  }
  await type(amount, '9007199254740993');
  expect(await send(page, 422)).toContain('9007199254740993');
  await expectFault(amount, 'too large or too precise');

  const posts = postsOf(page);
  for (const typed of ['1,5', '0x10', '-', '1e']) {
    await type(amount, typed);
    await button(page, 'Run').click();
    await expectFault(amount, 'Must be a number');
  }
  expect(posts).toEqual([]);
  await type(amount, '.5');
  await type(field(page, 'id'), '12345678901234567890');
  expect(await run(page)).toEqual({ amount: 0.5, id: '12345678901234567890' });
});

test('empty values, null, tuples, maps and recursion are entered in fields, whose bounds are shown', async () => {
  const page = await open('odd');
  expect(await run(page)).toEqual({});
  const shown = await page.getByRole('group', { name: 'Fields' }).innerText();
  for (const fact of ['at least 1 · at most 100 · default 20', 'format date-time', `call it. ${MARKUP}`])
    expect(shown).toContain(fact);
  await checkLayout(page, 'form-blank');

  for (const name of ['title', 'labels', 'tags']) await labelled(page, `Send empty ${name}`).check();
  await labelled(page, 'Type of a.b').selectOption('null');
  await button(page, 'Add tree').click();
  expect(await run(page)).toEqual({ title: '', 'a.b': null, labels: {}, tags: [], tree: {} });

  await field(page, 'size').selectOption({ label: '{"wide":true}' });
  for (const typed of ['x', '2.5']) {
    await button(page, 'Add item to pair').click();
    await page.keyboard.type(typed);
  }
  expect(await button(page, 'Add item to pair').count()).toBe(0);
  await button(page, 'Add key to labels').click();
  await page.keyboard.type('__proto__');
  await page.keyboard.press('Tab');
  await page.keyboard.type('3');
  await button(page, 'Add item to children').click();
  await page.keyboard.type('leaf');
  const entered = await run(page);
  expect(entered).toMatchObject({ size: { wide: true }, pair: ['x', 2.5], tree: { children: [{ name: 'leaf' }] } });
  expect(Object.entries(entered.labels)).toEqual([['__proto__', 3]]);
  await checkLayout(page, 'form-filled');

  await page.reload();
  expect(await run(page)).toEqual(entered);
});

test('an error stands at its field, in a list, a map or a union, and goes when that is edited', async () => {
  const page = await open('odd');
  for (const typed of ['red', 'gone', '', 'blue']) {
    await button(page, 'Add item to tags').click();
    await page.keyboard.type(typed);
  }
  await doubleClick(button(page, 'Remove tags 2'));
  expect(await run(page, 422)).toEqual({ tags: ['red', '', 'blue'] });
  await expectFault(field(page, 'tags 2'), 'Must have at least 2 characters.');
  await page.keyboard.type('green');
  expect(await page.locator('[aria-invalid]').count()).toBe(0);

  for (const typed of ['a', 'a']) {
    await button(page, 'Add key to labels').click();
    await page.keyboard.type(typed);
  }
  await type(field(page, 'labels 1'), '1');
  await type(field(page, 'labels 2'), '-1');
  await button(page, 'Run').click();
  await expectFault(labelled(page, 'Key of labels 2'), 'This key is given twice.');
  await type(labelled(page, 'Key of labels 2'), 'b');
  await send(page, 422);
  await expectFault(field(page, 'labels 2'), 'Must be at least 0.');

  await button(page, 'Add pay').click();
  await type(field(page, 'last4'), '12');
  await send(page, 422);
  await expectFault(field(page, 'last4'), 'Must match the pattern');
  await checkLayout(page, 'form-errors');
});

test("only the branch that is shown is sent, and another's values come back with it", async () => {
  const page = await open('odd');
  await button(page, 'Add pay').click();
  await type(field(page, 'last4'), '4242');
  await labelled(page, 'Type of pay').selectOption('kind: bank');
  await type(field(page, 'iban'), 'DE89');
  expect(await run(page)).toEqual({ pay: { kind: 'bank', iban: 'DE89' } });
  await labelled(page, 'Type of pay').selectOption('kind: card');
  expect(await run(page)).toEqual({ pay: { kind: 'card', last4: '4242' } });
  await button(page, 'Remove pay').click();
  expect(await run(page)).toEqual({});
});

test('a root oneOf is filled in by keyboard alone', async () => {
  const page = await open('reach');
  const pressRun = () => tabTo(button(page, 'Run')).then(() => page.keyboard.press('Enter'));
  await tabTo(labelled(page, 'Type of arguments'));
  await page.keyboard.press('ArrowDown');
  await send(page, 422, pressRun);
  await expectFault(field(page, 'phone'), 'This is required');
  await checkLayout(page, 'form-root');
  await page.keyboard.type('555');
  expect(await run(page, 200, pressRun)).toEqual({ phone: '555' });
});

test('the fields and the JSON hold the same call, even one that the schema refuses', async () => {
  const page = await open('odd');
  await type(field(page, 'limit'), '1e1');
  await button(page, 'JSON').click();
  const json = labelled(page, 'Arguments as JSON');
  expect(await json.inputValue()).toBe('{\n  "limit": 1e1\n}');
  await type(json, '{"limit":');
  await button(page, 'Form').click();
  await expectFault(json, 'This is not JSON');

  const value = { limit: '3', pay: { kind: 'bank', iban: '' }, titel: 'x' };
  await json.fill(JSON.stringify(value));
  await send(page, 422);
  await expectFault(json, 'limit must be an integer.');
  await button(page, 'Form').click();
  expect(await run(page, 422)).toEqual(value);
  await expectFault(field(page, 'limit'), 'Must be an integer.');
  await labelled(page, 'Type of limit').selectOption('integer');
  await send(page, 422);
  await expectFault(labelled(page, 'Key of arguments 1'), 'did you mean title?');
  await button(page, 'Remove arguments 1').click();
  expect(await run(page)).toEqual({ limit: 3, pay: value.pay });
});

test('after a schema edit under dev, what is shown is sent', async () => {
  const withInput = (properties) => tool('edited', taking(properties), '(input) => input');
  const mine = project({ ...NOTES, ...withInput({ count: text, colour: { enum: ['red', 'blue'] }, old: text }) });
  const dev = await develop(mine);
  onTestFinished(() => dev.stop('SIGTERM'));
  const page = await browser.newPage();
  await page.goto(dev.link);
  await page.getByRole('link', { name: 'edited' }).click();
  await type(field(page, 'count'), '5');
  await field(page, 'colour').selectOption({ label: 'red' });
  await type(field(page, 'old'), 'unseen');
  mine.write(withInput({ count: { type: 'integer' }, colour: { enum: ['blue', 'green'] }, added: text }));
  await type(field(page, 'added'), 'new');
  expect(await field(page, 'colour').inputValue()).toBe('');
  expect(await run(page)).toEqual({ count: 5, added: 'new' });
});
