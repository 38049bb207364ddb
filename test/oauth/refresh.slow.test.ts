import { expect, test } from 'vitest';
import { assistant as officialClient, SDKS } from '../support/assistant.js';
import { client } from '../support/http.js';
import { assistant, person, REDIRECT_URI, tickedOn } from '../support/oauth.js';
import { errorOf, eventually, office } from './office.js';

const site = office();
const MINUTE = 60_000;

const endings = async () =>
  JSON.parse(await site.project.must('audit', '--format', 'json')).filter(({ tool }) =>
    tool?.startsWith('grant ended'),
  );

test.each(Object.keys(SDKS))('the official client %s makes calls at once across each expiry', async (sdk) => {
  let refreshes = 0;
  const counting = (url, init) => {
    if (String(init?.body).includes('grant_type=refresh_token')) refreshes++;
    return fetch(url, init);
  };
  const app = officialClient(`${site.url}/v1/mcp`, { sdk, redirectUrl: REDIRECT_URI, fetch: counting });
  const consent = await site.admin.visit(await app.begin());
  await app.finish((await site.admin.submit(consent, { decision: 'allow', scope: tickedOn(consent) })).leavesFor.href);
  const mcp = await app.connect();
  app.held.signInAt = undefined;
  for (let hour = 0; hour < 3; hour++) {
    site.wait(61 * MINUTE);
    const results = await Promise.all(Array.from({ length: 5 }, () => mcp.callTool({ name: 'look', arguments: {} })));
    expect(results.map(({ content }) => content[0].text)).toEqual(Array(5).fill(expect.stringContaining('acme')));
  }
  expect(refreshes).toBeGreaterThanOrEqual(3);
  expect(app.held.signInAt).toBeUndefined();
});

test('whichever answer of a race between replicas is kept, it works and refreshes an hour later', async () => {
  const env = { NODE_OPTIONS: '--require ./clock.cjs', TOOLC_PUBLIC_URL: 'https://tools.example.com' };
  const replicas = await Promise.all([site.project.serve([], env), site.project.serve([], env)]);
  const routes = replicas.map((it) => (url) => url.replace(env.TOOLC_PUBLIC_URL, it.url));
  const apps = routes.map((route) => assistant(env.TOOLC_PUBLIC_URL, route));
  apps[1].id = (await apps[0].register()).id;
  const first = await apps[0].connect(person(env.TOOLC_PUBLIC_URL, site.admin, routes[0]));

  const answers = await Promise.all([...apps, ...apps].map((app) => app.refresh(first)));
  for (const { body } of answers)
    for (const { url } of replicas) expect((await client(url, body.access_token).get('/v1/me')).status).toBe(200);
  site.wait(61 * MINUTE);
  for (const { body } of answers) expect((await apps[1].refresh(body)).status).toBe(200);
  await Promise.all(replicas.map((it) => it.stop()));
});

test('the two minutes run from the first use, after which reuse ends that grant alone and the audit says why', async () => {
  const { app, admin } = site;
  const [first, other] = [await app.connect(admin), await app.connect(admin)];
  const second = (await app.refresh(first)).body;
  site.wait(1.5 * MINUTE);
  const third = (await app.refresh(first)).body;
  expect(await site.status(third)).toBe(200);
  site.wait(0.6 * MINUTE);
  const reuse = await app.refresh(first);
  expect(errorOf(reuse)).toBe('400 invalid_grant');
  for (const tokens of [second, third]) {
    await eventually(() => site.status(tokens)).toBe(401);
    expect(errorOf(await app.refresh(tokens))).toBe('400 invalid_grant');
  }
  expect(await site.status(other)).toBe(200);
  const tool = 'grant ended: a refresh token was reused more than 2 minutes after its first use';
  await eventually(endings).toMatchObject([{ org: 'acme', tool, request_id: reuse.headers.get('x-request-id') }]);
});

test('a revoked refresh token has no two minutes', async () => {
  const first = await site.app.connect(site.admin);
  await site.app.revoke((await site.app.refresh(first)).body.refresh_token);
  expect(errorOf(await site.app.refresh(first))).toBe('400 invalid_grant');
});
