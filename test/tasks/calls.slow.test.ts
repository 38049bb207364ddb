// What each way of calling does with a task tool.
import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { eventually, keyed } from '../store/support/deployment.js';
import { addUser } from '../support/console.js';
import { client } from '../support/http.js';
import { person } from '../support/oauth.js';
import { project, tool } from '../support/project.js';
import { builtWorkshop, withTasks } from './workshop.js';

const made = builtWorkshop();
const RUNS = made.path('runs');
const runsOf = (id) =>
  readFileSync(RUNS, 'utf8')
    .split('\n')
    .filter((it) => it === id).length;
const allow = (id) => writeFileSync(`${RUNS}.${id}`, '');
let api;
let server;
beforeAll(async () => {
  writeFileSync(RUNS, '');
  const key = await made.key('--scopes', 'WORK', '--rate', '100000');
  server = await made.serveBuilt({ RUNS });
  api = withTasks(client(server.url, key));
});

test('a call that is refused makes no task', async () => {
  const code = async (...call) => (await api.call(...call)).body.code;
  expect(await code('build', {})).toBe('unprocessable');
  expect(await code('ship', { id: 'refused' })).toBe('not_found');
  expect(await code('demolish', { id: 'refused' })).toBe('reauth_required');
  expect(runsOf('refused')).toBe(0);
});

test('a call that is refused for too many tasks keeps its confirmation', async () => {
  const busy = withTasks(client(server.url, await made.key('--scopes', 'WORK', '--rate', '100000')));
  const browser = person(server.url, await addUser(made, 'approver@example.com', 'worker'));
  const calls = [{}, keyed('k')].map((headers, n) => () => busy.call('demolish', { id: `later ${n}` }, headers));
  for (const call of calls) {
    await browser.submit(await browser.visit((await call()).body.confirm_url), { decision: 'allow' });
  }
  const hold = async () => (await busy.call('build', { id: 'crowd', hold: true })).status;
  await Promise.all(Array.from({ length: 50 }, hold));
  await eventually(hold).toBe(429);
  for (const call of calls) expect((await call()).body.message).toContain('This caller has 50 tasks running');
  allow('crowd');
  for (const [n, call] of calls.entries()) {
    await eventually(async () => (await call()).status).toBe(202);
    await eventually(() => runsOf(`later ${n}`)).toBe(1);
  }
  await eventually(async () => (await calls[0]()).body.code).toBe('reauth_required');
});

test("a tool's refusal and its timeout end the task, and its key runs no more", async () => {
  for (const [name, args, code] of [
    ['build', { id: 'no', refuse: true }, 'unprocessable'],
    ['rush', { id: 'slow', hold: true }, 'timeout'],
  ]) {
    const id = await api.start(name, args, keyed(args.id));
    expect(await api.ended(id)).toMatchObject({ task: { status: 'failed' }, error: { code } });
    expect(await api.start(name, args, keyed(args.id))).toBe(id);
    expect(runsOf(args.id)).toBe(1);
  }
});

test('a client that cannot poll waits for a short tool, and is refused a long one', async () => {
  const call = (name) => api.mcp('tools/call', { name, arguments: { id: `plain ${name}` } }, {});
  expect((await call('survey')).content[0].text).toContain('plain survey');
  expect((await call('build')).code).toBe(-32021);
  expect(runsOf('plain build')).toBe(0);
});

test('a deferred tool becomes a task only if it is slow, and its key serves any client', async () => {
  expect((await api.call('polish', { id: 'quick' })).body.data.result).toEqual({ id: 'quick' });
  const args = { id: 'long', hold: true, idempotency_key: 'long' };
  const id = await api.start('polish', args);
  const plain = async () => (await api.mcp('tools/call', { name: 'polish', arguments: args }, {})).content[0].text;
  expect(await plain()).toContain('has not ended');
  allow('long');
  await api.ended(id);
  expect(await plain()).toContain('"id":"long"');
  expect(runsOf('long')).toBe(1);
});

test('a deferred tool asks in its request, and then becomes one task however often that is answered', async () => {
  const params = { name: 'polish', arguments: { id: 'asks', ask: ['x'], hold: true } };
  const { resultType, requestState } = await api.mcp('tools/call', params);
  expect(resultType).toBe('input_required');
  const inputResponses = { x: { action: 'accept', content: { n: 7 } } };
  const answer = () => api.mcp('tools/call', { ...params, requestState, inputResponses });
  const { taskId } = await answer();
  expect((await answer()).taskId).toBe(taskId);
  allow('asks');
  await eventually(async () => (await api.mcp('tasks/get', { taskId })).result?.content[0].text).toContain('[7]');
  expect(runsOf('asks')).toBe(2);
});

