import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { deploy, eventually, keyed, tally } from '../store/support/deployment.js';
import { withTasks } from './workshop.js';

const DAY_MS = 86_400_000;

export function replicas(project, store) {
  async function pair(env = {}) {
    const site = await deploy(project, store);
    const key = await site.key('--can-send');
    const servers = await Promise.all([site.start(env), site.start(env)]);
    const [a, b] = servers.map((it) => withTasks(it.as(key)));
    const other = async (...options) => withTasks(servers[1].as(await site.key(...options)));
    return { site, key, servers, a, b, other };
  }

  test('a task that one replica runs is followed and cancelled on another, and audited once', async () => {
    const { site, a, b } = await pair();
    const [done, halted, deaf] = await Promise.all([
      a.start('build', { id: 'done', hold: true }),
      a.start('build', { id: 'halted', hold: true }),
      a.start('build', { id: 'deaf', hold: true, isDeaf: true }),
    ]);
    expect((await b.task(done)).task.status).toBe('working');
    for (const id of [halted, deaf])
      expect(await b.cancel(id)).toMatchObject({
        task: { status: 'cancelled' },
        error: { code: 'cancelled', message: expect.stringContaining('may still have happened') },
      });
    await eventually(site.runs).toEqual(expect.arrayContaining(['aborted halted', 'aborted deaf']));
    await eventually(async () => (await b.task(done)).task.progress).toEqual({ done: 1, total: 2 });
    site.allow('done');
    site.allow('deaf');
    expect(await b.ended(done)).toMatchObject({ task: { status: 'completed' }, data: { result: { id: 'done' } } });
    expect((await b.cancel(done)).task.status).toBe('completed');
    await eventually(async () => (await b.task(deaf)).error.message).toContain('was carried out');
    expect((await b.task(deaf)).task.status).toBe('cancelled');
    const audit = async () =>
      (await site.database.rows("select outcome from audit where tool = 'build'")).map((it) => it.outcome);
    await eventually(async () => tally(await audit())).toEqual({ ok: 2, cancelled: 1 });
    expect(site.runs()).not.toContain('aborted done');
  });

  test('one key gives one task, until a day after its end', async () => {
    const { site, a, b } = await pair();
    const call = (api, id = 'once') => api.call('build', { id, hold: true }, keyed('k'));
    const racing = await Promise.all([a, b, a, b, a, b].map((api) => call(api)));
    const { id } = (await call(b)).body.task;
    for (const { body } of racing) expect([id, 'tool_call_in_progress']).toContain(body.task?.id ?? body.code);
    expect((await call(b, 'other')).body.code).toBe('idempotency_key_reused');
    const expiries = async () =>
      (await site.database.rows('select expires_at from claims union all select expires_at from tasks')).map((it) =>
        Math.round((Number(it.expires_at) - Date.now()) / DAY_MS),
      );
    expect(await expiries()).toEqual([2, 2]);
    site.allow('once');
    await a.ended(id);
    expect(await expiries()).toEqual([1, 1]);
    expect((await call(b)).body.task).toMatchObject({ id, status: 'completed' });
    expect(site.runs()).toEqual(['once']);

    await site.database.execute('update tasks set expires_at = 1');
    expect((await a.task(id)).code).toBe('not_found');
    await site.start();
    await eventually(() => site.database.rows('select id from tasks')).toEqual([]);
  });

  test('only who made a task finds it, and only where it was made', async () => {
    const { a, b, other } = await pair();
    const id = await a.start('build', { id: 'mine', hold: true });
    const sent = (await a.action('ship', { id: 'sent' })).body.task.id;
    expect((await b.ended(sent)).data).toEqual({ id: 'sent' });
    const unknown = { code: 'not_found', message: 'There is no such task.' };
    for (const stranger of await Promise.all([other(), other('--org', 'rival')])) {
      expect(await stranger.task(id)).toMatchObject(unknown);
      expect(await stranger.cancel(id)).toMatchObject(unknown);
    }
    for (const forged of [crypto.randomUUID(), '%00', id.toUpperCase()])
      expect((await a.task(forged)).code).toBe('not_found');
    expect((await a.mcp('tasks/get', { taskId: sent })).message).toBe(unknown.message);
    expect((await a.task(id)).task.status).toBe('working');
  });

  test('the gate is asked again at each look', async () => {
    const site = await deploy(project, store);
    const key = await site.key();
    const id = await withTasks((await site.start()).as(key)).start('survey', { id: 'a' });
    await site.database.execute("update api_keys set scopes = '[]'");
    expect((await withTasks((await site.start()).as(key)).task(id)).code).toBe('not_found');
  });

  test("one replica asks the official client, another is answered, and the last round's repeat writes nothing", async () => {
    const { site, key, servers } = await pair({ TOOLC_SECRET: 'a sample secret that is long enough for a test' });
    const rounds = [];
    const balanced = (_, request) => {
      const isCall = request.body?.includes('tools/call');
      const { url } = servers[isCall ? rounds.push(request) % 2 : 0];
      return fetch(`${url}/v1/mcp`, request);
    };
    const options = { versionNegotiation: { mode: { pin: '2026-07-28' } }, capabilities: { elicitation: {} } };
    const mcp = new Client({ name: 'test', version: '1' }, options);
    mcp.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { n: 7 } }));
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL(servers[0].url), { fetch: balanced, requestInit }));
    onTestFinished(() => mcp.close());

    const { content } = await mcp.callTool({ name: 'fit', arguments: { id: 'r', ask: ['x'] } });
    expect([rounds.length, content[0].text]).toEqual([2, expect.stringContaining('"answers":[7]')]);
    const repeat = await balanced(undefined, { ...rounds[1], signal: undefined });
    expect((await repeat.json()).result.content[0].text).toContain('"answers":[7]');
    expect(site.runs()).toEqual(['r', 'r']);
  });

  test('questions are answered on any replica, one at a time, and nothing runs again', async () => {
    const { site, a, b } = await pair();
    const { taskId } = await a.mcp('tools/call', { name: 'build', arguments: { id: 'q', ask: ['x', 'y'] } });
    const open = async () => Object.keys((await b.mcp('tasks/get', { taskId })).inputRequests ?? {});
    const answer = (api, key, n) =>
      api.mcp('tasks/update', { taskId, inputResponses: { [key]: { action: 'accept', content: { n } } } });
    await eventually(open).toEqual(['x', 'y']);
    expect(await answer(b, 'x', 'one')).toMatchObject({ code: -32602, message: expect.stringContaining('not valid') });
    await answer(b, 'x', 1);
    await answer(a, 'x', 9);
    await answer(a, 'never', 9);
    expect(await open()).toEqual(['y']);
    await answer(b, 'y', 2);
    await eventually(async () => (await b.mcp('tasks/get', { taskId })).result?.content[0].text).toContain(
      '"answers":[1,2]',
    );
    expect(site.runs()).toEqual(['q']);
  });

  test('replicas together run no more tasks than a caller or an organization may have', async () => {
    const { site, a, b, other } = await pair();
    const flood = async (...apis) => {
      const calls = Array.from({ length: 54 }, (_, n) => apis[n % apis.length].call('build', { id: 'x', hold: true }));
      return tally((await Promise.all(calls)).map((it) => it.status));
    };
    expect(await flood(a, b)).toEqual({ 202: 50, 429: 4 });
    expect(await flood(await other())).toEqual({ 202: 50, 429: 4 });
    const third = await other();
    const retry = () => third.call('build', { id: 'late' }, keyed('k'));
    expect((await retry()).body.message).toContain('This organization has 100 tasks running');
    expect((await (await other('--org', 'rival')).call('build', { id: 'free' })).status).toBe(202);
    site.allow('x');
    await eventually(async () => (await retry()).status).toBe(202);
  });

  test('results count against the quota', async () => {
    const { a } = await pair({ TOOLC_QUOTA_MB: '0.1' });
    const huge = await a.ended(await a.start('build', { id: 'huge', size: 200_000 }));
    expect(huge.error.message).toMatch(/too large for the rest of the quota.*was carried out/);
    const large = await a.ended(await a.start('survey', { id: 'large', size: 110_000 }));
    expect(large.data.result.text).toHaveLength(110_000);
    expect(large.data.result_text.length).toBeLessThanOrEqual(60_000);
    expect((await a.call('survey', { id: 'more' })).body.code).toBe('quota_exceeded');
  });
}
