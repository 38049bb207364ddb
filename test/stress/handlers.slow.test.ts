import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLI, sharedProject } from '../support/project.js';
import { capped, eventually, MB, toolCall, UNRULY } from './unruly.js';

const made = sharedProject(UNRULY);
let server, api, held;
beforeAll(async () => {
  ({ server, api, held } = await capped(made));
});

test('handlers that never return time out, and their arguments are let go', async () => {
  const value = 'x'.repeat(100_000);
  const wave = async (round) => {
    const calls = Array.from({ length: 20 }, (_, index) => [
      api.call('stuck', { value }),
      api.action('stuck', { value }, { 'idempotency-key': `${round}-${index}` }),
      api.send('POST', '/v1/mcp', toolCall('stuck', { value })),
    ]);
    for (const { text } of await Promise.all(calls.flat())) expect(text).toContain('did not finish within 0.05 s');
  };
  await wave(0);
  const before = await held();
  for (let round = 1; round <= 5; round++) await wave(round);
  await eventually(async () => (await held()).bytes).toBeLessThan(before.bytes + 8 * MB);
  await eventually(async () => (await held()).timers).toBeLessThanOrEqual(before.timers + 2);
});

test.each([
  ['rejects', 200, 'left behind'],
  ['throws_later', 200, 'from a timer'],
  ['throws_instead', 504, '"error":null'],
  ['throws_on_abort', 504, 'on abort'],
])('a handler that %s is logged, and the server goes on', async (name, status, logged) => {
  const answers = await Promise.all(Array.from({ length: 30 }, () => api.call(name)));
  expect(new Set(answers.map((it) => it.status))).toEqual(new Set([status]));
  await eventually(server.log).toContain(logged);
  expect((await api.call('echo')).status).toBe(200);
});

test('nor do they end a server on stdio', async () => {
  const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--scopes', '*'], {
    cwd: made.dir,
    env: { ...process.env, ...made.env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const names = ['rejects', 'throws_later', 'throws_instead', 'throws_on_abort'];
  child.stdin.end(names.map((id) => JSON.stringify({ ...toolCall(id), id })).join('\n'));
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  const replies = String(Buffer.concat(output)).trimEnd().split('\n');
  expect([code, replies.map((line) => JSON.parse(line).id).sort()]).toEqual([0, names.sort()]);
});
