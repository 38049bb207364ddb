import { expect, test } from 'vitest';
import { wallClock } from '../store/support/clock.js';
import { deploy, eventually, keyed } from '../store/support/deployment.js';
import { withTasks } from './workshop.js';

/** These wait for real leases and drains. */
export function losses(project, store) {
  async function running() {
    const site = await deploy(project, store);
    const key = await site.key();
    const [first, second] = await Promise.all([site.start(), site.start()]);
    const [a, b] = [first, second].map((it) => withTasks(it.as(key)));
    const call = (api) => api.start('build', { id: 'job', hold: true, isDeaf: true }, keyed('k'));
    const id = await call(a);
    await eventually(site.runs).toEqual(['job']);
    return { site, key, first, a, b, id, call };
  }
  const unknown = { task: { status: 'failed' }, error: { message: expect.stringContaining('outcome is unknown') } };

  test('after kill -9 the outcome is unknown, and the task does not run again', async () => {
    const { site, first, b, id, call } = await running();
    await first.stop('SIGKILL');
    expect(await b.ended(id)).toMatchObject(unknown);
    expect(await call(b)).toBe(id);
    expect(site.runs()).toEqual(['job']);
    expect(
      await site.database.rows("select outcome from audit where tool = 'build' and outcome <> 'replayed'"),
    ).toEqual([{ outcome: 'unknown' }]);
  });

  test('a process that finds its task given up stops it, and the answer stays', async () => {
    const { site, b, id } = await running();
    await site.database.execute(`update tasks set status = 'failed', lease_until = 0`);
    await eventually(site.runs).toEqual(['job', 'aborted job']);
    site.allow('job');
    await eventually(() => site.database.rows("select outcome from audit where tool = 'build'")).toEqual([
      { outcome: 'internal_error' },
    ]);
    expect((await b.task(id)).task.status).toBe('failed');
  });

  test('a task that ends while the store refuses it has its outcome stored later', async () => {
    const { site, first, b, id } = await running();
    await site.database.execute('alter table tasks rename to away');
    await eventually(first.log).toContain('could not be renewed');
    expect((await b.call('build', { id: 'unstored' })).status).toBe(503);
    site.allow('job');
    await eventually(first.log).toContain('could not be stored yet');
    await site.database.execute('alter table away rename to tasks');
    expect((await b.ended(id)).data.result).toEqual({ id: 'job' });
    expect(site.runs()).toEqual(['job']);
  });

  test('a replica whose clock is a minute ahead does not give up a task that runs', async () => {
    const { site, key, id } = await running();
    const ahead = withTasks((await site.start(wallClock(project, 60_000).env)).as(key));
    expect((await ahead.task(id)).task.status).toBe('working');
    site.allow('job');
    expect((await ahead.ended(id)).task.status).toBe('completed');
  });

  test('a server that stops lets a short task end, and gives a long one up', async () => {
    const { site, first, a, b, id, call } = await running();
    const short = await a.start('build', { id: 'short', hold: true });
    const stopped = first.stop('SIGTERM');
    await eventually(first.log).toContain('Stopping');
    site.allow('short');
    await stopped;
    expect(first.child.exitCode).toBe(0);
    expect((await b.task(short)).task.status).toBe('completed');
    expect(await b.task(id)).toMatchObject(unknown);
    expect(await call(b)).toBe(id);
    expect(site.runs()).toEqual(['job', 'short', 'aborted job']);
  });

  test('a restored backup has the results, and runs nothing again', async () => {
    const { site, key, a, id, call } = await running();
    const done = await a.start('survey', { id: 'done' });
    await a.ended(done);
    const file = project.path(`backup-${id}`);
    expect((await site.toolc('backup', file)).code).toBe(0);
    const copy = await deploy(project, store);
    expect((await copy.toolc('restore', file)).code).toBe(0);
    await copy.database.execute('update tasks set lease_until = 1 where lease_until > 0');
    const api = withTasks((await copy.start()).as(key));
    expect((await api.task(done)).data.result).toEqual({ id: 'done' });
    expect(await call(api)).toBe(id);
    expect(await api.task(id)).toMatchObject(unknown);
    expect(copy.runs()).toEqual([]);
  });
}
