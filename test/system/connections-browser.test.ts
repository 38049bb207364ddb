// People connect to oidc-provider in Chromium. Two replicas share a PostgreSQL, behind a proxy.
import { request as forward } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Provider from 'oidc-provider';
import { beforeAll, expect, test } from 'vitest';
import { accountUsed, connecting, linkFor, listening } from '../connect/project.js';
import { eventually, tally } from '../store/support/deployment.js';
import { postgres } from '../store/support/stores.js';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';
import { button, checkLayout, doubleClick, heading, newTab, press, sharedBrowser, signIn } from './browser.js';

const CLIENT_SECRET = 'the-client-secret';
let replicas;
/** The replica that answers a callback is never the one that sent the person to the vendor. */
const site = await listening((request, response) => {
  const { url, method, headers } = request;
  const target = replicas[url.includes('/callback') ? 1 : 0].url + url;
  const pass = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  request.pipe(forward(target, { method, headers }, pass).on('error', () => response.destroy()));
});

const vendor = await listening((request, response) =>
  (request.url.startsWith('/interaction/') ? interact : provider.callback())(request, response),
);
/** To a browser, this is another site than toolc's. */
const vendorSite = vendor.replace('127.0.0.1', 'localhost');
const issued = { lifetime: 3600, refreshes: 0, latest: new Map(), secrets: [] };
const provider = new Provider(vendorSite, {
  clients: [
    {
      client_id: 'toolc',
      client_secret: CLIENT_SECRET,
      grant_types: ['authorization_code', 'refresh_token'],
      redirect_uris: ['chat', 'wiki'].map((api) => `${site}/v1/connect/${api}/callback`),
    },
  ],
  scopes: ['openid', 'offline_access', 'chat:read'],
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  issueRefreshToken: () => true,
  // A refresh token that is used twice then ends its whole grant.
  rotateRefreshToken: true,
  expiresWithSession: () => false,
  ttl: {
    AccessToken: () => issued.lifetime,
    Interaction: 3600,
    Grant: 3600,
    Session: 3600,
    RefreshToken: 3600,
    IdToken: 3600,
  },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
});
provider.on('access_token.saved', (token) => issued.latest.set(token.accountId.replace('account-of-', ''), token));
provider.on('grant.success', ({ body }) => issued.secrets.push(body.access_token, body.refresh_token));
for (const event of ['grant.success', 'grant.error'])
  provider.on(event, ({ oidc }) => {
    if (oidc.params.grant_type === 'refresh_token') issued.refreshes++;
  });

