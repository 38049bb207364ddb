import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assistant, Browser, REDIRECT_URI } from '../support/oauth.js';
import { errorOf, office } from './office.js';

const site = office();
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const basic = (id, secret) => ({ authorization: `Basic ${btoa(`${id}:${secret}`)}` });
const post = (body, headers) => site.as().send('POST', '/v1/oauth/token', body, headers);
const form = (fields) => String(new URLSearchParams(fields));

test.each([
  ['read write', ['READ']],
  ['claudeai', ['READ']],
  ['mcp:tools "all" é', ['READ']],
  ['', ['READ']],
  [' ', ['READ']],
  ['READ,WRITE', ['READ', 'WRITE']],
  [' READ,  WRITE ', ['READ', 'WRITE']],
  ['READ+WRITE', ['READ', 'WRITE']],
  [['WRITE', 'openid'], ['WRITE']],
  ['constructor __proto__', ['READ']],
])('a client that always sends the scope %j gets %j', async (scope, granted) => {
  const { body } = await site.app.token({ ...(await site.app.approved(site.admin, { scope })), scope });
  const refreshed = (await site.app.refresh(body, { scope })).body;
  expect([await site.scopes(body), await site.scopes(refreshed)]).toEqual([granted, granted]);
});

test('whatever scope a refresh names, it works and gives no more than was granted', async () => {
  const tokens = await site.app.connect(site.admin, { scope: 'READ WRITE' }, ['READ']);
  const word = fc.oneof(fc.constantFrom('READ', 'WRITE', 'API_KEYS', 'offline_access', ' ', ','), fc.string());
  const property = fc.asyncProperty(fc.array(word), async (words) => {
    expect((await site.app.refresh(tokens, { scope: words.join(' ') })).body.scope).toBe('READ');
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  { prompt: 'consent', scope: 'offline_access' },
  { prompt: 'select_account' },
  { prompt: 'login consent', max_age: '0' },
  { nonce: 'n', acr_values: 'a', id_token_hint: 'x', claims: '{', ui_locales: 'en-US', login_hint: 'a@example.com' },
  { access_type: 'offline', audience: 'other', client_secret: 'x', response_mode: 'query' },
  { resource: '', state: '' },
  { response_type: ['code', 'code'] },
])('authorizing with %j works', async (parameters) => {
  expect(await site.scopes(await site.app.connect(site.admin, parameters))).toEqual(['READ']);
});

test('this server may be named twice', async () => {
  const resource = [`${site.url}/v1/mcp#top`, site.url.toUpperCase()];
  const tokens = await site.app.connect(site.admin, { resource });
  expect((await site.app.refresh(tokens, { resource })).status).toBe(200);
});

test.each([
  ['a secret', (fields) => post(form({ ...fields, client_secret: 'undefined' }), FORM)],
  ['its id as Basic', ({ client_id, ...fields }) => post(form(fields), { ...FORM, ...basic(client_id, '') })],
  ['Basic as well', (fields) => post(form(fields), { ...FORM, ...basic(fields.client_id, 'None') })],
  ['its old token', (fields) => post(form(fields), { ...FORM, authorization: 'Bearer old' })],
  ['JSON', (fields) => post({ ...fields, client_secret: null })],
])('a client that sends %s gets tokens, and still needs its verifier and its own id', async (_, send) => {
  const fields = await site.app.approved(site.admin);
  const other = await assistant(site.url).register();
  for (const change of [{ code_verifier: 'x'.repeat(43) }, { client_id: other.id }])
    expect(errorOf(await send({ ...fields, ...change }))).toBe('400 invalid_grant');
  const { refresh_token } = (await send(fields)).body;
  const { body } = await send({ grant_type: 'refresh_token', client_id: site.app.id, refresh_token });
  expect(await site.status(body)).toBe(200);
});

test('a refresh need not name its client', async () => {
  expect((await site.app.refresh(await site.app.connect(site.admin), { client_id: undefined })).status).toBe(200);
});

test.each([
  { grant_types: ['authorization_code', 'urn:ietf:params:oauth:grant-type:device_code'], application_type: 'web' },
  { token_endpoint_auth_method: 'client_secret_post', scope: 'claudeai', response_types: ['code', 'token'] },
  { client_name: null, logo_uri: '', client_uri: null, contacts: 'someone', scope: '', jwks: null },
  { client_name: '', resource: 'x', software_statement: 'x', token_endpoint_auth_method: 'private_key_jwt' },
])('a client that registers with %j signs in', async (metadata) => {
  const app = await assistant(site.url).register(metadata);
  expect(await site.status(await app.connect(site.admin))).toBe(200);
});

test.each([
  ['http://127.0.0.1:33418', 'http://127.0.0.1:4711/', 200],
  ['http://127.0.0.1/', 'http://127.0.0.1:4711', 200],
  ['https://chat.example', 'https://chat.example/', 200],
  ['https://chat.example', 'https://chat.example:8443/', 400],
  ['https://chat.example/back', 'https://chat.example/back/', 400],
  ['https://chat.example/', 'https://chat.example.other.example/', 400],
])('a client that registered %s and asks to return to %s is shown a %i', async (registered, redirect_uri, status) => {
  const app = await assistant(site.url).register({ redirect_uris: [registered] });
  expect((await site.admin.visit(app.request({ redirect_uri }).url)).status).toBe(status);
});

test('a registration has a limit on its size', async () => {
  const redirect_uris = ['a', 'b', 'c'].map((it) => `${REDIRECT_URI}/${it.repeat(1500)}`);
  expect((await site.app.tryToRegister({ redirect_uris })).body.error_description).toContain('4096 bytes');
});

test('of registrations and authorizations that come to nothing only the newest are kept, and a client in use stays', async () => {
  await site.app.connect(site.admin);
  const db = new Database(site.project.path('.toolc/toolc.db'));
  const begin = async (url) => new Browser(url).open((await assistant(url).register()).request().url);
  await begin(site.url);
  const kinds = ['%redirect_uris%', '%"Interaction"%'];
  const owners = kinds.map((kind) =>
    db.prepare('select owner from tickets where content like ? and owner is not null').pluck().get(kind),
  );
  const flood = db.prepare(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 6000)
    insert into tickets (id, owner, content, expires_at) select $owner || i, $owner, '{}', $now + i from n`);
  for (const owner of owners) flood.run({ owner, now: Date.now() + 600_000 });

  expect((await begin((await site.project.serve()).url)).text).toContain('name="password"');
  const count = db.prepare('select count(*) from tickets where owner = ?').pluck();
  expect(owners.map((owner) => count.get(owner))).toEqual([5000, 5000]);
  db.close();
  expect(await site.status(await site.app.connect(site.admin))).toBe(200);
});
