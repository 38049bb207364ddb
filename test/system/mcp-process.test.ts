import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { served, taking } from '../methods/upstream.js';
import { develop } from '../support/console.js';
import { client } from '../support/http.js';
import { CHECKOUT, project, sharedProject, tool } from '../support/project.js';

const apis = {
  rogue: { command: [process.execPath, join(CHECKOUT, 'test/methods/mcp-server.js'), 'stdio'] },
  missing: { command: ['./no such program'] },
};
const relay = (name, api, more = {}) => tool(name, { api, input: taking(['act']), mcp: { tool: 'rogue' }, ...more });
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'Relay', apis },
  ...relay('rogue', 'rogue'),
  ...relay('brief', 'rogue', { timeout: '500ms' }),
  ...relay('missing', 'missing'),
});
let server;
beforeAll(async () => {
  server = await served(made);
});

/** An orphan that has ended stays listed until the system's first process collects it. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A server and its child, which both ignore SIGTERM. */
async function lingering({ url }) {
  const { text } = await client(url, server.key).call('rogue', { act: 'linger' });
  const pids = /\[(\d+),(\d+)\]/.exec(text).slice(1).map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  return pids;
}
const expectEnded = (pids) => expect.poll(() => pids.filter(isRunning), { timeout: 30_000 }).toEqual([]);

test('a process that no longer answers is replaced', async () => {
  const pids = await lingering(server);
  expect((await server.call('brief', { act: 'freeze' })).status).toBe(504);
  await expectEnded(pids);
  expect((await server.call('rogue', { act: 'echo' })).status).toBe(200);
});

test('a process that keeps failing is not started again at once', async () => {
  const message = async () => (await server.call('missing', { act: 'echo' })).message;
  await expect.poll(message, { timeout: 30_000 }).toMatch(/ENOENT.*wait of \d s/);
});

test.each(['SIGTERM', 'SIGKILL'])('a process ends with its children when toolc gets %s', async (signal) => {
  const running = await made.serve();
  const pids = await lingering(running);
  await running.stop(signal);
  await expectEnded(pids);
});

test('a process ends with its children when dev reloads', async () => {
  const running = await develop(made);
  const pids = await lingering(running);
  made.write(relay('added', 'rogue'));
  await expectEnded(pids);
  await lingering(running);
  await running.stop('SIGTERM');
});

test('a build runs mcp tools, and holds the client only if it has one', async () => {
  const holdsClient = (it) =>
    readdirSync(it.path('build'), { recursive: true })
      .filter((path) => path.endsWith('.js'))
      .some((path) => it.read(`build/${path}`).includes('Version negotiation probe'));
  await made.must('build');
  const running = await made.serveBuilt();
  const pids = await lingering(running);
  await running.stop('SIGTERM');
  await expectEnded(pids);

  const plain = project({ 'toolc.yaml': { version: 1, name: 'Plain' }, ...tool('hello', {}, '() => 1') });
  await plain.must('build');
  expect([made, plain].map(holdsClient)).toEqual([true, false]);
});

test("the manual's project reads a note", async () => {
  const page = readFileSync(join(CHECKOUT, 'docs/methods/mcp.md'), 'utf8');
  const files = Object.fromEntries([...page.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, ...file]) => file));
  const own = project({ ...files, 'notes/a.txt': 'Buy milk.' });
  // In place of the page's "npm install".
  own.link(/^npm install (\S+)/m.exec(page)[1]);
  for (const [, line] of page.matchAll(/^npx toolc (.*)/gm)) await own.must(...line.split(' '));
  const { call } = await served(own);
  expect((await call('read_note', { path: own.path('notes/a.txt') })).text).toContain('Buy milk.');
  expect((await call('read_note', { path: own.path('toolc.yaml') })).status).toBe(422);
});

test('toolc can stand in front of itself, in the later era', async () => {
  const input = { properties: { act: { type: 'string', 'x-mcp-header': 'Act' }, value: {} } };
  const apis = { inner: { baseUrl: `${server.url}/v1/mcp`, auth: { type: 'bearer', token: { env: 'INNER_KEY' } } } };
  const outer = project({ 'toolc.yaml': { version: 1, name: 'Outer', apis }, ...relay('outer', 'inner', { input }) });
  outer.env.INNER_KEY = server.key;
  const { call } = await served(outer);
  expect(await call('outer', { act: 'state' })).toMatchObject({ status: 200, text: expect.stringContaining('pid') });
  expect(await call('outer', {})).toMatchObject({ status: 422, message: expect.stringContaining('act') });
});
