import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { accessToken } from '../../scripts/sign-in.js';
import { assistant, REDIRECT_URI, tickedOn } from '../support/oauth.js';
import { callOverMcp, errorOf, eventually, office } from './office.js';

const site = office();
const BOTH = { scope: 'READ WRITE' };
const PRIVILEGED = ['SEND_CAMPAIGNS', 'API_KEYS', 'WRITE_WORKSPACE'];
const answerOf = (page) => Object.fromEntries(page.leavesFor?.searchParams ?? []);

test('a 401 leads to the metadata of the resource and of the authorization server', async () => {
  const { url } = site;
  const metadata = '/.well-known/oauth-protected-resource';
  const challenge = (await callOverMcp(site.as(), 'look')).headers.get('www-authenticate');
  expect(challenge).toBe(`Bearer resource_metadata="${url}${metadata}/v1/mcp"`);
  expect((await site.as().get(metadata)).body.resource).toBe(url);
  expect((await site.as().get(`${metadata}/v1/mcp`)).body).toMatchObject({
    resource: `${url}/v1/mcp`,
    authorization_servers: [url],
    scopes_supported: ['READ', 'WRITE'],
  });
  expect((await site.as().get('/.well-known/oauth-authorization-server')).body).toMatchObject({
    issuer: url,
    authorization_endpoint: `${url}/v1/oauth/authorize`,
    token_endpoint: `${url}/v1/oauth/token`,
    registration_endpoint: `${url}/v1/oauth/register`,
    revocation_endpoint: `${url}/v1/oauth/revoke`,
    scopes_supported: ['READ', 'WRITE'],
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
  });
});

test.each(['other.example', 'localhost:99999'])('no address is made of the Host %s', async (host) => {
  const { statusCode, body } = await request(`${site.url}/.well-known/oauth-authorization-server`, {
    headers: { host },
  });
  expect([statusCode, await body.text()]).toEqual([503, expect.stringContaining('TOOLC_PUBLIC_URL')]);
});

test('an approval gives a token that works on MCP and on the tool surface', async () => {
  const { app, admin } = site;
  const { url, exchange } = app.request({ ...BOTH, state: 'a b' });
  const consent = await admin.visit(url);
  for (const text of ['Not affiliated with Office', '127.0.0.1:8976', 'acme', 'Read notes'])
    expect(consent.text).toContain(text);
  const answer = answerOf(await admin.submit(consent, { decision: 'allow', scope: tickedOn(consent) }));
  expect(answer).toEqual({ code: expect.any(String), state: 'a b', iss: site.url });

  const { body } = await app.token({ ...exchange, code: answer.code });
  const secret = expect.any(String);
  expect(body).toEqual({
    access_token: secret,
    refresh_token: secret,
    token_type: 'Bearer',
    expires_in: 3600,
    ...BOTH,
  });
  const api = site.as(body);
  expect((await api.get('/v1/me')).body).toEqual({
    organization_id: 'acme',
    auth_type: 'oauth',
    scopes: ['READ', 'WRITE'],
  });
  expect(await api.names()).toEqual(['erase', 'look', 'need', 'save']);
  expect((await callOverMcp(api, 'look')).body.result.content[0].text).toContain('"org":"acme"');
  expect(await site.status(body.refresh_token)).toBe(401);
});

test('a denial goes back to the client, and cannot be answered again', async () => {
  const consent = await site.admin.visit(site.app.request().url);
  expect(answerOf(await site.admin.submit(consent, { decision: 'deny' })).error).toBe('access_denied');
  expect((await site.admin.submit(consent, { decision: 'allow' })).status).toBe(400);
});

