import { expect, test } from 'vitest';
import { client } from '../support/http.js';
import { taskProject } from './wire-project.js';

const made = taskProject();

const EMBEDDED = `
import { createToolServer } from 'toolc/server';
import catalog from './generated/catalog.json' with { type: 'json' };

const tools = createToolServer(
  { catalog, handlers: { work: async () => ({ default: () => ({ text: 'done' }) }) } },
  { basePath: '/api', authenticate: () => ({ org: 'default', subject: 'test', scopes: ['WORK'] }) },
);
const started = await tools.fetch(new Request('http://app.example/api/v1/actions/work', { method: 'POST' }));
const location = started.headers.get('location');
const ended = await tools.fetch(new Request(new URL(location + '?wait=20', 'http://app.example')));
console.log(JSON.stringify({ location, ...(await ended.json()) }));
await tools.close();`;

test("a task's Location is below the base path of a server that an application hosts", async () => {
  await made.must('generate');
  made.write({ 'embedded.mjs': EMBEDDED });
  const { stdout, stderr } = await made.run(process.execPath, ['embedded.mjs']);
  expect(stdout, stderr).not.toBe('');
  const { location, task, data } = JSON.parse(stdout.trim().split('\n').at(-1));
  expect([location, data]).toEqual([`/api/v1/tasks/${task.id}`, { text: 'done' }]);
});

test('a build serves tasks, and answers a request that waits when it is told to stop', async () => {
  await made.must('build');
  made.link('better-sqlite3');
  const [server, key] = await Promise.all([made.serveBuilt(), made.key('--scopes', 'WORK')]);
  const api = client(server.url, key);
  const follow = async (args) => `${(await api.action('work', args)).headers.get('location')}?wait=30`;
  expect((await api.get(await follow({}))).body.data).toEqual({ text: 'done' });

  const waiting = api.get(await follow({ gate: made.gate().name }));
  await api.get('/v1/me');
  const stopped = server.stop('SIGTERM');
  expect((await waiting).body.task.status).toBe('working');
  await stopped;
});

test('callTool gives the result of a tool that runs only as a task', async () => {
  await made.must('generate');
  made.write({ 'unit.mjs': "import { callTool } from 'toolc/testing';\nconsole.log((await callTool('long')).text);" });
  expect(await made.run(process.execPath, ['unit.mjs'])).toMatchObject({ code: 0, stdout: 'done\n' });
});
