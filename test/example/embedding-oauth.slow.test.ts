import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { assistant, SDKS } from '../support/assistant.js';
import { client } from '../support/http.js';
import { Browser, tickedOn } from '../support/oauth.js';
import { tool } from '../support/project.js';
import { example } from './example.js';

const PUBLIC = 'https://tools.example.com';
const redirectUrl = 'http://127.0.0.1/callback';
const made = example();
let running;
let urls;
beforeAll(async () => {
  const definition = { class: 'write', scopes: ['WRITE_CONTACTS'], toolsets: ['contacts'], confirm: true };
  made.write(tool('purge', definition, '() => "Purged"'));
  await made.must('generate');
  cpSync(new URL('fixtures/oauth-applications.ts', import.meta.url), made.path('applications.ts'));
  for (const name of ['express', 'fastify', 'tsx']) made.link(name);
  running = await made.start(process.execPath, ['--import', 'tsx', 'applications.ts']);
  urls = await (await fetch(running.url)).json();
});

const setRole = (subject, role) => fetch(`${running.url}/?${subject}=${role}`);

/** An application as the world sees it. Requests for the public address go to the local proxy. */
function deployment(name, base) {
  const origin = name.startsWith('proxy') ? PUBLIC : urls[name];
  function route(url) {
    const asked = new URL(url);
    if (asked.origin !== origin) throw new Error(`${url} is not the application's address.`);
    return urls[name] + asked.pathname + asked.search;
  }
  const reach = (url, init = {}) => fetch(route(url), { ...init, redirect: 'manual' });
  return { origin, site: origin + base, route, reach };
}

/** Someone who is signed in to the application. */
function visitor({ origin, route }) {
  const subject = randomUUID();
  const browser = new Browser(origin, route);
  browser.cookies.set('login', subject);
  /** Opens a page, and approves all that it offers. */
  async function approve(url) {
    const page = await browser.open(url);
    expect(page).toMatchObject({ status: 200, text: expect.stringContaining('person@example.com') });
    return browser.submit(page, { decision: 'allow', scope: tickedOn(page) });
  }
  return Object.assign(browser, { subject, approve });
}

async function connected(deployed, sdk = '2.x') {
  const app = assistant(`${deployed.site}/v1/mcp`, { sdk, redirectUrl, fetch: deployed.reach });
  const person = visitor(deployed);
  await app.finish((await person.approve(await app.begin())).leavesFor.href);
  return { app, person, mcp: await app.connect() };
}

const textOf = async (mcp, name, input = {}) => (await mcp.callTool({ name, arguments: input })).content[0].text;

describe.each([
  ['node:http basePath', '/agent'],
  ['express root', ''],
  ['express mount', '/agent'],
  ['express basePath', '/agent'],
  ['express nested', '/api/agent'],
  ['express catch-all', '/agent'],
  ['express parsers', '/agent'],
  ['express extended parser', '/agent'],
  ['fastify root', ''],
  ['fastify prefix', '/agent'],
  ['fastify basePath', '/agent'],
  ['proxy root', ''],
  ['proxy that takes the path off', '/agent'],
  ['proxy to a mount', '/agent'],
  ['proxy to another path', '/agent'],
])('%s', (name, base) => {
  test.each(Object.keys(SDKS))('the official client %s connects, refreshes and has a call confirmed', async (sdk) => {
    const deployed = deployment(name, base);
    const { app, person, mcp } = await connected(deployed, sdk);
    const first = app.held.tokens;
    app.held.tokens = { ...first, access_token: 'no-longer-valid' };
    expect(await textOf(mcp, 'get_thread', { thread_id: 'thr_pricing' })).toContain('20 seats');
    expect(app.held.tokens.refresh_token).not.toBe(first.refresh_token);

    const [url] = /http\S+\/v1\/confirm\/[\w-]+/.exec(await textOf(mcp, 'purge'));
    expect(url.replace(/[\w-]+$/, '')).toBe(`${deployed.site}/v1/confirm/`);
    expect((await person.approve(url)).text).toContain('<h1>Approved</h1>');
    expect(await textOf(mcp, 'purge')).toContain('Purged');
    const again = await textOf(mcp, 'purge');
    expect(again).toMatch(/^reauth_required/);
    expect(again).toContain(`${deployed.site}/v1/confirm/`);
    expect(again).not.toContain(url);

    const flags = person.setCookies.map((line) => [/; secure/i.test(line), /; httponly/i.test(line)].join());
    expect(person.setCookies.filter((line) => !/; path=/i.test(line))).toEqual([]);
    expect(new Set(flags)).toEqual(new Set([`${deployed.origin === PUBLIC},true`]));
  });

  test('discovery names the address that clients use', async () => {
    const { site, reach } = deployment(name, base);
    const metadata = `${site}/.well-known/oauth-protected-resource/v1/mcp`;
    const refused = await reach(`${site}/v1/mcp`, { method: 'POST' });
    expect(refused.headers.get('www-authenticate')).toBe(`Bearer resource_metadata="${metadata}"`);
    expect(await (await reach(metadata)).json()).toMatchObject({
      resource: `${site}/v1/mcp`,
      authorization_servers: [site],
    });
    expect(await (await reach(`${site}/.well-known/oauth-authorization-server`)).json()).toMatchObject({
      issuer: site,
      authorization_endpoint: `${site}/v1/oauth/authorize`,
      token_endpoint: `${site}/v1/oauth/token`,
      registration_endpoint: `${site}/v1/oauth/register`,
      revocation_endpoint: `${site}/v1/oauth/revoke`,
    });
  });

  test("a stranger is sent to the application's login, and can come back", async () => {
    const deployed = deployment(name, base);
    const app = assistant(`${deployed.site}/v1/mcp`, { redirectUrl, fetch: deployed.reach });
    const person = visitor(deployed);
    person.cookies.delete('login');
    const login = new URL((await person.open(await app.begin())).url);
    expect(login.origin + login.pathname).toBe(`${deployed.origin}/login`);
    person.cookies.set('login', person.subject);
    await app.finish((await person.approve(login.searchParams.get('return_to'))).leavesFor.href);
    const me = await client(urls[name] + base, app.held.tokens.access_token).get('/v1/me');
    expect(me.body.organization_id).toBe('sample-org');
    expect((await client(urls[name] + base, 'own-key').get('/v1/me')).body.organization_id).toBe('own-org');
  });
});

