import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../support/project.js';
import { ALL_SCOPES, bearer, tenant } from '../tools-api/tenants.js';
import { deploy, eventually } from './support/deployment.js';

const RIGHT = { TOOLC_SECRET: 'the-secret-of-the-fixtures' };
const WRONG = { TOOLC_SECRET: 'another-secret' };

export function secrets(project, store) {
  async function keeping(site) {
    const key = (await site.toolc('keys', 'create', '--scopes', ALL_SCOPES)).stdout.trim();
    let count = 0;
    return async (server) => {
      const api = { name: `shop ${++count}`, type: 'openapi', baseUrl: 'https://shop.example.com' };
      return (await tenant(server.url, key, 'default').send('POST', '/apis', { ...api, authConfig: bearer('a-token') }))
        .status;
    };
  }

  test('of two secrets the first to be used holds, until the other is put in its place', async () => {
    const site = await deploy(project, store);
    const keep = await keeping(site);
    const servers = await Promise.all([site.start(RIGHT), site.start(WRONG)]);
    const statuses = await Promise.all(servers.map(keep));
    expect(statuses.toSorted()).toEqual([201, 503]);
    const readiness = () => Promise.all(servers.map((it) => it.readiness()));
    expect(await readiness()).toEqual(statuses.map((it) => (it === 201 ? 200 : 503)));

    await site.node([CLI, 'secret', 'reset'], statuses[0] === 503 ? RIGHT : WRONG);
    await eventually(readiness).toEqual(statuses.map((it) => (it === 201 ? 503 : 200)));
    expect(await Promise.all(servers.map(keep))).toEqual(statuses.toReversed());
  });

  test("a server without the store's secret keeps no waiting call in the clear", async () => {
    const site = await deploy(project, store);
    const [key, right, bare] = await Promise.all([site.key(), site.start(RIGHT), site.start()]);
    const ask = async (server, id) => (await server.as(key).action('save_confirmed', { id })).status;
    expect([await ask(right, 'a'), await ask(bare, 'b')]).toEqual([403, 503]);
    expect(await site.database.rows('select id from approvals')).toHaveLength(1);
  });

  test("an older store's credentials tell which secret is wrong, even if that one starts first", async () => {
    const site = await deploy(project, store);
    await site.database.execute(readFileSync(new URL(`fixtures/${store.name}/3.sql`, import.meta.url), 'utf8'));
    const keep = await keeping(site);
    const wrong = await site.start(WRONG);
    expect([await wrong.readiness(), await keep(wrong)]).toEqual([503, 503]);
    await eventually(wrong.log).toContain('TOOLC_SECRET');
    const right = await site.start(RIGHT);
    expect([await right.readiness(), await keep(right)]).toEqual([200, 201]);
  });
}
