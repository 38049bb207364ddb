import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { assistant, SDKS } from '../support/assistant.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';
import { checkLayout, sharedBrowser } from './browser.js';

const MARKUP = `</pre></title><img src=x onerror="alert(1)"><script>alert(2)</script>`;
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'Notes',
    scopes: {
      READ_NOTES: 'Read notes',
      WRITE_NOTES: 'Change and delete notes',
      PUBLISH: { description: 'Publish notes', privileged: true },
    },
    roles: { editor: ['READ_NOTES', 'WRITE_NOTES', 'PUBLISH'], reader: ['READ_NOTES'] },
  },
  ...tool('read_note', { scopes: ['READ_NOTES'] }, '() => "A sample note"'),
  ...tool('save_note', { class: 'write', scopes: ['WRITE_NOTES'] }, '() => "Saved"'),
  ...tool(
    'delete_note',
    {
      title: 'Delete a note',
      description: 'Deletes a note and its history.',
      class: 'write',
      scopes: ['WRITE_NOTES'],
      confirm: true,
      destructive: true,
      input: { type: 'object', properties: { title: { type: 'string' } } },
    },
    '({ title }) => "Deleted " + title',
  ),
});
const browser = sharedBrowser();

/** Another origin on loopback: where clients are returned to, and a page of whatever markup a test gives it. */
const neighbour = createServer((request, response) => {
  const markup = new URL(request.url, 'http://localhost').searchParams.get('markup');
  response.writeHead(200, { 'content-type': 'text/html' }).end(markup ?? '<h1>Back in the application</h1>');
});
let server;
let redirectUrl;
beforeAll(async () => {
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  redirectUrl = `http://127.0.0.1:${neighbour.address().port}/callback`;
  await made.must('generate');
  server = await made.serve();
});
afterAll(() => void neighbour.close());

let people = 0;
/** Each test has a person of its own, as attempts at one password are limited. */
async function newPerson(role = 'editor') {
  const email = `person${++people}@example.com`;
  return { email, password: await made.must('users', 'add', email, '--role', role, '--org', 'sample-org') };
}

const newAssistant = (options = {}) => assistant(`${server.url}/v1/mcp`, { redirectUrl, ...options });
const heading = (page) => page.locator('h1').textContent();
const textOf = async (mcp, name, input = {}) => (await mcp.callTool({ name, arguments: input })).content[0].text;

async function navigating(page, act) {
  await Promise.all([page.waitForEvent('load'), act()]);
}

const press = (page, name) => navigating(page, () => page.getByRole('button', { name, exact: true }).click());

async function signIn(page, { email, password }) {
  await page.getByLabel('Email address').fill(email);
  await page.getByLabel('Password').fill(password);
  await press(page, 'Sign in');
}

async function atConsent(app = newAssistant(), scope = undefined) {
  const [page, person, url] = await Promise.all([browser.newPage(), newPerson(), app.begin()]);
  const asked = new URL(url);
  if (scope) asked.searchParams.set('scope', scope);
  await page.goto(asked.href);
  await signIn(page, person);
  return { page, person, app };
}

async function allow(page, app) {
  await press(page, 'Allow');
  await app.finish(page.url());
  return app.connect();
}

/** A call of the confirm tool, which waits for a person. */
async function awaitedCall(title) {
  const api = client(server.url, await made.key('--scopes', 'WRITE_NOTES', '--org', 'sample-org'));
  const call = () => api.action('delete_note', { title });
  return { call, url: (await call()).body.confirm_url };
}