test.each(['node:http basePath', 'express basePath', 'fastify basePath'])(
  '%s: discovery is also at the root, with the base path after the name',
  async (name) => {
    const [root, site] = [client(urls[name]), `${urls[name]}/agent`];
    expect((await root.get('/.well-known/oauth-authorization-server/agent')).body.issuer).toBe(site);
    expect((await root.get('/.well-known/oauth-protected-resource/agent/v1/mcp')).body.resource).toBe(`${site}/v1/mcp`);
    expect((await root.get('/.well-known/oauth-authorization-server')).status).toBe(404);
  },
);

test.each(['express mount', 'fastify prefix'])('%s: a refresh follows what findPerson says', async (name) => {
  const { app, person } = await connected(deployment(name, '/agent'));
  const { client: registered, tokens } = app.held;
  async function refresh(refresh_token) {
    const body = new URLSearchParams({ grant_type: 'refresh_token', client_id: registered.client_id, refresh_token });
    return (await fetch(`${urls[name]}/agent/v1/oauth/token`, { method: 'POST', body })).json();
  }
  await setRole(person.subject, 'member');
  const { access_token, refresh_token } = await refresh(tokens.refresh_token);
  const api = client(`${urls[name]}/agent`, access_token);
  const { scopes } = (await api.get('/v1/me')).body;
  expect(scopes).toContain('READ_UNIBOX');
  expect(scopes.filter((scope) => !scope.startsWith('READ_')).sort()).toEqual([
    'AI_DRAFT',
    'PROPOSE_REPLIES',
    'WRITE_UNIBOX',
  ]);

  await setRole(person.subject, 'removed');
  expect((await refresh(refresh_token)).error).toBe('invalid_grant');
  await expect.poll(async () => (await api.get('/v1/me')).status, { timeout: 30_000 }).toBe(401);
});

test.each(['express alone', 'fastify alone'])(
  '%s: with only authenticate, the OAuth routes are left to the application',
  async (name) => {
    const api = client(`${urls[name]}/agent`);
    for (const path of ['oauth-authorization-server', 'oauth-protected-resource/v1/mcp', 'openid-configuration'])
      expect((await api.get(`/.well-known/${path}`)).body).toEqual({ own: true });
    expect((await api.send('POST', '/v1/oauth/register', {})).body).toEqual({ own: true });
    expect((await api.get('/v1/me')).headers.get('www-authenticate')).toBe('Bearer');
  },
);

test.each([
  ['node:http basePath', '/agent'],
  ['express parsers', '/agent'],
  ['fastify prefix', '/agent'],
  ['proxy root', ''],
])('in %s, a page can read each answer that it needs to sign in', async (name, base) => {
  const { site, reach } = deployment(name, base);
  const origin = name.startsWith('proxy') ? 'https://claude.ai' : 'http://localhost:6274';
  const wanted = 'authorization,content-type,mcp-protocol-version,mcp-param-region';
  for (const [method, path, status] of [
    ['POST', '/v1/mcp', 401],
    ['GET', '/.well-known/oauth-protected-resource/v1/mcp', 200],
    ['GET', '/.well-known/oauth-authorization-server', 200],
    ['POST', '/v1/oauth/register', 400],
    ['POST', '/v1/oauth/token', 400],
    ['POST', '/v1/oauth/revoke', 400],
  ]) {
    const asks = { origin, 'access-control-request-method': method, 'access-control-request-headers': wanted };
    const preflight = await reach(site + path, { method: 'OPTIONS', headers: asks });
    expect([preflight.status, preflight.headers.get('access-control-allow-headers')], path).toEqual([204, wanted]);
    const answer = await reach(site + path, { method, headers: { origin } });
    expect([answer.status, answer.headers.get('access-control-expose-headers')], path).toEqual([
      status,
      expect.stringContaining('www-authenticate'),
    ]);
    for (const { headers } of [preflight, answer])
      expect(headers.get('access-control-allow-origin')).toBe(path === '/v1/mcp' ? origin : '*');
  }
});
