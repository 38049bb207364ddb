import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deploy, inParallel, keyed, tally, wordOf } from '../support/deployment.js';

const KILL_DELAYS_MS = fc.sample(fc.noBias(fc.integer({ min: 0, max: 150 })), { seed: 20_250_101, numRuns: 50 });
const MOST_CALLS_EACH = 200;

export function load(project, store) {
  const save = (api, id) => api.action('save', { id, act: 'linger' }, keyed(id));

  test('1,000 keys, each raced by 10 callers across two processes, run 1,000 times', async () => {
    const site = await deploy(project, store);
    const [key, ...servers] = await Promise.all([site.key(), site.start(), site.start()]);
    const ids = Array.from({ length: 1000 }, (_, index) => `race-${index}`);
    await inParallel(ids, 8, async (id, turn) => {
      const racers = Array.from({ length: 10 }, (_, index) => servers[(turn + index) % 2].as(key));
      const answers = await Promise.all(racers.map((api) => save(api, id)));
      const { replayed: _, tool_call_in_progress: __, ...others } = tally(answers.map(wordOf));
      expect(others).toEqual({ ok: 1 });
      expect(new Set(answers.filter(({ status }) => status === 200).map(({ text }) => text)).size).toBe(1);
    });
    expect(site.runs().sort()).toEqual(ids.sort());
  });

  test('killed 50 times under load, a server runs no write twice and replays all that it acknowledged', async () => {
    const site = await deploy(project, store);
    const key = await site.key();
    const ids = [];
    const acknowledged = new Map();
    const unanswered = [];

    for (const delay of KILL_DELAYS_MS) {
      const server = await site.start();
      const api = server.as(key);
      expect(wordOf(await api.action('save', { id: '', act: 'leave_no_trace' }))).toBe('ok');
      const retries = unanswered.splice(0);
      const caller = async () => {
        for (let count = 0; count < MOST_CALLS_EACH; count++) {
          const id = retries.pop() ?? ids[ids.push(`kill-${ids.length}`) - 1];
          const answer = await save(api, id).catch(() => undefined);
          if (!answer) return unanswered.push(id);
          if (answer.status === 200) acknowledged.set(id, answer.text);
          else expect(answer.status).toBe(409);
        }
      };
      await Promise.all([...Array.from({ length: 16 }, caller), setTimeout(delay).then(() => server.stop('SIGKILL'))]);
    }

    const api = (await site.start()).as(key);
    await site.database.execute('update claims set deadline = 0');
    const words = await inParallel(ids, 16, async (id) => {
      const answer = await save(api, id);
      if (acknowledged.has(id)) expect([wordOf(answer), answer.text]).toEqual(['replayed', acknowledged.get(id)]);
      return wordOf(answer);
    });
    const runs = tally(site.runs());
    expect(Object.entries(runs).filter(([, count]) => count > 1)).toEqual([]);
    expect([...acknowledged.keys()].filter((id) => !runs[id])).toEqual([]);
    // Unless some calls ended and some were cut off after their claim, the kills proved nothing.
    expect(acknowledged.size).toBeGreaterThan(0);
    expect(words).toContain('idempotency_outcome_unknown');
  });
}
