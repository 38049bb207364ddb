import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { Validator } from '../../src/schema/validator.js';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';
import { taskProject } from './wire-project.js';

const made = taskProject();
let url;
let key;
let api;
let strangers;
beforeAll(async () => {
  url = (await made.serve()).url;
  const mint = (...flags) => made.key('--scopes', 'WORK,TOOLS_READ,TOOLS_EXECUTE', '--can-send', ...flags);
  [key, ...strangers] = await Promise.all([mint('--rate', '100000'), mint(), mint('--org', 'other')]);
  api = client(url, key);
});

const end = (started) => api.get(`${started.headers.get('location')}?wait=20`);

describe('REST', () => {
  test('answers 202, and then what the call would have', async () => {
    const gate = made.gate();
    const started = await api.call('work', { gate: gate.name, text: '<<<hi' });
    const { id } = started.body.task;
    expect([started.status, started.headers.get('location')]).toEqual([202, `/v1/tasks/${id}`]);
    expect(started.body).toEqual({ task: expect.objectContaining({ name: 'work', status: 'working' }) });
    await expect
      .poll(async () => (await api.get(`/v1/tasks/${id}`)).body.task, { timeout: 10_000 })
      .toMatchObject({ status: 'working', progress: { done: 1, total: 2 } });

    const waiting = end(started);
    gate.open();
    const { task, data } = (await waiting).body;
    expect(task.status).toBe('completed');
    expect(data).toMatchObject({ name: 'work', result: { text: '<<<hi' }, untrusted: true });
    expect(data.result_text).toContain('<<<UNTRUSTED_CONTENT>>>');
    expect((await end(await api.action('mail'))).body.data).toEqual({ text: 'done' });
  });

  test('refuses before there is a task, and answers a quick deferred call at once', async () => {
    expect((await api.call('work', { text: {} })).body.code).toBe('unprocessable');
    expect((await api.action('maybe')).body).toEqual({ data: { text: 'done' } });
  });

  test.each([
    ['refuses', 422, 'unprocessable'],
    ['breaks', 500, 'internal_error'],
    ['asks', 422, 'input_required'],
  ])('gives the failure of %s inside a 200', async (name, status, code) => {
    const started = await api.call(name);
    const ended = await end(started);
    const request_id = started.headers.get('x-request-id');
    expect(ended).toMatchObject({
      status: 200,
      body: { task: { status: 'failed' }, error: { status, code, request_id } },
    });
    expect(ended.text).not.toContain('a secret');
  });

  test('gives the same task for the same key', async () => {
    const [gate, headers] = [made.gate(), { 'idempotency-key': randomUUID() }];
    const first = await api.call('save', { gate: gate.name }, headers);
    const second = await api.call('save', { gate: gate.name }, headers);
    expect([second.body.task.id, second.headers.get('x-idempotent-replayed')]).toEqual([first.body.task.id, 'true']);
    gate.open();
  });

  test("another caller's task is as one that never was, and is not cancelled", async () => {
    const path = (await api.call('work', { gate: made.gate().name })).headers.get('location');
    for (const [method, rest] of [
      ['GET', '?wait=20'],
      ['POST', '/cancel'],
    ]) {
      const forged = [randomUUID(), '%00', "'--", 'x'.repeat(3000)].map((id) => [key, `/v1/tasks/${id}`]);
      for (const [secret, asked] of [...strangers.map((it) => [it, path]), ...forged]) {
        const { status, body } = await client(url, secret).send(method, asked + rest);
        expect([status, body.message]).toEqual([404, 'There is no such task.']);
      }
    }
    expect((await client(url).get(path)).status).toBe(401);
    expect((await api.get(path)).body.task.status).toBe('working');
    expect((await api.send('POST', `${path}/cancel`)).body.task.status).toBe('cancelled');
  });

  test.each(['-1', '31', '1.5', 'soon', ''])('refuses wait=%s', async (wait) => {
    expect((await api.get(`/v1/tasks/a?wait=${wait}`)).body.message).toContain('from 0 to 30');
  });

  test('the OpenAPI document describes each answer, to who can call a task', async () => {
    const { paths, components } = JSON.parse((await api.get('/openapi.json')).text);
    const inline = (it) =>
      JSON.parse(JSON.stringify(it), (_, node) =>
        node?.$ref ? inline(components.schemas[node.$ref.split('/')[3]]) : node,
      );
    const problems = ({ responses }, { status, body }) =>
      new Validator(inline(responses[status].content['application/json'].schema)).problems(body);
    for (const name of ['work', 'refuses']) {
      const started = await api.call(name);
      expect(problems(paths[`/v1/ai/tools/${name}/call`].post, started)).toEqual([]);
      expect(problems(paths['/v1/tasks/{id}'].get, await end(started))).toEqual([]);
    }
    expect((await client(url, await made.key('--scopes', 'TOOLS_READ')).get('/openapi.json')).text).not.toContain(
      '/tasks',
    );
  });

  test('the Tools API waits for the result, unless the tool may take too long', async () => {
    const tools = '/organizations/default/tools';
    const listed = (await api.get(tools)).body.data.tools;
    const execute = (name) => api.send('POST', `${tools}/${listed.find((it) => it.name === name).id}/execute`, {});
    expect((await execute('work')).body.data.result).toEqual({ text: 'done' });
    expect((await end(await execute('long'))).body.data).toEqual({ text: 'done' });
  });
});