/** The vendor's own page, which signs in and asks at once. */
async function interact(request, response) {
  if (request.method === 'GET')
    return response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Vendor</h1><form method="post">
      <label>Account <input name="account"></label><button>Allow</button><button name="deny">Deny</button></form>`);
  const form = new URLSearchParams(await text(request));
  if (form.has('deny')) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const accountId = `account-of-${form.get('account')}`;
  const grant = new provider.Grant({ accountId, clientId: 'toolc' });
  grant.addOIDCScope('openid chat:read');
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

const store = postgres();
const browser = sharedBrowser();
const made = sharedProject(connecting(vendor, `${vendorSite}/auth`));

beforeAll(async () => {
  const TOOLC_DATABASE_URL = await store.cluster.createDatabase();
  const TOOLC_SECRET = 'a secret that both of the replicas share, and that is long enough';
  Object.assign(made.env, { TOOLC_DATABASE_URL, TOOLC_SECRET, TOOLC_PUBLIC_URL: site, CLIENT_SECRET });
  await made.must('build');
  replicas = await Promise.all([made.serveBuilt(), made.serveBuilt()]);
});

/** A user with a key that acts for them, and a browser that has signed in at the link which the key was given. */
async function arriving(name, role = 'member', api = 'chat') {
  const email = `${name}@example.com`;
  const password = await made.must('users', 'add', email, '--role', role, '--org', 'acme');
  const key = await made.key('--user', email, '--scopes', 'READ');
  const agents = replicas.map(({ url }) => client(url, key));
  const [page, link] = [await browser.newPage(), await linkFor(agents[0], api)];
  await page.goto(link);
  await signIn(page, { email, password });
  const calls = (count) => Promise.all(Array.from({ length: count }, (_, at) => accountUsed(agents[at % 2], api)));
  return { email, password, page, link, calls };
}

async function allow(page, account) {
  await page.getByLabel('Account').fill(account);
  await press(page, 'Allow');
}

test("each call carries its own person's token, across refreshes on two replicas and a revocation", async () => {
  const [ann, bob] = [await arriving('ann'), await arriving('bob')];
  await checkLayout(ann.page, 'connect');
  await bob.page.goto(ann.link);
  expect(await heading(bob.page)).toBe('You cannot use this link');
  await checkLayout(bob.page, 'connect-someone-else');
  await bob.page.goto(bob.link);
  for (const [name, { page }] of Object.entries({ ann, bob })) {
    await press(page, 'Continue to chat');
    await allow(page, name);
    expect(await heading(page)).toBe('chat is connected');
  }
  await checkLayout(ann.page, 'connect-done');

  async function expectOneRefresh() {
    issued.refreshes = 0;
    const answers = await Promise.all([ann.calls(50), bob.calls(10)]);
    expect([...answers.map(tally), issued.refreshes]).toEqual([{ ann: 50 }, { bob: 10 }, 1]);
  }
  // The vendor stops taking a token before its time.
  await issued.latest.get('ann').destroy();
  await expectOneRefresh();

  // A token runs out.
  issued.lifetime = 3;
  await issued.latest.get('ann').destroy();
  expect(await ann.calls(1)).toEqual(['ann']);
  issued.lifetime = 3600;
  await sleep(3100);
  await expectOneRefresh();

  const { grantId } = issued.latest.get('ann');
  await Promise.all([provider.AccessToken.revokeByGrantId(grantId), provider.Grant.adapter.destroy(grantId)]);
  expect((await Promise.all([ann.calls(10), bob.calls(10)])).map(tally)).toEqual([
    { connect_required: 10 },
    { bob: 10 },
  ]);
  await ann.page.reload();
  await press(ann.page, 'Continue to chat');
  await allow(ann.page, 'ann');
  await eventually(() => ann.calls(2)).toEqual(['ann', 'ann']);

  await bob.page.goto(`${site}/account`);
  await checkLayout(bob.page, 'account-services');
  await doubleClick(button(bob.page, 'Disconnect'));
  await bob.page.getByText('The service is disconnected').waitFor();
  await eventually(() => bob.calls(2)).toEqual(['connect_required', 'connect_required']);
  expect(await ann.calls(2)).toEqual(['ann', 'ann']);

  const written = replicas.map((it) => it.log()).join() + (await made.must('audit', '--format', 'json'));
  expect(issued.secrets.filter((secret) => written.includes(secret))).toEqual([]);
});

test('a denial, a double click, Back, a second tab and an ended session each end clearly', async () => {
  const cat = await arriving('cat');
  const { page } = cat;
  await press(page, 'Continue to chat');
  await press(page, 'Deny');
  expect(await page.locator('main').innerText()).toMatch(/chat was not connected.*was not given/s);
  await checkLayout(page, 'connect-denied');
  await page.reload();
  await page.getByRole('link', { name: 'Try again' }).click();
  await press(page, 'Continue to chat');
  await page.goBack();
  await doubleClick(button(page, 'Continue to chat'));
  await page.getByLabel('Account').waitFor();

  await press(await newTab(page, `${site}/account`), 'Sign out');
  await allow(page, 'cat');
  expect(await page.locator('main').innerText()).toContain('Sign in again to finish');
  expect(await cat.calls(1)).toEqual(['connect_required']);
  await signIn(page, cat);
  expect(await heading(page)).toBe('chat is connected');
  await page.goBack();
  expect(await heading(page)).toBe('chat is already connected');
  await checkLayout(page, 'connect-again');
  expect(await heading(await newTab(page, cat.link))).toBe('chat is connected');
  expect(await cat.calls(2)).toEqual(['cat', 'cat']);
});

test('an owner is warned before connecting for everyone, and the connection ends with their account', async () => {
  const [dan, eve] = [await arriving('dan', 'owner', 'wiki'), await arriving('eve', 'member', 'wiki')];
  expect(await heading(eve.page)).toBe('You cannot use this link');
  expect(await dan.page.locator('.warning').textContent()).toContain('Everyone in acme');
  await checkLayout(dan.page, 'connect-organization');
  await press(dan.page, 'Continue to wiki');
  await allow(dan.page, 'acme');
  expect(await eve.calls(2)).toEqual(['acme', 'acme']);
  await made.must('users', 'remove', dan.email);
  await eventually(() => eve.calls(2)).toEqual(['connect_required', 'connect_required']);
});