describe('scopes', () => {
  test.each([
    [undefined, undefined, ['READ']],
    ['openid profile offline_access', undefined, ['READ']],
    ['openid WRITE offline_access', undefined, ['WRITE']],
    ['WRITE BILLING UNHEARD_OF', undefined, ['WRITE']],
    ['READ WRITE', ['WRITE'], ['WRITE']],
    ['READ WRITE', [], []],
    ['READ', ['READ', 'WRITE'], ['READ']],
    [PRIVILEGED.join(' '), PRIVILEGED, []],
    [`READ ${PRIVILEGED.join(' ')}`, undefined, ['READ']],
  ])('asking for %j and ticking %j grants %j, before and after a refresh', async (scope, ticked, granted) => {
    const first = await site.app.connect(site.admin, { scope }, ticked);
    for (const tokens of [first, (await site.app.refresh(first)).body])
      expect([tokens.scope, await site.scopes(tokens)]).toEqual([granted.join(' '), granted]);
  });

  test('a refresh can narrow them, and not widen them', async () => {
    const { body } = await site.app.refresh(await site.app.connect(site.admin, BOTH), { scope: 'READ' });
    expect(await site.scopes(body)).toEqual(['READ']);
    const narrow = await site.app.connect(site.admin);
    expect(await site.scopes((await site.app.refresh(narrow, BOTH)).body)).toEqual(['READ']);
  });

  test('MCP challenges only for a scope that can be granted', async () => {
    const api = site.as(await site.app.connect(site.admin));
    for (const [name, text] of [['save'], ['need', 'WRITE']]) {
      const { status, headers } = await callOverMcp(api, name, { text });
      expect(status).toBe(403);
      expect(headers.get('www-authenticate')).toMatch(
        /^Bearer resource_metadata=".+", error="insufficient_scope", scope="READ WRITE"$/,
      );
    }
    for (const [name, text] of [['rename'], ['bill'], ['need', 'API_KEYS']]) {
      const { status, headers, body } = await callOverMcp(api, name, { text });
      expect([status, headers.get('www-authenticate'), body.result.isError]).toEqual([200, null, true]);
      expect(body.result.content[0].text).toMatch(/^forbidden/);
    }
  });

  test('no token runs a send tool', async () => {
    const api = site.as(await accessToken(site.url, site.admin.email, site.admin.password, 'WRITE SEND_CAMPAIGNS'));
    expect((await api.action('save')).status).toBe(200);
    expect([(await api.call('mail')).status, (await api.action('mail')).status]).toEqual([404, 404]);
    expect((await callOverMcp(api, 'mail')).body.error.code).toBe(-32602);
  });
});

describe('resource', () => {
  test.each(['', '/', '/v1/mcp', '/v1/mcp/', '/v1/mcp?toolsets=a', '/v1/ai/tools'])(
    '%j is this server',
    async (path) => {
      const resource = site.url + path;
      const first = await site.app.token({ ...(await site.app.approved(site.admin, { resource })), resource });
      const second = await site.app.refresh(first.body, { resource });
      expect([await site.scopes(first.body), await site.scopes(second.body)]).toEqual([['READ'], ['READ']]);
    },
  );

  test('another is refused at each step', async () => {
    const { app, admin } = site;
    const resource = 'https://other.example/v1/mcp';
    expect(answerOf(await admin.visit(app.request({ resource }).url)).error).toBe('invalid_target');
    expect(errorOf(await app.token({ ...(await app.approved(admin)), resource }))).toBe('400 invalid_target');
    expect(errorOf(await app.refresh(await app.connect(admin), { resource }))).toBe('400 invalid_target');
  });

  test('a server with the same store and another address refuses the token', async () => {
    const other = await site.project.serve([], { TOOLC_PUBLIC_URL: 'https://other.example' });
    const { access_token } = await site.app.connect(site.admin);
    const { status, headers } = await fetch(`${other.url}/v1/me`, {
      headers: { authorization: `Bearer ${access_token}` },
    });
    expect([status, headers.get('www-authenticate')]).toEqual([401, expect.stringContaining('error="invalid_token"')]);
    await other.stop();
  });
});

describe('bad requests', () => {
  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ prompt: 'none' }, 'consent_required'],
  ])('authorizing with %j is %s', async (parameters, error) => {
    expect(answerOf(await site.admin.visit(site.app.request(parameters).url)).error).toBe(error);
  });

  test.each([{ redirect_uri: 'https://other.example/callback' }, { client_id: '<i>nobody' }])(
    'authorizing with %j redirects nowhere',
    async (parameters) => {
      const { status, leavesFor, headers, text } = await site.admin.visit(site.app.request(parameters).url);
      expect([status, leavesFor, headers.get('x-frame-options')]).toEqual([400, undefined, 'DENY']);
      expect(text).not.toContain('<i>');
    },
  );

  test.each([
    { code_verifier: 'x'.repeat(43) },
    { code_verifier: undefined },
    { redirect_uri: `${REDIRECT_URI}/other` },
    { code: 'x'.repeat(43) },
  ])('a token request with %j is invalid_grant', async (change) => {
    expect(errorOf(await site.app.token({ ...(await site.app.approved(site.admin)), ...change }))).toBe(
      '400 invalid_grant',
    );
  });

  test("another client cannot use or revoke a client's code or tokens", async () => {
    const { app, admin } = site;
    const other = await assistant(site.url).register();
    expect(errorOf(await app.token({ ...(await app.approved(admin)), client_id: other.id }))).toBe('400 invalid_grant');
    const tokens = await app.connect(admin);
    expect(errorOf(await other.refresh(tokens))).toBe('400 invalid_grant');
    await other.revoke(tokens.refresh_token);
    expect((await app.refresh(tokens)).status).toBe(200);
  });
});