describe('toolc/client', () => {
  const connect = (options = {}) => createClient({ baseUrl: url, apiKey: key, ...options });

  test('call and action wait for the result', async () => {
    const [gate, seen] = [made.gate(), []];
    const onTask = ({ status }) => seen.push(status) && gate.open();
    expect((await connect().call('work', { gate: gate.name }, { onTask })).result).toEqual({ text: 'done' });
    expect([seen[0], seen.at(-1)]).toEqual(['working', 'completed']);
    expect(await connect().action('mail')).toEqual({ text: 'done' });
    await expect(connect().call('refuses')).rejects.toMatchObject({
      status: 422,
      code: 'unprocessable',
      message: 'Not today.',
      taskId: expect.any(String),
    });
  });

  test("a model's loop gets the result or the refusal, in every mode that calls", async () => {
    const calls = ['work', 'refuses'].map((name) => ({
      id: name,
      type: 'function',
      function: { name, arguments: '{}' },
    }));
    expect((await connect().answerChat(calls)).map((it) => it.content)).toEqual([
      expect.stringContaining('{"text":"done"}'),
      'unprocessable: Not today.',
    ]);
    const run = async (mode, name, args) =>
      (await connect().aiSdkTools({ mode }))[name].execute(args, { toolCallId: 'a' });
    expect(await run('all', 'save', {})).toContain('{"text":"done"}');
    expect(await run('search', 'call_write_tool', { name: 'save', arguments: {} })).toContain('{"text":"done"}');
    expect(await run('code', 'run_code', { code: 'return await tools.work({})' })).toContain('{"text":"done"}');
  });

  test('a task outlives the wait for it, and another client takes it up or cancels it', async () => {
    const start = async (gate) => {
      const leave = new AbortController();
      const options = { signal: leave.signal, onTask: ({ id }) => leave.abort(id) };
      return connect()
        .action('work', { gate }, options)
        .catch((id) => id);
    };
    const gate = made.gate();
    const [kept, dropped] = [await start(gate.name), await start(made.gate().name)];
    expect((await connect().getTask(kept)).status).toBe('working');
    gate.open();
    expect(await connect().waitForTask(kept)).toEqual({ text: 'done' });
    expect((await connect().cancelTask(dropped)).status).toBe('cancelled');
    await expect(connect().waitForTask(dropped)).rejects.toMatchObject({ taskId: dropped, message: /cancelled/ });
    await expect(connect().getTask('../me')).rejects.toMatchObject({ code: 'not_found' });
  });

  test('pauses between requests if the server does not hold them', async () => {
    const working = vi.fn(async () => Response.json({ task: { id: 'a', status: 'working' } }));
    const waiting = connect({ fetch: working }).action('work', {}, { signal: AbortSignal.timeout(300) });
    await expect(waiting).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(working.mock.calls.length).toBeLessThan(5);
  });

  test('a client that loses the server names the task, and does not call again', async () => {
    const methods = [];
    const lossy = (address, init) => {
      methods.push(init.method);
      return init.method === 'GET' ? Promise.reject(new Error('down')) : fetch(address, init);
    };
    const toolc = connect({ fetch: lossy, maxRetries: 1, maxRetryDelayMs: 1 });
    const error = await toolc.action('save', {}, { idempotencyKey: randomUUID() }).catch((it) => it);
    expect(error).toMatchObject({ code: 'connection_failed', message: expect.stringContaining('was started') });
    expect(methods).toEqual(['POST', 'GET', 'GET']);
    expect(await connect().waitForTask(error.taskId)).toEqual({ text: 'done' });
  });
});

test('a mock is a task too', async () => {
  const toolc = createClient({ baseUrl: (await made.serve(['--mock'])).url, apiKey: key });
  const seen = [];
  expect(await toolc.action('work', {}, { onTask: (it) => seen.push(it) })).toEqual({ text: 'sample' });
  expect(seen.at(-1).status).toBe('completed');
});

test('toolc test follows tasks, and finds the fault in one', async () => {
  const output = { type: 'object', required: ['text'], properties: { text: { type: 'string' } } };
  const definition = { task: true, output, examples: [{ input: {} }] };
  const small = project({
    'toolc.yaml': { version: 1, name: 'small' },
    ...tool('good', { ...definition, class: 'write', timeout: '1h' }, "() => ({ text: '' })"),
    ...tool('bad', definition, '() => ({})'),
  });
  const { stdout } = await small.toolc('test', '--allow-writes', '--format', 'json');
  const results = JSON.parse(stdout).results;
  const named = (status) => results.filter((it) => it.status === status).map((it) => `${it.tool} ${it.check}`);
  expect(named('failed')).toEqual(['bad examples', 'bad output']);
  expect(named('passed')).toEqual(expect.arrayContaining(['good task', 'good idempotency', 'good fence', 'bad task']));
});
