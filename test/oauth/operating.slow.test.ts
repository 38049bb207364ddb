import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { assistant } from '../support/oauth.js';
import { errorOf, office, SETTINGS } from './office.js';

const it = office();

describe.each([
  ['RefreshToken', 'insert', `new.content like '%"RefreshToken"%'`],
  ['AccessToken', 'insert', `new.content like '%"AccessToken"%'`],
  ['used token', 'update of marked_at', 'true'],
])('a refresh whose %s cannot be stored', (_, event, condition) => {
  test('can be tried again, however much later', async () => {
    const tokens = await it.app.connect(it.admin);
    const db = new Database(it.project.path('.toolc/toolc.db'));
    db.exec(`create trigger full before ${event} on tickets when ${condition} begin select raise(abort, 'full'); end`);
    const failed = await it.app.refresh(tokens);
    db.exec('drop trigger full').close();
    expect(errorOf(failed)).toMatch(/^50[03] server_error$/);
    expect(failed.text).not.toContain('_token');
    it.wait(3 * 60_000);
    const again = await it.app.refresh(tokens);
    expect([again.status, await it.status(again.body)]).toEqual([200, 200]);
  });
});

test('a role that is taken out of toolc.yaml covers nothing', async () => {
  const tokens = await it.app.connect(it.admin);
  it.project.write({ 'toolc.yaml': { ...SETTINGS, roles: { viewer: ['READ'] } } });
  const holder = client((await it.project.serve()).url, tokens.access_token);
  expect([(await holder.get('/v1/me')).body.scopes, (await holder.call('look')).status]).toEqual([[], 403]);
});

describe('the limit on registrations from one address', () => {
  /** Whether more than a minute's worth get by. Twice that many are tried, since a minute may end among them. */
  async function isLimited(app, forwardedFor) {
    for (let n = 1; n <= 121; n++)
      if ((await app.tryToRegister({ redirect_uris: [] }, { 'x-forwarded-for': forwardedFor(n) })).status === 429)
        return true;
    return false;
  }

  test('pays no heed to X-Forwarded-For without a proxy', async () => {
    const { url } = await it.project.serve();
    expect(await isLimited(assistant(url), (n) => `192.0.2.${n}`)).toBe(true);
  });

  test.each([
    ['whatever comes before it', (n) => `192.0.2.${n}, 198.51.100.1`],
    ['whatever its port', (n) => `198.51.100.2:${40_000 + n}`],
    ['and all of an IPv6 network', (n) => (n % 2 ? `2001:db8:0:1::${n}` : `[2001:db8:0:1::${n}]:443`)],
  ])("counts the proxy's entry, %s", async (_, forwardedFor) => {
    const app = assistant((await it.project.serve([], { TOOLC_PUBLIC_URL: 'https://tools.example.com' })).url);
    expect(await isLimited(app, forwardedFor)).toBe(true);
    expect((await app.tryToRegister({}, { 'x-forwarded-for': '203.0.113.1' })).status).toBe(201);
  });
});
