import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deploy, eventually, inParallel, keyed, tally, wordOf } from '../support/deployment.js';

export function replicas(project, store) {
  async function pair(...keyOptions) {
    const site = await deploy(project, store);
    const [key, ...servers] = await Promise.all([site.key(...keyOptions), site.start(), site.start()]);
    return { site, servers, apis: servers.map((server) => server.as(key)) };
  }
  const askInTurn = (apis, requests, width) =>
    inParallel(Array.from({ length: requests }), width, (_, index) => apis[index % 2].get('/v1/me'));

  test("one replica knows of the other's call, and replays its result", async () => {
    const { site, apis } = await pair();
    const save = (api) => api.action('save', { id: 'a', act: 'wait' }, keyed('k'));
    const first = save(apis[0]);
    await eventually(site.runs).toEqual(['a']);
    expect(wordOf(await save(apis[1]))).toBe('tool_call_in_progress');
    site.allow('a');
    const { text } = await first;
    expect((await save(apis[1])).text).toBe(text);
    expect(site.runs()).toEqual(['a']);
  });

  test('a revoked key is refused by every replica within a second', async () => {
    const { site, apis } = await pair();
    const [{ id }] = await site.database.rows('select id from api_keys');
    const statuses = async () => (await askInTurn(apis, 2, 2)).map(({ status }) => status);
    expect(await statuses()).toEqual([200, 200]);
    // Kept in use, the key is as fresh in the replicas' memory as it can be.
    const inUse = setInterval(() => statuses().catch(() => {}), 50);
    const { code } = await site.toolc('keys', 'revoke', id);
    await setTimeout(1000);
    clearInterval(inUse);
    expect([code, await statuses()]).toEqual([0, [401, 401]]);
  });

  test('a small rate is shared exactly, and counted down', async () => {
    const { apis } = await pair('--rate', '20');
    const answers = await askInTurn(apis, 22, 1);
    const remaining = answers.map(({ headers }) => Number(headers.get('x-ratelimit-remaining')));
    expect(remaining).toEqual(answers.map((_, index) => Math.max(0, 19 - index)));
    expect(tally(answers.map(wordOf))).toEqual({ ok: 20, rate_limit_exceeded: 2 });
    expect(answers.at(-1).headers.get('retry-after')).toMatch(/^([1-5]?\d|60)$/);
  });

  test('a small rate is shared exactly when requests race, and by no other credential', async () => {
    const { site, servers, apis } = await pair('--rate', '50');
    expect(tally((await askInTurn(apis, 120, 40)).map(wordOf))).toEqual({ ok: 50, rate_limit_exceeded: 70 });
    expect(wordOf(await servers[0].as(await site.key('--rate', '50')).get('/v1/me'))).toBe('ok');
  });

  test('a large rate is never exceeded, and falls short by at most a hundredth for each replica', async () => {
    const { apis } = await pair('--rate', '1000');
    const { ok, ...others } = tally((await askInTurn(apis, 1300, 32)).map(wordOf));
    expect(ok).toBeLessThanOrEqual(1000);
    expect(ok).toBeGreaterThanOrEqual(980);
    expect(others).toEqual({ rate_limit_exceeded: 1300 - ok });
  });
}
