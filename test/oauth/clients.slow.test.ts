import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { afterAll, describe, expect, test } from 'vitest';
import { assistant, Browser, REDIRECT_URI } from '../support/oauth.js';
import { errorOf, office, SETTINGS } from './office.js';

const servers = [];
const fetched = [];
const origins = { allowed: '', other: '' };
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

function publish({ url, headers }, response) {
  const client_id = `https://${headers.host}${url}`;
  if (url === '/once' && fetched.includes(client_id)) return response.writeHead(404).end();
  fetched.push(client_id);
  if (url === '/moved') return response.writeHead(302, { location: '/client.json' }).end();
  const changes = { '/lying': { client_id: `${client_id}2` }, '/long': { client_uri: client_id + 'x'.repeat(70_000) } };
  const document = { client_id, client_name: 'Published', redirect_uris: [REDIRECT_URI], ...changes[url] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(document));
}

const site = office(async (project) => {
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem ${subject}`;
  expect((await project.run('openssl', args.split(' '))).code).toBe(0);
  for (const name of Object.keys(origins)) {
    const [key, cert] = ['key.pem', 'cert.pem'].map((file) => readFileSync(project.path(file)));
    const server = createServer({ key, cert }, publish).listen(0, '127.0.0.1');
    servers.push(server);
    await once(server, 'listening');
    origins[name] = `https://127.0.0.1:${Object(server.address()).port}`;
  }
  project.write({ 'toolc.yaml': { ...SETTINGS, egress: { allow: [new URL(origins.allowed).host] } } });
  return { NODE_EXTRA_CA_CERTS: project.path('cert.pem') };
});

test.each([
  { code_challenge: undefined },
  { prompt: 'none' },
  { response_type: 'token' },
  { request: 'x' },
  { state: ['a', 'b'] },
])('a bad request, %o, leads nobody on to a web address that anyone could have registered', async (parameters) => {
  const redirect_uri = 'https://chat.example/callback';
  const app = await assistant(site.url).register({ redirect_uris: [redirect_uri] });
  const page = await new Browser(site.url).open(app.request({ redirect_uri, ...parameters }).url);
  expect([page.leavesFor, page.text]).toEqual([undefined, expect.stringContaining('That did not work')]);
});

describe('registration', () => {
  test.each([
    ['https://chat.example/callback', 'https://chat.example/callback'],
    ['http://127.0.0.1/callback', 'http://127.0.0.1:4711/callback'],
    ['http://localhost:1234/callback', 'http://localhost:4711/callback'],
    ['http://[::1]/callback', 'http://[::1]:4711/callback'],
    ['com.example.app:/callback', 'com.example.app:/callback'],
    ['cursor://anysphere.cursor-mcp/oauth/callback', 'cursor://anysphere.cursor-mcp/oauth/callback'],
    ['https://localhost:8443/callback', 'https://localhost:8443/callback'],
  ])('%s may redirect to %s', async (registered, redirect_uri) => {
    const app = await assistant(site.url).register({ redirect_uris: [registered] });
    expect(await site.status(await app.connect(site.admin, { redirect_uri }))).toBe(200);
  });

  test.each([
    'javascript:alert(1)',
    'JavaScript://a.b/%0aalert(1)',
    'data:text/html,x',
    'file:///tmp/x',
    'vbscript:x',
    'blob:https://a.example/x',
    'about:blank',
    'ftp://a.example/x',
    'http://chat.example/callback',
    'https://chat.example@other.example/',
    'https://chat.example/#x',
    '/callback',
    7,
  ])('%s is refused', async (uri) => {
    expect(errorOf(await site.app.tryToRegister({ redirect_uris: [uri] }))).toBe('400 invalid_redirect_uri');
  });

  test('every client is public, whatever it asks for', async () => {
    const { status, body } = await site.app.tryToRegister({
      token_endpoint_auth_method: 'client_secret_basic',
      grant_types: ['client_credentials'],
      scope: 'API_KEYS',
      client_id: site.app.id,
      sector_identifier_uri: `${origins.allowed}/sector`,
    });
    expect([status, body.token_endpoint_auth_method, body.client_secret]).toEqual([201, 'none', undefined]);
    expect(body.client_id).not.toBe(site.app.id);
    expect(fetched).toEqual([]);
  });

  test.each(['{', '[]', 'null', '{}'])('the body %s is a 400', async (body) => {
    expect((await site.as().send('POST', '/v1/oauth/register', body)).status).toBe(400);
  });
});