describe.each(Object.keys(SDKS))('the official client %s', (sdk) => {
  test('goes from a bare URL to a tool call, and then refreshes', async () => {
    const { page, app } = await atConsent(newAssistant({ sdk }));
    expect(await heading(page)).toBe('Allow “Sample assistant” to use Notes?');
    const mcp = await allow(page, app);
    expect(Object.fromEntries(new URL(page.url()).searchParams)).toMatchObject({
      state: 'sample-state',
      iss: server.url,
    });
    expect(await textOf(mcp, 'read_note')).toContain('A sample note');

    const first = app.held.tokens;
    expect(first).toMatchObject({ expires_in: 3600, scope: 'READ_NOTES WRITE_NOTES' });
    app.held.tokens = { ...first, access_token: 'no-longer-valid' };
    expect(await textOf(mcp, 'read_note')).toContain('A sample note');
    expect(app.held.tokens.refresh_token).not.toBe(first.refresh_token);
    const api = client(server.url, app.held.tokens.access_token);
    expect(await api.names()).toEqual(['delete_note', 'read_note', 'save_note']);
  });

  test('asks again for a scope that was unticked, when a tool needs it', async () => {
    const { page, app } = await atConsent(newAssistant({ sdk }));
    await page.getByLabel('Change and delete notes').uncheck();
    let mcp = await allow(page, app);
    expect(app.held.tokens.scope).toBe('READ_NOTES');

    // With a refresh token, 1.x refreshes in place of asking, and a refresh cannot add a scope.
    if (sdk === '1.x') {
      await expect(textOf(mcp, 'save_note')).rejects.toThrow('403 after trying upscoping');
      app.held.tokens.refresh_token = undefined;
      mcp = await app.connect();
    }
    await page.goto(await app.begin(() => textOf(mcp, 'save_note')));
    await press(page, 'Allow');
    await app.finish(page.url());
    expect(app.held.tokens.scope).toBe('READ_NOTES WRITE_NOTES');
    expect(await textOf(mcp, 'save_note')).toContain('Saved');
  });
});

test('the keyboard alone gets through a wrong password, the choice of scopes and consent', async () => {
  const [page, { email, password }, app] = [await browser.newPage(), await newPerson(), newAssistant()];
  const { keyboard } = page;
  const enter = () => navigating(page, () => keyboard.press('Enter'));
  await page.goto(await app.begin());
  await checkLayout(page, 'sign-in');
  await page.locator('[name=email]:focus').waitFor();
  await keyboard.type(email);
  await keyboard.press('Tab');
  await keyboard.type('not the password');
  await enter();
  expect(await page.getByRole('alert').textContent()).toBe('That email address and password do not match.');
  await checkLayout(page, 'wrong-password');
  await page.locator('[name=password]:focus').waitFor();
  await keyboard.type(password);
  await enter();

  for (const key of ['Tab', 'Tab', 'Space', 'Tab']) await keyboard.press(key);
  expect(await page.locator(':focus').textContent()).toBe('Allow');
  await enter();
  await app.finish(page.url());
  expect(app.held.tokens.scope).toBe('READ_NOTES');
});

test('consent says who asks and what is withheld, and can be denied from another account', async () => {
  const { page, person } = await atConsent(newAssistant(), 'READ_NOTES WRITE_NOTES PUBLISH');
  await checkLayout(page, 'consent');
  expect(await page.locator('dd').allTextContents()).toEqual(['sample-org', person.email, new URL(redirectUrl).host]);
  expect(await page.locator('main').innerText()).toMatch(/Not affiliated with Notes.*It will not be given PUBLISH\./s);

  const consentUrl = page.url();
  await press(page, 'Use another account');
  await signIn(page, await newPerson('reader'));
  expect(await page.getByRole('checkbox').count()).toBe(1);
  await press(page, 'Deny');
  expect(new URL(page.url()).searchParams.get('error')).toBe('access_denied');

  await page.goto(consentUrl);
  expect(await heading(page)).toBe('This request has ended');
  await checkLayout(page, 'ended');
});

test("markup in a client's name is shown as text", async () => {
  const name = `${MARKUP}${'W'.repeat(25)}`;
  const { page } = await atConsent(newAssistant({ name: `${name}\u202e` }));
  expect(await heading(page)).toBe(`Allow “${name}\\u202e” to use Notes?`);
  expect(await page.locator('img, script').count()).toBe(0);
  await checkLayout(page, 'consent-markup');
});

