import { expect, test } from 'vitest';
import { eventually, inParallel, keyed, serving, tally, wordOf } from '../support/deployment.js';

const HOUR_MS = 3_600_000;

export function upkeep(project, store) {
  test('a claim holds for 24 hours, and then its key runs again, once', async () => {
    const { site, api } = await serving(project, store);
    const save = async () => wordOf(await api.call('save', { id: 'a' }, keyed('k')));
    const age = (hours) => site.database.execute(`update claims set expires_at = expires_at - ${hours * HOUR_MS}`);
    expect(await save()).toBe('ok');
    await age(23);
    expect(await save()).toBe('replayed');
    await age(1);
    expect(tally(await Promise.all(Array.from({ length: 10 }, save))).ok).toBe(1);
    expect(await save()).toBe('replayed');
    expect(site.runs()).toEqual(['a', 'a']);
  });

  test('what has expired is cleared, however much there is, and nothing else', async () => {
    const { site, server, key, api } = await serving(project, store);
    const { rows, execute } = site.database;
    const ids = Array.from({ length: 1100 }, (_, index) => `old-${index}`);
    await inParallel(ids, 50, (id) => api.call('save', { id }, keyed(id)));
    await server.stop('SIGTERM');
    expect(await rows('select at from audit')).toHaveLength(ids.length);
    await execute(`
      update claims set expires_at = expires_at - ${23 * HOUR_MS};
      update audit set at = at - ${47 * HOUR_MS}`);

    const second = await site.start();
    expect(wordOf(await second.as(key).call('save_other', { id: 'new' }, keyed('new')))).toBe('ok');
    await second.stop('SIGTERM');
    await execute(`
      update claims set expires_at = expires_at - ${HOUR_MS};
      update audit set at = at - ${HOUR_MS};
      update rate_windows set resets_at = resets_at - ${HOUR_MS}`);

    const third = await site.start();
    await eventually(() => rows('select tool from audit')).toEqual([{ tool: 'save_other' }]);
    expect(await rows('select id from claims')).toHaveLength(1);
    expect(await rows('select id from rate_windows')).toEqual([]);
    expect(wordOf(await third.as(key).call('save_other', { id: 'new' }, keyed('new')))).toBe('replayed');
    expect(wordOf(await third.as(key).call('save', { id: 'old-0' }, keyed('old-0')))).toBe('ok');
  });

  test('the audit has every write and refusal, and no successful read', async () => {
    const { site, server, api } = await serving(project, store, '--org', 'acme');
    await api.call('look', { id: 'a' });
    const answers = [
      await api.call('save', { id: 'a', note: 'private' }, keyed('k')),
      await api.action('save', { id: 'a', note: 'private' }, keyed('k')),
      await api.call('look', {}),
      await api.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'a\0' } }),
      await server.as('wrong').call('save', { id: 'a' }),
    ];
    const records = () => site.database.rows('select * from audit');
    await eventually(records).toHaveLength(answers.length);
    const byRequest = new Map((await records()).map((record) => [record.request_id, record]));
    const ofAcme = { org: 'acme', credential_id: expect.stringMatching(/^key_/), arguments: null };
    expect(answers.map(({ headers }) => byRequest.get(headers.get('x-request-id')))).toMatchObject([
      { ...ofAcme, route: 'agent', tool: 'save', outcome: 'ok' },
      { ...ofAcme, route: 'actions', tool: 'save', outcome: 'replayed' },
      { ...ofAcme, route: 'agent', tool: 'look', outcome: 'unprocessable' },
      { ...ofAcme, route: 'mcp', tool: 'a\uFFFD', outcome: 'not_found' },
      { org: null, tool: 'save', outcome: 'unauthorized' },
    ]);
    const { stdout } = await site.toolc('audit', '--org', 'acme', '--tool', 'save', '--format', 'json');
    expect(JSON.parse(stdout)).toHaveLength(2);
  });
}