describe('a Client ID Metadata Document', () => {
  const named = (id) => Object.assign(assistant(site.url), { id });

  test('stands for a registration', async () => {
    const app = named(`${origins.allowed}/client.json`);
    const { text } = await site.admin.visit(app.request().url);
    for (const part of ['Published', 'Not affiliated with Office', new URL(app.id).host]) expect(text).toContain(part);
    expect(await site.status((await app.refresh(await app.connect(site.admin))).body)).toBe(200);
  });

  test.each(['/lying', '/moved', '/long'])('at %s is refused', async (path) => {
    const { status, text } = await site.admin.visit(named(origins.allowed + path).request().url);
    expect([status, text]).toEqual([400, expect.stringContaining('invalid_client')]);
  });

  test('is fetched again by the replica that shows the page, if it is still there', async () => {
    const replica = await site.project.serve([], { NODE_EXTRA_CA_CERTS: site.project.path('cert.pem') });
    const statuses = [];
    for (const path of ['/client.json', '/once']) {
      const { url } = await site.admin.visit(named(origins.allowed + path).request().url);
      statuses.push((await site.admin.open(url.replace(site.url, replica.url))).status);
    }
    expect(statuses).toEqual([200, 400]);
    await replica.stop();
  });

  test('is not fetched from a private address that is not allowed', async () => {
    const app = named(`${origins.other}/client.json`);
    expect((await site.admin.visit(app.request().url)).status).toBe(400);
    expect(fetched).not.toContain(app.id);
  });
});

describe('pages', () => {
  test("a client's name is shown as text", async () => {
    const app = await assistant(site.url).register({ client_name: '<img src=x>\u202e' });
    expect((await site.admin.visit(app.request().url)).text).toContain('&lt;img src=x&gt;\\u202e');
  });

  test('cannot be framed, or posted from another site', async () => {
    const { admin, app } = site;
    for (const browser of [new Browser(site.url), admin]) {
      const page = await browser.open(app.request().url);
      expect(page.headers.get('x-frame-options')).toBe('DENY');
      expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
      const fields = browser === admin ? { decision: 'allow' } : { email: admin.email, password: admin.password };
      for (const [change, headers] of [
        [{ form_token: undefined }, {}],
        [{ form_token: 'x'.repeat(43) }, {}],
        [{}, { origin: 'https://other.example' }],
        [{}, { origin: 'null' }],
        [{}, { 'sec-fetch-site': 'same-site' }],
      ])
        expect((await browser.submit(page, { ...fields, ...change }, headers)).status).toBe(403);
    }
  });

  test('a request cannot be approved in another browser than it began in', async () => {
    const { url } = await new Browser(site.url).open(site.app.request().url);
    site.admin.cookies.delete('toolc_consent');
    expect((await site.admin.visit(url)).status).toBe(400);
  });
});

describe('rates', () => {
  test('an account takes ten passwords a minute from one address', async () => {
    site.wait(60_000);
    const { email, password } = site.admin;
    const browser = new Browser(site.url);
    const page = await browser.open(site.app.request().url);
    const wrong = await Promise.all(Array.from({ length: 10 }, () => browser.submit(page, { email, password: 'no' })));
    expect(wrong.map(({ status }) => status)).toEqual(Array(10).fill(401));
    const { status, headers } = await browser.submit(page, { email: email.toUpperCase(), password });
    expect([status, headers.has('retry-after')]).toEqual([429, true]);
    site.wait(60_000);
    expect((await browser.submit(page, { email, password })).text).toContain('Not affiliated');
  });

  test('an address makes 60 registrations a minute, whoever it says it forwards', async () => {
    site.wait(60_000);
    const statuses = [];
    for (let count = 0; count < 61; count++)
      statuses.push((await site.app.tryToRegister({}, { 'x-forwarded-for': `192.0.2.${count}` })).status);
    expect(statuses).toEqual([...Array(60).fill(201), 429]);
  });
});