test('a redirect URI that was not registered gets a page, and no redirect', async () => {
  const [page, url] = [await browser.newPage(), new URL(await newAssistant().begin())];
  url.searchParams.set('redirect_uri', `${redirectUrl}/elsewhere`);
  expect((await page.goto(url.href)).status()).toBe(400);
  expect([page.url(), await heading(page)]).toEqual([url.href, 'That did not work']);
  expect(await page.locator('pre').textContent()).toMatch(/^invalid_redirect_uri: /);
  await checkLayout(page, 'bad-request');
});

describe('another origin on the same host', () => {
  const showing = (markup) => `${redirectUrl}?${new URLSearchParams({ markup })}`;

  test('cannot frame a page', async () => {
    const { page } = await atConsent();
    await page.goto(showing(`<iframe src="${page.url()}"></iframe>`));
    expect(page.frames()[1].url()).toBe('chrome-error://chromewebdata/');
    await expect.poll(browser.takeFaults).toEqual([expect.stringContaining("frame-ancestors 'none'")]);
  });

  // Cookies are not kept apart by port, so such an origin can know the form's token.
  test("cannot post to one, even with the form's token", async () => {
    const { page, app } = await atConsent();
    const [consentUrl, token] = [page.url(), await page.locator('[name=form_token]').inputValue()];
    await page.goto(
      showing(`<form method="post" action="${consentUrl}"><input name="form_token" value="${token}">
        <button name="decision" value="allow">Go</button></form>`),
    );
    await press(page, 'Go');
    expect(page.url()).toBe(consentUrl);
    expect(await page.locator('main').innerText()).toContain('did not come from this page');
    await checkLayout(page, 'forged');

    await page.goto(consentUrl);
    expect(await textOf(await allow(page, app), 'read_note')).toContain('A sample note');
  });
});

describe('a confirm tool', () => {
  test('runs once, with the arguments that a person approved after entering their password again', async () => {
    const { page, person, app } = await atConsent();
    const mcp = await allow(page, app);
    const call = (title) => textOf(mcp, 'delete_note', { title });
    await page.goto(/http:\S+\/v1\/confirm\/[\w-]+/.exec(await call('Plans'))[0]);
    await signIn(page, person);
    expect(JSON.parse(await page.locator('pre').textContent())).toEqual({ title: 'Plans' });
    await checkLayout(page, 'confirm');
    expect(await call('Plans')).toContain('A person must confirm');

    await page.keyboard.press('Tab');
    await navigating(page, () => page.keyboard.press('Enter'));
    expect(await heading(page)).toBe('Approved');
    await checkLayout(page, 'approved');
    expect(await call('Other plans')).toContain('A person must confirm');
    expect(await call('Plans')).toContain('Deleted Plans');
    await page.goto(page.url());
    expect(await heading(page)).toBe('Nothing to confirm');
    await checkLayout(page, 'nothing-to-confirm');
    expect(await call('Plans')).toContain('A person must confirm');
  });

  test('shows markup in its arguments as text, only to a role that covers it, and can be refused', async () => {
    const title = `${MARKUP}\u202e${'W'.repeat(200)}`;
    const [page, { call, url }] = await Promise.all([browser.newPage(), awaitedCall(title)]);
    await page.goto(url);
    await signIn(page, await newPerson('reader'));
    expect([await heading(page), await page.locator('pre').count()]).toEqual(['You cannot confirm this', 0]);
    await checkLayout(page, 'cannot-confirm');

    await press(page, 'Use another account');
    await signIn(page, await newPerson());
    const shown = await page.locator('pre').textContent();
    expect([JSON.parse(shown), shown.includes('\\u202e')]).toEqual([{ title }, true]);
    expect(await page.locator('img, script').count()).toBe(0);
    await checkLayout(page, 'confirm-markup');
    await press(page, 'Refuse');
    expect(await heading(page)).toBe('Refused');
    await checkLayout(page, 'refused');
    expect((await call()).body.code).toBe('reauth_required');
  });
});
