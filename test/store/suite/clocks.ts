import { expect, test } from 'vitest';
import { HOUR_MS, wallClock } from '../support/clock.js';
import { eventually, keyed, serving, wordOf } from '../support/deployment.js';

export function clocks(project, store) {
  test.each([25, -25, 2400, -2400])(
    'a replica that starts %i hours off changes nothing for the others',
    async (hours) => {
      const { site, server, key, api } = await serving(project, store);
      const { rows, execute } = site.database;
      const slowKey = await site.key('--rate', '2');
      const save = async (it, id, act = undefined) => wordOf(await it.action('save', { id, act }, keyed(id)));
      expect(await save(api, 'before')).toBe('ok');
      await api.action('save_confirmed', { id: 'waiting' });
      const running = save(api, 'running', 'wait');
      await eventually(site.runs).toContain('running');
      await execute(
        "insert into audit (at, request_id, route, outcome, duration_ms, count) values (1, '', 'old', 'ok', 0, 1)",
      );

      const off = await site.start(wallClock(project, hours * HOUR_MS).env);
      // It has cleared what it takes to have expired once this has gone.
      await eventually(() => rows("select at from audit where route = 'old'")).toEqual([]);
      expect(await save(off.as(key), 'before')).toBe('replayed');
      expect(await save(off.as(key), 'running', 'wait')).toBe('tool_call_in_progress');
      expect(await save(off.as(key), 'during')).toBe('ok');
      expect(wordOf(await off.as(slowKey).get('/v1/me'))).toBe('ok');
      const lost = save(off.as(key), 'lost', 'wait').catch(() => {});
      await eventually(site.runs).toContain('lost');
      await off.stop();
      await lost;
      site.allow('running');
      expect(await running).toBe('ok');

      expect([await save(api, 'before'), await save(api, 'during')]).toEqual(['replayed', 'replayed']);
      expect(await save(api, 'lost', 'wait')).toBe('tool_call_in_progress');
      await execute('update claims set deadline = deadline - 31000');
      expect(await save(api, 'lost', 'wait')).toBe('idempotency_outcome_unknown');
      expect(wordOf(await server.as(slowKey).get('/v1/me'))).toBe('ok');
      const refused = await server.as(slowKey).get('/v1/me');
      expect([refused.status, Number(refused.headers.get('retry-after')) <= 60]).toEqual([429, true]);
      expect(await rows('select id from approvals')).toHaveLength(1);
      expect(await rows("select at from audit where tool = 'save_confirmed'")).toHaveLength(1);
      expect(await rows("select at from audit where tool = 'save' and outcome = 'ok'")).toHaveLength(3);
      expect(site.runs()).toEqual(['before', 'running', 'during', 'lost']);
    },
  );

  test('after a long stop the wall clock is believed, once no server has disagreed with it for five minutes', async () => {
    const { site, server, key, api } = await serving(project, store);
    const save = async (it, id) => wordOf(await it.action('save', { id }, keyed(id)));
    expect(await save(api, 'old')).toBe('ok');
    await server.stop('SIGTERM');
    const { env } = wallClock(project, 25 * HOUR_MS);

    const doubting = await site.start(env);
    expect([await save(doubting.as(key), 'old'), await save(doubting.as(key), 'new')]).toEqual(['replayed', 'ok']);
    await site.database.execute('update clock set doubted_ms = 299999');
    await doubting.stop('SIGTERM');
    const later = (await site.start(env)).as(key);
    expect([await save(later, 'old'), await save(later, 'new')]).toEqual(['ok', 'replayed']);
  });
}
