import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';
import { callOverMcp, eventually, SETTINGS, TOOLS } from './office.js';

const [pair, stranger] = await Promise.all([generateKeyPair('ES256'), generateKeyPair('ES256')]);
const keys = [{ ...(await exportJWK(pair.publicKey)), kid: 'one' }];
let isDown = false;
const provider = createServer(({ url }, response) => {
  const documents = {
    '/realm/.well-known/openid-configuration': { jwks_uri: `${issuer}/keys` },
    '/realm/keys': { keys },
  };
  response.writeHead(isDown ? 503 : documents[url] ? 200 : 404).end(JSON.stringify(documents[url]));
}).listen(0, '127.0.0.1');
await once(provider, 'listening');
afterAll(() => void provider.close());
const issuer = `http://127.0.0.1:${Object(provider.address()).port}/realm`;

const oauth = { issuer, audience: 'office', claims: { org: 'https://example.com/org' }, allowPrivileged: ['API_KEYS'] };
const project = sharedProject({ 'toolc.yaml': { ...SETTINGS, oauth }, ...TOOLS });
let server;
beforeAll(async () => {
  await project.must('generate');
  server = await project.serve();
});

const now = () => Math.floor(Date.now() / 1000);
const usual = {
  iss: issuer,
  aud: 'office',
  sub: 'admin',
  client_id: 'chat',
  [oauth.claims.org]: 'acme',
  scope: 'READ',
};
const claimsWith = (changes = {}) => ({ ...usual, exp: now() + 600, jti: crypto.randomUUID(), ...changes });
const sign = (changes = {}, key = undefined, header = {}) =>
  new SignJWT(claimsWith(changes))
    .setProtectedHeader({ alg: 'ES256', kid: 'one', ...header })
    .sign(key ?? pair.privateKey);
const holding = async (changes = {}) => client(server.url, await sign(changes));

test('clients are sent to the issuer, toolc signs nobody in, and keys go on working', async () => {
  const api = client(server.url, await project.key('--scopes', 'READ'));
  expect((await api.get('/.well-known/oauth-protected-resource')).body.authorization_servers).toEqual([issuer]);
  expect((await api.get('/.well-known/oauth-authorization-server')).status).toBe(404);
  expect((await api.send('POST', '/v1/oauth/register', {})).status).toBe(404);
  expect((await api.call('look')).status).toBe(200);
});

test('a JWT says who is calling', async () => {
  expect((await (await holding()).action('look')).body.data).toEqual({ org: 'acme', subject: 'admin' });
});

test.each(['READ API_KEYS WRITE_WORKSPACE openid', ['READ', 'API_KEYS', 'WRITE_WORKSPACE']].map((it) => [it]))(
  'of the scopes %j, only a listed privileged one is kept',
  async (scope) => {
    expect((await (await holding({ scope })).get('/v1/me')).body.scopes).toEqual(['READ', 'API_KEYS']);
  },
);

test.each(
  Object.entries({
    'another audience': () => sign({ aud: 'other' }),
    'no audience': () => sign({ aud: undefined }),
    'another issuer': () => sign({ iss: `${issuer}2` }),
    'a past expiry': () => sign({ exp: now() - 1 }),
    'no expiry': () => sign({ exp: undefined }),
    'a start to come': () => sign({ nbf: now() + 300 }),
    'no organization': () => sign({ [oauth.claims.org]: undefined }),
    'a list of organizations': () => sign({ [oauth.claims.org]: ['acme'] }),
    'no subject': () => sign({ sub: undefined }),
    'no signature': () => new UnsecuredJWT(claimsWith()).encode(),
    "another's signature": () => sign({}, stranger.privateKey),
    'an unknown key': () => sign({}, stranger.privateKey, { kid: 'two' }),
    'the public key as a secret': () => sign({}, Buffer.from(JSON.stringify(keys[0])), { alg: 'HS256' }),
    "an ID token's hash of the access token": () => sign({ at_hash: 'x' }),
    "Keycloak's mark of an ID token": () => sign({ typ: 'ID' }),
    "Cognito's mark of an ID token": () => sign({ token_use: 'id' }),
    'the type of a logout token': () => sign({}, undefined, { typ: 'logout+jwt' }),
    'parts that are not JSON': () => 'a.b.c',
  }),
)('a JWT with %s is a 401', async (_, make) => {
  const { status, headers } = await client(server.url, await make()).get('/v1/me');
  expect([status, headers.get('www-authenticate')]).toEqual([401, expect.stringContaining('error="invalid_token"')]);
});

test.each(['JWT', 'at+jwt', 'application/at+JWT'])('an access token may have the type %s', async (typ) => {
  const token = await sign({ typ: 'Bearer', token_use: 'access', nonce: 'n' }, undefined, { typ });
  expect((await client(server.url, token).get('/v1/me')).status).toBe(200);
});

test('a missing scope is a challenge, and a send tool is not found', async () => {
  expect((await callOverMcp(await holding(), 'save')).headers.get('www-authenticate')).toContain('scope="READ WRITE"');
  expect((await (await holding({ scope: 'WRITE', canSend: true })).action('mail')).status).toBe(404);
});

test('a retry key belongs to the organization, the subject and the client', async () => {
  const runs = [];
  for (const changes of [{}, {}, { sub: 'second' }, { client_id: 'other' }, { [oauth.claims.org]: 'other' }]) {
    const api = await holding({ scope: 'WRITE', ...changes });
    runs.push((await api.action('save', {}, { 'idempotency-key': 'k' })).body.data.run);
  }
  expect(runs.map((run) => runs.indexOf(run))).toEqual([0, 0, 2, 3, 4]);
});

test('while the issuer is down the answer is 503, and then it recovers', async () => {
  isDown = true;
  const api = client((await project.serve()).url, await sign());
  expect((await api.get('/v1/me')).body.code).toBe('service_unavailable');
  isDown = false;
  await eventually(async () => (await api.get('/v1/me')).status).toBe(200);
});
