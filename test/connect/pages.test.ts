// The pages under an application's own login, below a base path. test/system has them with toolc's users, in Chromium.
import { hash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { Browser } from '../support/oauth.js';
import { sharedProject } from '../support/project.js';
import { accountUsed, connecting, linkFor, listening } from './project.js';

/** What the vendor has issued, and each code that it has been sent. */
const [codes, redeemed] = [new Map(), []];
const vendor = await listening(async (request, response) => {
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (request.url === '/me')
    return send(200, { sub: request.headers.authorization.replace('Bearer token', 'account') });
  const { code, code_verifier, redirect_uri } = Object.fromEntries(new URLSearchParams(await text(request)));
  const issued = codes.get(code);
  redeemed.push(code);
  await sleep(100);
  if (issued?.code_challenge !== hash('sha256', code_verifier, 'base64url') || issued.redirect_uri !== redirect_uri)
    return send(400, { error: 'invalid_grant' });
  return issued.account === 'down' ? send(503, {}) : send(200, { access_token: `token-of-${issued.account}` });
});

const made = sharedProject({
  ...connecting(vendor),
  'tools/_setup.ts': `
    const claimsOf = (login) => {
      const [org, subject, role] = login?.split('.') ?? [];
      return org && { org, subject, role };
    };
    export const basePath = '/agent';
    export const signInUrl = '/login';
    export const authenticatePerson = ({ headers }) => claimsOf(/login=([^;]+)/.exec(headers.cookie ?? '')?.[1]);
    export const authenticate = ({ headers }) => ({ ...claimsOf(headers.authorization.slice(7)), scopes: [] });`,
});
let site;
beforeAll(async () => {
  site = `${new URL((await made.serve([], { CLIENT_SECRET: 'the-client-secret' })).url).origin}/agent`;
});

function someone({ org = 'acme', subject = randomUUID(), role = 'member' } = {}) {
  const login = [org, subject, role].join('.');
  const browser = new Browser(site);
  browser.cookies.set('login', login);
  return Object.assign(browser, { org, subject, login, agent: client(site, login) });
}

/** Goes as far as the vendor. Gives the address at which it would send the person back. */
async function setOut(person, account, api = 'chat') {
  const page = await person.open(await linkFor(person.agent, api));
  const asked = Object.fromEntries((await person.submit(page, { connect: 'true' })).leavesFor.searchParams);
  const code = randomUUID();
  codes.set(code, { ...asked, account });
  return { url: `${asked.redirect_uri}?state=${asked.state}&code=${code}`, code, asked };
}

test('a person is told what they connect, connects it, and ends it on their account page', async () => {
  const ann = someone();
  const page = await ann.open(await linkFor(ann.agent));
  for (const words of ['Connect chat', new URL(vendor).host, 'chat:read', ann.subject])
    expect(page.text).toContain(words);
  const { url, asked } = await setOut(ann, 'ann');
  expect(asked.redirect_uri).toBe(`${site}/v1/connect/chat/callback`);
  expect(await ann.open(url)).toMatchObject({ url: page.url, text: expect.stringContaining('chat is connected') });
  expect(await accountUsed(ann.agent)).toBe('ann');

  const account = await ann.open(`${site}/account`);
  expect(account.text).toMatch(/chat.*Connected <time.*wiki.*Not connected/s);
  expect((await ann.submit(account, { end_connection: 'chat' })).text).toContain('is disconnected');
  expect(await accountUsed(ann.agent)).toBe('connect_required');
  await expect.poll(() => made.must('audit'), { timeout: 10_000 }).toMatch(/(connected chat.*){2}/s);
});

test('a link works for nobody else, even one of the same name in another organization', async () => {
  const ann = someone();
  const link = await linkFor(ann.agent);
  for (const other of [someone(), someone({ org: 'other', subject: ann.subject })]) {
    expect(await other.open(link)).toMatchObject({ status: 403, text: expect.stringContaining('for someone else') });
    const own = await other.open(await linkFor(other.agent));
    expect((await other.submit({ ...own, url: link }, { connect: 'true' })).status).toBe(403);
  }
  const stranger = await new Browser(site).open(link);
  expect(stranger.leavesFor.searchParams.get('return_to')).toBe(link);
  const page = await ann.open(link);
  expect((await ann.submit(page, { connect: 'true' }, { origin: 'http://127.0.0.1:1' })).status).toBe(403);
  expect((await ann.open(link, { connect: 'true' })).status).toBe(403);
});

test('a callback works only for the person, the browser and the API that it began with', async () => {
  const [ann, bob] = [someone({ role: 'owner', org: 'own' }), someone()];
  const { url, code } = await setOut(ann, 'ann');
  const refused = { status: 400, text: expect.stringContaining('was not connected') };
  expect(await bob.open(url)).toMatchObject(refused);
  expect(await someone({ org: 'own', subject: ann.subject }).open(url)).toMatchObject(refused);
  expect(await ann.open(url.replace('/chat/', '/wiki/'))).toMatchObject(refused);
  ann.cookies.set('login', bob.login);
  expect(await ann.open(url)).toMatchObject(refused);
  expect(redeemed).not.toContain(code);

  ann.cookies.set('login', ann.login);
  await ann.open(url);
  expect([await accountUsed(ann.agent), await accountUsed(bob.agent)]).toEqual(['ann', 'connect_required']);
});

test('a callback that comes twice redeems its code once, and both answers say that it is connected', async () => {
  const ann = someone();
  const { url, code } = await setOut(ann, 'ann');
  for (const page of [...(await Promise.all([ann.open(url), ann.open(url)])), await ann.open(url)])
    expect(page).toMatchObject({ status: 200, text: expect.stringMatching(/chat is (already )?connected/) });
  expect(redeemed.filter((it) => it === code)).toHaveLength(1);
});

test('someone whose login has ended finishes after signing in again', async () => {
  const ann = someone();
  const { url, code } = await setOut(ann, 'ann');
  ann.cookies.delete('login');
  const { leavesFor } = await ann.open(url);
  expect(leavesFor.href).not.toContain(code);
  ann.cookies.set('login', ann.login);
  expect((await ann.open(leavesFor.searchParams.get('return_to'))).text).toContain('chat is connected');
});

test.each([
  ['ann', 'error=access_denied', 403, 'was not given'],
  ['ann', 'error=invalid_scope&error_description=Call+us', 403, 'an error (invalid_scope).'],
  ['ann', 'error=Call+us', 403, 'an error.'],
  ['ann', 'code=unknown', 502, 'refused to connect (invalid_grant)'],
  ['down', undefined, 502, 'No token could be had'],
])('for %s, the answer %s ends with a page that leads back', async (account, answer, status, words) => {
  const ann = someone();
  const { url } = await setOut(ann, account);
  const page = await ann.open(answer ? url.replace(/code=.*/, answer) : url);
  expect(page).toMatchObject({ status, text: expect.stringContaining(words) });
  expect(page.text).not.toContain('Call us');
  expect(page.text).toContain(`<a href="${await linkFor(ann.agent)}">Try again`);
});

test("an organization's connection takes the privileged scope to make and to end, and serves only its people", async () => {
  const [owner, member] = [someone({ org: 'shop', role: 'owner' }), someone({ org: 'shop' })];
  const link = await linkFor(member.agent, 'wiki');
  expect(await member.open(link)).toMatchObject({ status: 403, text: expect.stringContaining('CONNECTIONS_WRITE') });
  expect((await someone({ role: 'owner' }).open(link)).status).toBe(403);
  expect((await owner.open(link)).text).toContain('Everyone in shop');
  await owner.open((await setOut(owner, 'shop', 'wiki')).url);

  const chat = await member.open(await linkFor(member.agent));
  expect((await member.submit({ ...chat, url: `${site}/account` }, { end_connection: 'wiki' })).status).toBe(403);
  expect(await accountUsed(member.agent, 'wiki')).toBe('shop');
  expect(await accountUsed(someone().agent, 'wiki')).toBe('connect_required');
});

test.each(['', '/chat', '/nothing/abc', '/nothing/callback?state=a', '/%ff;/callback?state=a', '/chat/a/b'])(
  'the address "%s" is a page that says it is not found',
  async (path) => {
    const { status, headers } = await someone().open(`${site}/v1/connect${path}`);
    expect([status, headers.get('content-type')]).toEqual([404, expect.stringContaining('text/html')]);
  },
);
