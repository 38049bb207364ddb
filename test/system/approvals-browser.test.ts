import { randomBytes } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { example } from '../example/example.js';
import { mailServer } from '../example/servers.js';
import { postgres } from '../store/support/stores.js';
import { addUser } from '../support/console.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';
import * as ui from './browser.js';

const { button, checkLayout, doubleClick, follow, heading, link, navigating, newTab, press, signIn, tabTo, type } = ui;
const browser = ui.sharedBrowser();
const textOf = (page) => page.locator('main').innerText();

let people = 0;
async function hire(made, env = {}) {
  Object.assign(made.env, env);
  return addUser(made, `person${++people}@example.com`, 'member', 'acme');
}

async function review(url, person) {
  const page = await browser.newPage();
  await page.goto(url);
  await signIn(page, person);
  return page;
}

describe('the page', () => {
  const input = {
    type: 'object',
    properties: { note: { type: 'string' }, amount: { type: 'number', maximum: 100 }, urgent: { type: 'boolean' } },
  };
  const common = { scopes: ['PAY'], input, summary: 'Refund {amount} for {note}' };
  const made = sharedProject({
    'toolc.yaml': { version: 1, name: 'Shop', scopes: { PAY: 'Pay', ASK: 'Ask' }, roles: { member: ['PAY'] } },
    ...tool('credit', { ...common, class: 'write', confirm: true }, '(it) => it'),
    ...tool('refund', { ...common, class: 'send', propose: { scopes: ['ASK'] } }, '(it) => it'),
  });
  let api;
  let person;
  beforeAll(async () => {
    await made.must('generate');
    const key = made.key('--scopes', 'PAY,ASK', '--org', 'acme', '--name', 'Help desk');
    api = client((await made.serve()).url, await key);
    person = await hire(made);
  });
  const credit = async (note) => (await api.call('credit', { note, amount: 5 })).body;

  test('two open links both count, a refusal sticks, and no session is left', async () => {
    const page = await review((await credit('one')).confirm_url, person);
    const tab = await newTab(page, (await credit('<b>two\n\u202e')).confirm_url);
    await signIn(tab, person);
    expect(await textOf(tab)).toMatch(/Refund 5 for <b>two↵\\u202e.*the API key Help desk/s);
    await checkLayout(tab, 'approval-pending');
    await type(tab.getByLabel('Reason'), 'Too much');
    await press(tab, 'Refuse');
    await follow(button(page, 'Approve'));
    expect((await credit('one')).data.result.note).toBe('one');
    const refusal = { code: 'confirmation_refused', message: expect.stringContaining('Too much') };
    expect(await credit('<b>two\n\u202e')).toMatchObject(refusal);
    await page.goto(new URL('/account', page.url()).href);
    expect(await heading(page)).toBe('Sign in');
  });

  test("an approval can be withdrawn, and ends with its approver's password", async () => {
    const approver = await hire(made);
    const page = await review((await credit('withdrawn')).confirm_url, approver);
    await press(page, 'Approve');
    await page.reload();
    await checkLayout(page, 'approval-approved');
    await press(page, 'Withdraw');
    expect([await heading(page), (await credit('withdrawn')).code]).toEqual(['Withdrawn', 'confirmation_refused']);

    await page.goto((await credit('reset')).confirm_url);
    await signIn(page, approver);
    await press(page, 'Approve');
    await made.must('users', 'reset-password', approver.email);
    expect((await credit('reset')).code).toBe('reauth_required');
  });

  test('a broken edit is shown at its field, and what is untouched arrives unchanged', async () => {
    const note = '\nOne\r\ntwo\rthree ';
    const { review_url } = (await api.call('propose_refund', { note, amount: 50 })).body.data.result;
    const page = await review(review_url, person);
    await navigating(page, () => page.getByRole('link', { name: 'Edit' }).click());
    await type(page.getByLabel('amount'), '500');
    await page.getByLabel('urgent').selectOption('true');
    await press(page, 'Approve with edits');
    expect(await page.locator('[aria-invalid=true]:focus + small').textContent()).toContain('at most 100');
    await checkLayout(page, 'approval-edit');
    await type(page.getByLabel('amount'), '-0.5');
    await press(page, 'Approve with edits');
    expect(await heading(page)).toBe('Done');
    expect(JSON.parse(await page.locator('pre').textContent())).toEqual({ note, amount: -0.5, urgent: true });
    await checkLayout(page, 'approval-done');
  });

  test('proposals are edited and refused by keyboard alone', async () => {
    const page = await browser.newPage();
    async function enter(label, text) {
      await tabTo(page.getByLabel(label));
      await page.keyboard.type(text);
    }
    async function open(note) {
      const { proposal_id, review_url } = (await api.call('propose_refund', { note, amount: 50 })).body.data.result;
      await page.goto(review_url);
      await checkLayout(page, 'approval-password');
      await enter('Email address', person.email);
      await enter('Password', person.password);
      await follow(button(page, 'Sign in'));
      return async () => (await api.call('get_proposal', { proposal_id })).body.data.result;
    }

    const edited = await open('a late parcel');
    await checkLayout(page, 'approval-proposal');
    await follow(link(page, 'Edit'));
    await enter('amount', '20');
    await follow(button(page, 'Approve with edits'));
    expect(await textOf(page)).toContain('Refund 20 for a late parcel');
    expect(await edited()).toMatchObject({ status: 'done', edited: true });

    const refused = await open('a lost parcel');
    await enter('Reason', 'It has arrived');
    await follow(button(page, 'Refuse'));
    expect(await refused()).toMatchObject({ status: 'refused', reason: 'It has arrived' });
    await checkLayout(page, 'approval-refused');
  });
});

describe.each(['sqlite', 'postgres'])('on %s', (name) => {
  const made = example();
  const store = name === 'postgres' ? postgres() : undefined;
  let smtp;
  beforeAll(async () => {
    smtp = await mailServer();
  });
  afterAll(() => smtp.close());

  test('a reply that an MCP client proposes is mailed once, after a double click on Approve', async () => {
    const person = await hire(made, {
      ...(await store?.createDatabase())?.env,
      TOOLC_SECRET: randomBytes(32).toString('hex'),
    });
    const server = await made.serve([], { SMTP_URL: smtp.url });
    const headers = { authorization: `Bearer ${await made.key('--scopes', 'PROPOSE_REPLIES', '--org', 'acme')}` };
    const mcp = new Client({ name: 'test', version: '1' });
    await mcp.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit: { headers } }));
    onTestFinished(() => mcp.close());
    async function call(name, input) {
      const { isError, content } = await mcp.callTool({ name, arguments: input });
      expect(isError, content[0].text).toBeFalsy();
      return JSON.parse(/\{.*\}/s.exec(content[0].text)[0]);
    }

    const { proposal_id, review_url } = await call('propose_send_reply', { thread_id: 'thr_export', body: 'Fixed.' });
    const page = await review(review_url, person);
    expect(smtp.received).toEqual([]);
    await button(page, 'Approve').hover();
    await doubleClick(button(page, 'Approve'));
    await page.getByRole('heading', { name: 'Done' }).waitFor();
    await page.goBack();
    await page.reload();
    expect(await call('get_proposal', { proposal_id })).toMatchObject({ status: 'done' });
    expect(smtp.received).toMatchObject([{ to: ['customer@example.com'], raw: expect.stringContaining('Fixed.') }]);
  });
});
