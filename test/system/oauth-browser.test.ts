import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { assistant, SDKS } from '../support/assistant.js';
import { addUser } from '../support/console.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';
import {
  button,
  checkLayout,
  doubleClick,
  heading,
  navigating,
  newTab,
  press,
  sharedBrowser,
  signIn,
  tabTo,
} from './browser.js';

const MARKUP = `</pre></title><img src=x onerror="alert(1)"><script>alert(2)</script>`;
const MORE = ['contacts', 'deals', 'folders', 'labels', 'rules', 'tasks', 'teams', 'templates'];
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'Notes',
    scopes: {
      READ_NOTES: 'Read notes',
      WRITE_NOTES: 'Change and delete notes',
      ...Object.fromEntries(
        MORE.flatMap((it) => [
          [`READ_${it.toUpperCase()}`, `Read ${it}`],
          [`WRITE_${it.toUpperCase()}`, `Change ${it}`],
        ]),
      ),
      PUBLISH: { description: 'Publish notes', privileged: true },
    },
    roles: { editor: ['READ_NOTES', 'WRITE_NOTES', 'PUBLISH'], reader: ['READ_NOTES'], owner: ['READ_*', 'WRITE_*'] },
  },
  ...Object.assign(
    {},
    ...MORE.flatMap((it) => [
      tool(`list_${it}`, { scopes: [`READ_${it.toUpperCase()}`] }, '() => []'),
      tool(`change_${it}`, { class: 'write', scopes: [`WRITE_${it.toUpperCase()}`] }, '() => []'),
    ]),
  ),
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
const neighbour = createServer(async (request, response) => {
  if (request.url.startsWith('/callback?')) await onReturn?.(new URL(request.url, redirectUrl).href);
  const markup = new URL(request.url, 'http://localhost').searchParams.get('markup');
  response.writeHead(200, { 'content-type': 'text/html' }).end(markup ?? '<h1>Back in the application</h1>');
});
let server;
let redirectUrl;
/** What the application does when a browser comes back to it, before it answers. */
let onReturn;
afterEach(() => {
  onReturn = undefined;
});
beforeAll(async () => {
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  redirectUrl = `http://127.0.0.1:${neighbour.address().port}/callback`;
  await made.must('generate');
  server = await made.serve();
});
afterAll(() => void neighbour.close());

let people = 0;
/** Each test has a person of its own, as attempts at one password are limited. */
const newPerson = (role = 'editor', org = 'sample-org') => addUser(made, `person${++people}@example.com`, role, org);

const newAssistant = (options = {}) => assistant(`${server.url}/v1/mcp`, { redirectUrl, ...options });
const textOf = async (mcp, name, input = {}) => (await mcp.callTool({ name, arguments: input })).content[0].text;

async function atConsent(app = newAssistant(), scope = undefined, role = undefined) {
  const [page, person, url] = await Promise.all([browser.newPage(), newPerson(role), app.begin()]);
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
  expect(await page.locator('main').innerText()).toContain('Sign in to connect “Sample assistant” to Notes.');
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

  await tabTo(page.getByLabel('Read and change'));
  await keyboard.press('ArrowLeft');
  await tabTo(button(page, 'Allow'));
  await enter();
  await app.finish(page.url());
  expect(app.held.tokens.scope).toBe('READ_NOTES');
});

