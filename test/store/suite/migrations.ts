import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { accessToken } from '../../../scripts/sign-in.js';
import { CLI } from '../../support/project.js';
import { deploy, keyed, wordOf } from '../support/deployment.js';

/** The fixtures hold its hash. */
const STORED_KEY = `toolc_${'0'.repeat(48)}`;
const STORED_TOKEN = '2'.repeat(43);
const REVOKED_KEY = `toolc_${'1'.repeat(48)}`;

export function migrations(project, store) {
  const folder = new URL(`../fixtures/${store.name}/`, import.meta.url);
  const versions = readdirSync(folder)
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);

  async function fresh() {
    const site = await deploy(project, store);
    await site.key();
    return site;
  }

  test('every version has a fixture', async () => {
    const [{ version }] = await (await fresh()).database.rows('select version from schema_version');
    expect(versions).toEqual(Array.from({ length: version }, (_, index) => index + 1));
  });

  test.each(versions)('a database of version %i opens whole', async (version) => {
    const site = await deploy(project, store);
    await site.database.execute(readFileSync(new URL(`${version}.sql`, folder), 'utf8'));
    expect(await site.database.rows('select version from schema_version')).toEqual([{ version }]);

    expect(JSON.parse((await site.toolc('keys', 'list', '--format', 'json')).stdout)).toMatchObject([
      { name: 'agent', org: 'acme', scopes: ['WORK'], canSend: true, rate: 600, createdAt: '2025-01-01T00:00:00.000Z' },
      { name: 'retired', limits: { mailbox: ['a'] }, status: 'revoked' },
    ]);
    expect(await site.database.structure()).toEqual(await (await fresh()).database.structure());
    // Asked before a server starts, which would clear so old a record.
    const audit = JSON.parse((await site.toolc('audit', '--format', 'json')).stdout);
    expect(audit).toMatchObject(version < 2 ? [] : [{ tool: 'save', outcome: 'ok' }]);

    const server = await site.start({ TOOLC_SECRET: 'the-secret-of-the-fixtures' });
    const save = (id, key = STORED_KEY) => server.as(key).action('save', { id }, keyed(id));
    expect(wordOf(await save('new', REVOKED_KEY))).toBe('unauthorized');
    expect([wordOf(await save('new')), wordOf(await save('new'))]).toEqual(['ok', 'replayed']);
    if (version >= 2) {
      expect((await save('done')).body).toEqual({ data: { run: 'stored' } });
      expect(wordOf(await save('lost'))).toBe('idempotency_outcome_unknown');
    }
    if (version >= 3) {
      expect((await server.as(STORED_KEY).action('spell_token')).body).toEqual({ data: [...'stored-token'] });
      const me = async (token) => (await server.as(token).get('/v1/me')).body;
      for (const token of [
        STORED_TOKEN,
        await accessToken(server.url, 'admin@example.com', 'the-password-of-the-fixtures'),
      ])
        expect(await me(token)).toEqual({ organization_id: 'acme', auth_type: 'oauth', scopes: ['WORK'] });
    }
    expect(site.runs()).toEqual(['new']);
  });

  test('processes that start at once on an empty database all come up', async () => {
    const site = await deploy(project, store);
    const [key, ...servers] = await Promise.all([site.key(), ...Array.from({ length: 6 }, () => site.start())]);
    for (const server of servers) {
      expect((await server.as(key).call('save', { id: 'a' }, keyed('k'))).status).toBe(200);
      expect(server.log()).not.toContain('"level":"error"');
    }
    expect(site.runs()).toEqual(['a']);
    expect(await site.database.rows('select version from schema_version')).toHaveLength(1);
  });

  test('a database from a newer toolc is refused, and left unchanged', async () => {
    const site = await fresh();
    await site.database.execute('update schema_version set version = version + 1');
    const before = await site.database.content();
    for (const args of [
      [CLI, 'serve', '--port', '0'],
      ['build/server.js'],
      [CLI, 'keys', 'list'],
      [CLI, 'keys', 'create', '--scopes', 'WORK'],
    ]) {
      const refusal = { code: 2, stdout: '', stderr: expect.stringContaining('from a newer toolc') };
      expect(await site.node(args, { PORT: '0' })).toEqual(refusal);
    }
    expect(await site.database.content()).toBe(before);
  });
}
