import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assistant, person } from '../../support/oauth.js';
import { deploy, eventually, tally, wordOf } from '../support/deployment.js';

const SITE = 'https://tools.example/agent';

export function signIn(project, store) {
  /** Two replicas behind a proxy that gives them requests in turn. */
  async function replicated() {
    const site = await deploy(project, store);
    const email = 'admin@example.com';
    const password = (await site.toolc('users', 'add', email, '--role', 'worker')).stdout.trim();
    const servers = await Promise.all([0, 1].map(() => site.start({ TOOLC_PUBLIC_URL: SITE })));
    let turn = 0;
    const route = (url) => url.replace(SITE, servers[turn++ % 2].url);
    const app = await assistant(SITE, route).register();
    const statuses = ({ access_token }) =>
      Promise.all(servers.map(async (it) => (await it.as(access_token).get('/v1/me')).status));
    return { site, servers, app, statuses, admin: person(SITE, { email, password }, route) };
  }

  test('a flow goes from replica to replica, and leaves no secret in the database', async () => {
    const { site, app, admin, statuses } = await replicated();
    const fields = await app.approved(admin);
    const first = (await app.token(fields)).body;
    const second = (await app.refresh(first)).body;
    expect(await statuses(second)).toEqual([200, 200]);

    // SQLite's newest pages are in a file of their own.
    const dir = site.database.env.TOOLC_STATE_DIR;
    const bytes = dir
      ? readdirSync(dir)
          .map((name) => readFileSync(join(dir, name), 'latin1'))
          .join('')
      : await site.database.content();
    expect(bytes).toContain(admin.email);
    const tokens = [first, second].flatMap((it) => [it.access_token, it.refresh_token]);
    for (const secret of [...tokens, fields.code, admin.password, admin.cookies.get('toolc_session')])
      expect(bytes.includes(secret), secret).toBe(false);

    await app.revoke(second.refresh_token);
    await eventually(() => statuses(second)).toEqual([401, 401]);
  });

  test('a code, a refresh token and an approval each work at most once in a race', async () => {
    const { site, servers, app, admin, statuses } = await replicated();
    const race = (work) => Promise.all(Array.from({ length: 6 }, (_, index) => work(index)));
    for (let round = 0; round < 3; round++) {
      const [fields, tokens] = [await app.approved(admin), await app.connect(admin)];
      for (const answers of [await race(() => app.token(fields)), await race(() => app.refresh(tokens))]) {
        const given = answers.filter(({ body }) => body.error !== 'invalid_grant');
        expect([[], [200]]).toContainEqual(given.map(({ status }) => status));
        for (const { body } of given) await eventually(() => statuses(body)).toEqual([401, 401]);
      }
    }

    const { access_token } = await app.connect(admin);
    const call = (index) => servers[index % 2].as(access_token).call('save_confirmed', { id: 'a' });
    await admin.submit(await admin.visit((await call(0)).body.confirm_url), { decision: 'allow' });
    expect(tally((await race(call)).map(wordOf))).toEqual({ ok: 1, reauth_required: 5 });
    expect(site.runs()).toEqual(['a']);
  });
}