describe('a grant ends', () => {
  async function expectEnded(tokens) {
    await eventually(() => site.status(tokens)).toBe(401);
    expect(errorOf(await site.app.refresh(tokens))).toBe('400 invalid_grant');
  }

  test('when its code is used again', async () => {
    const fields = await site.app.approved(site.admin);
    const { body } = await site.app.token(fields);
    expect(errorOf(await site.app.token(fields))).toBe('400 invalid_grant');
    await expectEnded(body);
  });

  test.each(['access_token', 'refresh_token'])('when its %s is revoked', async (name) => {
    const tokens = await site.app.connect(site.admin);
    expect((await site.app.revoke(tokens[name])).status).toBe(200);
    await expectEnded(tokens);
  });

  test('when its person is removed, having followed their role', async () => {
    const second = await site.hire('second', 'admin');
    const tokens = await site.app.connect(second, BOTH);
    await site.project.must('users', 'set-role', second.email, 'viewer');
    await eventually(() => site.scopes(tokens)).toEqual(['READ']);
    expect((await callOverMcp(site.as(tokens), 'save')).body.result.isError).toBe(true);
    expect(tickedOn(await second.visit(site.app.request(BOTH).url))).toEqual(['READ']);
    await site.project.must('users', 'remove', second.email);
    await expectEnded(tokens);
  });

  test('when its person is given a new password', async () => {
    const third = await site.hire('third', 'viewer');
    const tokens = await site.app.connect(third);
    const password = await site.project.must('users', 'reset-password', third.email);
    await expectEnded(tokens);
    expect((await third.visit(site.app.request().url)).status).toBe(401);
    expect(tickedOn(await third.openAs(site.app.request().url, third.email, password))).toEqual(['READ']);
  });
});

test('a retry key belongs to the grant', async () => {
  const save = async (tokens) => (await site.as(tokens).action('save', {}, { 'idempotency-key': 'k' })).body.data.run;
  const tokens = await site.app.connect(site.admin, BOTH);
  const run = await save(tokens);
  expect(await save((await site.app.refresh(tokens)).body)).toBe(run);
  expect(await save(await site.app.connect(site.admin, BOTH))).not.toBe(run);
});

test('the rate belongs to the grant', async () => {
  const left = async (tokens) => (await site.as(tokens).get('/v1/me')).headers.get('x-ratelimit-remaining');
  const tokens = await site.app.connect(site.admin);
  expect(await left(tokens)).toBe('499');
  expect(await left((await site.app.refresh(tokens)).body)).toBe('498');
  expect(await left(await site.app.connect(site.admin))).toBe('499');
});

describe('time', () => {
  const [MINUTE, DAY] = [60_000, 86_400_000];

  test('a code lasts a minute, an access token an hour, and a refresh token 90 days from its issue', async () => {
    const { app, admin } = site;
    const [first, idle, late] = [await app.connect(admin), await app.connect(admin), await app.approved(admin)];
    site.wait(MINUTE);
    expect(errorOf(await app.token(late))).toBe('400 invalid_grant');
    site.wait(58 * MINUTE);
    expect(await site.status(first)).toBe(200);
    site.wait(MINUTE);
    expect(await site.status(first)).toBe(401);
    site.wait(90 * DAY - 61 * MINUTE);
    const second = (await app.refresh(first)).body;
    site.wait(MINUTE);
    expect(errorOf(await app.refresh(idle))).toBe('400 invalid_grant');
    site.wait(89 * DAY);
    expect(await site.status((await app.refresh(second)).body)).toBe(200);
  });

  test('a registration that is not used expires in a day', async () => {
    const [used, unused] = [await assistant(site.url).register(), await assistant(site.url).register()];
    await used.connect(site.admin);
    site.wait(DAY);
    expect((await site.admin.visit(unused.request().url)).text).toContain('invalid_client');
    expect(await site.status(await used.connect(site.admin))).toBe(200);
  });
});