test('consent says who asks and what is withheld, and can be denied from another account', async () => {
  const { page, person } = await atConsent(newAssistant(), 'READ_NOTES WRITE_NOTES PUBLISH');
  await checkLayout(page, 'consent');
  expect(await page.locator('dd').allTextContents()).toEqual(['sample-org', person.email, new URL(redirectUrl).host]);
  await page.getByText('Scopes and tools').click();
  await checkLayout(page, 'consent-details');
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

const statusOf = async (app) => (await client(server.url, app.held.tokens.access_token).get('/v1/me')).status;
const shown = (page) => page.locator('main').innerText();

/** Opens a new request of an application that may hold tokens already. */
async function reconnect(page, app) {
  app.held.tokens = undefined;
  await page.goto(await app.begin());
}

test('many scopes are grouped without codes, the buttons are in view on a phone, and read only takes a click', async () => {
  const { page, app } = await atConsent(newAssistant(), undefined, 'owner');
  await checkLayout(page, 'consent-many');
  expect(await shown(page)).toMatch(/It can make changes.*Change and delete notes.*It can read.*Read notes/s);
  expect(await shown(page)).not.toMatch(/READ_|WRITE_|approve|refuse/i);
  await page.setViewportSize({ width: 360, height: 640 });
  for (const name of ['Allow', 'Deny']) {
    const { y, height } = await button(page, name).boundingBox();
    expect(y + height).toBeLessThanOrEqual(640);
  }
  await page.getByLabel('Read only').click();
  expect(await shown(page)).not.toContain('Change and delete notes');
  await page.getByText('and 7 more').click();
  await page.getByLabel('Read deals').click();
  await checkLayout(page, 'consent-read-only');
  await allow(page, app);
  const reads = ['notes', ...MORE].filter((it) => it !== 'deals').map((it) => `READ_${it.toUpperCase()}`);
  expect(app.held.tokens.scope).toBe(reads.join(' '));
});

test.each([
  ['takes its code at once', 0, 400],
  ['is slow to take its code', 400, 0],
])('a double click on Allow connects an application that %s, once', async (_, before, after) => {
  const { page, app, person } = await atConsent();
  const returns = [];
  onReturn = (url) => {
    returns.push(sleep(before).then(() => app.finish(url)));
    return returns.at(-1).then(() => sleep(after));
  };
  await doubleClick(button(page, 'Allow'));
  await page.getByRole('heading', { name: /Back in the application|You connected/ }).waitFor();
  await Promise.all(returns);
  expect(await textOf(await app.connect(), 'save_note')).toContain('Saved');
  const grants = JSON.parse(await made.must('grants', 'list', '--format', 'json'));
  expect(grants.filter((it) => JSON.stringify(it).includes(person.email))).toHaveLength(1);
});

test('after Allow, Back and a reload say how it stands, and a second tab changes nothing', async () => {
  const { page, app } = await atConsent();
  const tab = await newTab(page, page.url());
  await press(page, 'Allow');
  await page.goBack();
  expect(await heading(page)).toBe('You allowed “Sample assistant”');
  await checkLayout(page, 'allowed');
  await press(page, 'Continue to the application');
  await app.finish(page.url());
  await page.goBack();
  await page.reload();
  expect(await heading(page)).toBe('You connected “Sample assistant”');

  await press(tab, 'Deny');
  expect(await shown(tab)).toMatch(/nothing was changed.*You connected/s);
  await checkLayout(tab, 'connected');
  expect(await statusOf(app)).toBe(200);
});

test('Allow asks again when the session has ended, or someone else has signed in since', async () => {
  const { page, app, person } = await atConsent();
  const tab = await newTab(page, await newAssistant().begin());
  await press(tab, 'Use another account');
  await press(page, 'Allow');
  expect(await shown(page)).toMatch(/session had ended.*Sample assistant/s);
  await signIn(page, person);

  await tab.reload();
  await press(tab, 'Use another account');
  const other = await newPerson('editor', 'other-org');
  await signIn(tab, other);
  await press(page, 'Allow');
  expect(await shown(page)).toMatch(/another account.*other-org/s);
  await checkLayout(page, 'other-account');
  await allow(page, app);
  expect((await client(server.url, app.held.tokens.access_token).get('/v1/me')).body.organization_id).toBe('other-org');
});

test('connecting again says so and replaces the old choice, and a new registration asks first', async () => {
  const { page, app } = await atConsent();
  await allow(page, app);
  const full = { held: { ...app.held } };
  await reconnect(page, app);
  expect(await shown(page)).toContain('It is already connected (read and change');
  await checkLayout(page, 'consent-again');
  await page.getByLabel('Read only', { exact: true }).click();
  await allow(page, app);
  await expect.poll(() => statusOf(full), { timeout: 5000 }).toBe(401);

  const anew = newAssistant();
  await reconnect(page, anew);
  await checkLayout(page, 'consent-namesake');
  await page.getByLabel('Disconnect it (read only').click();
  await allow(page, anew);
  await expect.poll(() => statusOf(app), { timeout: 5000 }).toBe(401);
  expect(await statusOf(anew)).toBe(200);
});
