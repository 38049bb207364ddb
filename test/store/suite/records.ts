import { expect, test } from 'vitest';
import { deploy, eventually, keyed, serving, wordOf } from '../support/deployment.js';

export function records(project, store) {
  test('a write is on record before it starts, ends as one record, and stays unknown if its process is killed', async () => {
    const { site, server, api } = await serving(project, store);
    const audit = async () =>
      JSON.parse((await site.toolc('audit', '--format', 'json')).stdout)
        .map((it) => `${it.tool} ${it.outcome}`)
        .sort();
    const hold = (name, id, headers = {}) => api.action(name, { id, act: 'wait' }, headers).catch(() => {});
    const ending = [hold('save', 'ends'), hold('save_keyed', 'ends', keyed('a'))];
    const lost = [hold('save_other', 'lost'), hold('save_other', 'lost', keyed('b'))];
    await eventually(site.runs).toHaveLength(4);
    expect(await site.database.rows('select outcome from audit')).toEqual(Array(4).fill({ outcome: 'unknown' }));

    site.allow('ends');
    await Promise.all(ending);
    await eventually(() => site.database.rows("select at from audit where outcome = 'ok'")).toHaveLength(2);
    await server.stop('SIGKILL');
    await Promise.all(lost);
    expect(await audit()).toEqual(['save ok', 'save_keyed ok', 'save_other unknown', 'save_other unknown']);
  });

  test('a write whose record cannot be stored does not run, and takes no key', async () => {
    const { site, api } = await serving(project, store);
    const words = async () => [
      wordOf(await api.action('save', { id: 'bare' })),
      wordOf(await api.action('save', { id: 'keyed' }, keyed('k'))),
      wordOf(await api.action('look', { id: 'read' })),
    ];
    await site.database.execute('alter table audit rename to away');
    expect(await words()).toEqual(['service_unavailable', 'service_unavailable', 'ok']);
    expect(await site.database.rows('select id from claims where expires_at > 0')).toEqual([]);
    await site.database.execute('alter table away rename to audit');
    expect(await words()).toEqual(['ok', 'ok', 'ok']);
    expect(site.runs()).toEqual(['read', 'bare', 'keyed', 'read']);
    await eventually(() => site.database.rows('select outcome from audit order by outcome')).toEqual(
      ['ok', 'ok', 'service_unavailable', 'service_unavailable'].map((outcome) => ({ outcome })),
    );
  });

  test('the arguments of a call that waits for a person are stored encrypted', async () => {
    const site = await deploy(project, store);
    const api = (await site.start({ TOOLC_SECRET: 'a secret for this test alone' })).as(await site.key());
    expect(wordOf(await api.action('save_confirmed', { id: 'for no other eyes' }))).toBe('reauth_required');
    const content = JSON.stringify(await site.database.rows('select * from approvals'));
    expect(content).toContain('save_confirmed');
    expect(content).not.toContain('other eyes');
  });
}
