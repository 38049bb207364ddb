import { randomUUID } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createTaskSessionFromClient } from '@modelcontextprotocol/ext-tasks/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { CLI } from '../support/project.js';
import { taskProject } from './wire-project.js';

const VERSION = '2026-07-28';
const TASKS = 'io.modelcontextprotocol/tasks';
const info = { name: 'test', version: '1' };
const TAKES_TASKS = { elicitation: {}, extensions: { [TASKS]: {} } };

const made = taskProject();
let url;
let key;
let stranger;
beforeAll(async () => {
  url = (await made.serve()).url;
  const mint = () => made.key('--scopes', 'WORK', '--can-send', '--rate', '100000');
  [key, stranger] = await Promise.all([mint(), mint()]);
});

function channelOver(transport) {
  if (transport === 'HTTP')
    return new StreamableHTTPClientTransport(new URL(`${url}/v1/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    });
  const args = [CLI, 'serve', '--stdio', '--cwd', made.dir];
  return new StdioClientTransport({ command: process.execPath, args, env: { TOOLC_API_KEY: key }, stderr: 'ignore' });
}

/** The extension's client leaves it to its host to send a request past the SDK's codecs. */
function rawDispatchOf(channel) {
  const waiting = new Map();
  const { onmessage } = channel;
  channel.onmessage = (message, extra) => (waiting.get(message.id) ?? onmessage)(message, extra);
  return (request) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      waiting.set(id, ({ result, error }) => resolve(error ? { kind: 'error', error } : { kind: 'result', result }));
      channel.send({ ...request, jsonrpc: '2.0', id }).catch(reject);
    });
}

describe.each(['HTTP', 'stdio'])('the official client over %s', (transport) => {
  const mcp = new Client(info, { versionNegotiation: { mode: { pin: VERSION } } });
  let session;
  beforeAll(async () => {
    const channel = channelOver(transport);
    await mcp.connect(channel);
    session = createTaskSessionFromClient(mcp, {
      endpointId: 'works',
      rawDispatch: rawDispatchOf(channel),
      v2RequestFraming: { protocolVersion: VERSION, clientInfo: info, clientCapabilities: TAKES_TASKS },
      onInputRequest: async () => ({ action: 'accept', content: { count: 3 } }),
    });
  });
  afterAll(async () => {
    await session.close();
    await mcp.close();
  });

  test('gets results, refusals and faults, and answers a question', async () => {
    const [work, long, refuses, breaks, asks] = await Promise.all(
      ['work', 'long', 'refuses', 'breaks', 'asks'].map(async (name) => {
        const execution = await session.callTool(name, {});
        expect(execution.kind).toBe('task');
        return (await execution.settle()).outcome;
      }),
    );
    expect(work.result.content[0].text).toContain('<<<UNTRUSTED_CONTENT>>>\n{"text":"done"}');
    expect(work.result.structuredContent).toBeUndefined();
    expect(long.result.structuredContent).toEqual({ text: 'done' });
    expect(refuses.result).toMatchObject({ isError: true, content: [{ text: 'unprocessable: Not today.' }] });
    expect(breaks).toMatchObject({ status: 'failed', error: { code: -32603 } });
    expect(JSON.stringify(breaks)).not.toContain('a secret');
    expect(asks.result.content[0].text).toContain('"count":3');
    expect((await session.callTool('quick', {})).kind).toBe('immediate');
  });

  test('sees progress, and cancels', async () => {
    const execution = await session.callTool('save', { gate: made.gate().name });
    const task = session.task(execution.handle.taskId);
    await expect.poll(async () => (await task.snapshot()).statusMessage, { timeout: 10_000 }).toBe('1 of 2 done.');
    await task.cancel();
    expect((await task.snapshot()).status).toBe('cancelled');
  });

  test('without the extension, waits for the result or is told what it lacks', async () => {
    expect((await mcp.callTool({ name: 'work' })).content[0].text).toContain('{"text":"done"}');
    await expect(mcp.callTool({ name: 'long' })).rejects.toMatchObject({
      code: -32021,
      data: { requiredCapabilities: { extensions: { [TASKS]: {} } } },
    });
  });

  test('of 2025-11-25 is offered no tasks, and waits for the result', async () => {
    const old = new Client(info, { versionNegotiation: { mode: 'legacy' } });
    await old.connect(channelOver(transport));
    expect(old.getServerCapabilities().extensions?.[TASKS]).toBeUndefined();
    expect((await old.callTool({ name: 'work' })).content[0].text).toContain('{"text":"done"}');
    expect((await old.callTool({ name: 'long' })).isError).toBe(true);
    await old.close();
  });
});

function request(method, params, { secret = key, capabilities = TAKES_TASKS, query = '', signal = undefined } = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': VERSION,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
  const headers = {
    authorization: `Bearer ${secret}`,
    'content-type': 'application/json',
    'mcp-protocol-version': VERSION,
    'mcp-method': method,
    'mcp-name': params.name ?? params.taskId ?? '',
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
  return fetch(`${url}/v1/mcp${query}`, { method: 'POST', headers, body, signal });
}

const rpc = async (...args) => (await request(...args)).json();
const start = async (name, args = {}, options = {}) =>
  (await rpc('tools/call', { name, arguments: args }, options)).result.taskId;

async function reach(taskId, status) {
  const get = async () => (await rpc('tasks/get', { taskId })).result;
  await expect.poll(get, { timeout: 10_000 }).toMatchObject({ status });
  return get();
}

test.each(['tasks/get', 'tasks/update', 'tasks/cancel'])(
  "%s reveals nothing of a task that is not the caller's",
  async (method) => {
    const own = await start('asks');
    const ask = (taskId, options = {}) => rpc(method, { taskId, inputResponses: {} }, options);
    const unknown = await ask(randomUUID());
    expect(unknown.error.code).toBe(-32602);
    expect(await ask(own, { secret: stranger })).toEqual(unknown);
    // A model must not see what a send tool gave, even with the key that called it.
    expect(await ask((await client(url, key).action('mail')).body.task.id)).toEqual(unknown);
    expect((await ask(own, { capabilities: {} })).error.code).toBe(-32021);
    await reach(own, 'input_required');
  },
);

test('an answer that breaks its schema is refused, and the question stays', async () => {
  const taskId = await start('asks');
  const [name] = Object.keys((await reach(taskId, 'input_required')).inputRequests);
  const update = (inputResponses) => rpc('tasks/update', { taskId, inputResponses });
  const answer = (count) => update({ [name]: { action: 'accept', content: { count } } });
  expect((await answer('many')).error).toMatchObject({ code: -32602, message: expect.stringContaining('count') });
  expect((await update([])).error.code).toBe(-32602);
  expect((await update({ unasked: {} })).result.resultType).toBe('complete');
  await reach(taskId, 'input_required');
  await answer(2);
  await answer(9);
  expect((await reach(taskId, 'completed')).result.content[0].text).toContain('"count":2');
});

test('a call through a meta tool becomes a task, without structured content', async () => {
  const taskId = await start('call_read_tool', { name: 'long', arguments: {} }, { query: '?mode=search' });
  expect((await reach(taskId, 'completed')).result).toEqual({
    resultType: 'complete',
    content: [{ type: 'text', text: '{"text":"done"}' }],
  });
});

test("a subscription tells of the caller's own tasks, as tasks/get would", async () => {
  const gate = made.gate();
  const [own, foreign] = [await start('work', { gate: gate.name }), await start('work', {}, { secret: stranger })];
  const listen = (taskIds, options = {}) => request('subscriptions/listen', { notifications: { taskIds } }, options);
  expect(await (await listen([own], { capabilities: {} })).text()).toContain('-32021');
  for (const bad of ['all', [1], Array.from({ length: 33 }, () => randomUUID())])
    expect(await (await listen(bad)).text()).toContain('-32602');

  let text = '';
  for await (const part of (await listen([own, own, foreign, 'none'])).body.pipeThrough(new TextDecoderStream())) {
    text += part;
    if (text.includes('"working"')) gate.open();
    if (text.includes('"completed"') && text.endsWith('\n\n')) break;
  }
  const [acknowledged, ...told] = text.match(/(?<=^data: ).*/gm).map((it) => JSON.parse(it));
  expect(acknowledged.params.notifications).toEqual({ taskIds: [own] });
  expect(new Set(told.map((it) => `${it.method} ${it.params.taskId}`))).toEqual(
    new Set([`notifications/tasks ${own}`]),
  );
  expect(told.at(-1).params.result).toEqual((await reach(own, 'completed')).result);
});