test("a deferred tool's question reaches its request, though the handler is slow to clean up after it", async () => {
  const params = { name: 'polish', arguments: { id: 'tidy', ask: ['x'], tidyMs: 1200 } };
  expect(Object.keys((await api.mcp('tools/call', params)).inputRequests)).toEqual(['x']);
});

test('a task that waits for an answer can be cancelled, and one that nobody can ask fails', async () => {
  const { taskId } = await api.mcp('tools/call', { name: 'build', arguments: { id: 'waits', ask: ['x'] } });
  await eventually(async () => (await api.mcp('tasks/get', { taskId })).status).toBe('input_required');
  await api.mcp('tasks/cancel', { taskId });
  expect((await api.mcp('tasks/get', { taskId })).status).toBe('cancelled');
  await eventually(() => runsOf('aborted waits')).toBe(1);
  expect((await api.ended(await api.start('build', { id: 'rest', ask: ['x'] }))).error.code).toBe('input_required');
});

test('a handler and a script wait for a short task tool, and cannot call a long one', async () => {
  const calling = async (call) => api.ended(await api.start('build', { id: call, call }));
  expect((await calling('survey')).data.result).toEqual({ id: 'survey inner' });
  expect((await calling('build')).error.message).toContain('only as a task');
  const code = 'return await tools.survey({ id: "scripted" })';
  expect((await api.send('POST', '/v1/ai/tools/run_code/call?mode=code', { code })).text).toContain('scripted');
  expect(runsOf('scripted')).toBe(1);
});

test('a meta tool starts a task, whose result is picked and continued as any other', async () => {
  const call = async (name, body) => (await api.send('POST', `/v1/ai/tools/${name}/call?mode=search`, body)).body;
  const { task } = await call('call_read_tool', { name: 'survey', arguments: { id: 'meta', size: 8 }, pick: ['id'] });
  expect((await api.ended(task.id)).data.result_text).toContain('{"id":"meta"}');
  const write = { name: 'build', arguments: { id: 'parts', size: 8, idempotency_key: 'parts' } };
  await api.ended((await call('call_write_tool', write)).task.id);
  expect((await call('call_write_tool', { ...write, pick: ['id'] })).data.result_text).toContain('{"id":"parts"}');
  expect(runsOf('parts')).toBe(1);
});

test("a host's waitUntil is given the task, until its result is stored", async () => {
  made.write({
    'host.mjs': `import { createToolServer } from 'toolc/server';
      import { writeFileSync } from 'node:fs';
      import catalog from './generated/catalog.json' with { type: 'json' };
      const work = [];
      const tools = createToolServer({ catalog, handlers: { build: () => import('./job.js') } }, {
        authenticate: () => ({ org: 'acme', subject: 'app', scopes: ['WORK'] }),
        waitUntil: (it) => work.push(it),
      });
      const send = async (path, init) =>
        (await tools.fetch(new Request('http://localhost' + path, { ...init, headers: { authorization: 'Bearer a' } }))).json();
      const { task } = await send('/v1/actions/build', { method: 'POST', body: '{"id":"hosted","hold":true}' });
      setTimeout(() => writeFileSync(process.env.RUNS + '.hosted', ''), 300);
      await Promise.all(work);
      console.log('status:', (await send('/v1/tasks/' + task.id)).task.status);
      await tools.close();`,
  });
  const { stdout, stderr } = await made.run(process.execPath, ['host.mjs'], { RUNS, TOOLC_STATE_DIR: '.toolc' });
  expect(stdout, stderr).toContain('status: completed');
});

test('check allows a long timeout only to a task that no request waits for', async () => {
  const { stdout, stderr } = await project({
    'toolc.yaml': { version: 1, name: 'slow', scopes: { ASK: 'Ask' } },
    ...tool('plain', { timeout: '1h' }),
    ...tool('endless', { timeout: '25h', task: true }),
    ...tool('page', { timeout: '6m', task: true, resource: 'pages://one' }),
    ...tool('mail', { timeout: '6m', task: true, class: 'send', propose: { scopes: ['ASK'] } }),
  }).toolc('check');
  const report = stdout + stderr;
  expect(report).toMatch(/plain.yaml.*between 1ms and 5m/);
  expect(report).toMatch(/endless.yaml.*between 1ms and 24h/);
  expect(report).toMatch(/page.yaml.*resource.*at most 5m/);
  expect(report).toMatch(/mail.yaml.*propose.*at most 5m/);
});
