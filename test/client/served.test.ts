import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { ClientError, createClient } from '../../src/client/index.js';
import { EVERY_SCOPE, example, READ_AND_DRAFT, SENDER } from '../example/example.js';
import { chatCall } from './mock.js';

const made = example();
let baseUrl;
beforeAll(async () => {
  baseUrl = (await made.serve()).url;
});

const connect = async (grant, options = {}) =>
  createClient({ baseUrl, ...options, apiKey: await made.key(...grant, '--org', randomUUID()) });

test('lists and calls', async () => {
  const toolc = await connect(EVERY_SCOPE);
  const listed = await toolc.listTools({ format: 'openai', toolsets: ['crm', 'workspace'] });
  expect(listed.map((tool) => tool.function.name)).toEqual(['get_workspace', 'list_deals', 'load_skill', 'move_deal']);

  const called = await toolc.call('list_threads', { limit: 1 });
  expect(called).toMatchObject({ name: 'list_threads', result: { threads: [{ id: 'thr_pricing' }] }, untrusted: true });
  expect(called.result_text).toContain('<<<UNTRUSTED_CONTENT>>>');
});

test('searches what the credential may call, whatever the mode', async () => {
  const toolc = await connect(SENDER, { mode: 'code' });
  const found = await toolc.search('draft a reply', { format: 'openai', limit: 3 });
  const names = found.map((tool) => tool.function.name);
  expect(names).toHaveLength(3);
  expect(names).toContain('draft_reply');
  expect(names).not.toContain('send_reply');
});

test("the AI SDK's tools follow the mode, and a write runs once for its call", async () => {
  const toolc = await connect(READ_AND_DRAFT);
  const tools = await toolc.aiSdkTools({ mode: 'search' });
  expect(await tools.search_tools.execute({ query: 'draft a reply' }, { toolCallId: 'a' })).toContain('draft_reply');
  const write = { name: 'draft_reply', arguments: { thread_id: 'thr_pricing', body: 'A quote follows.' } };
  const texts = [];
  for (const toolCallId of ['b', 'b', 'c']) texts.push(await tools.call_write_tool.execute(write, { toolCallId }));
  expect(texts.map((text) => /drf_\d/.exec(text)?.[0])).toEqual(['drf_1', 'drf_1', 'drf_2']);

  const { run_code } = await toolc.aiSdkTools({ mode: 'code' });
  const code = 'return (await tools.get_thread({ thread_id: "thr_pricing" })).drafts.length';
  expect(await run_code.execute({ code }, { toolCallId: 'd' })).toContain('<<<UNTRUSTED_CONTENT>>>\n2\n');
});

test('a send tool runs as an action, and is no tool to a model', async () => {
  const toolc = await connect(SENDER);
  const reply = { thread_id: 'thr_pricing', body: 'A quote follows.' };
  expect(await toolc.action('send_reply', reply, { idempotencyKey: 'k1' })).toMatchObject({ delivery: 'outbox' });
  const [{ content }] = await toolc.answerChat([chatCall('a', 'send_reply', reply)]);
  expect(content).toMatch(/^not_found: /);
});

test("a failure is thrown with the server's account of it", async () => {
  const toolc = await connect(READ_AND_DRAFT);
  const error = await toolc.call('list_threads', { limit: 0 }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ClientError);
  expect(error).toMatchObject({ status: 422, code: 'unprocessable', message: expect.stringContaining('limit') });
  expect(error.requestId).toMatch(/^[\da-f-]{36}$/);
});

test("a model's mistakes are told to it, and a bad credential is thrown", async () => {
  const calls = [
    chatCall('a', 'list_threads', '{"limit": '),
    chatCall('b', 'list_threads', '{"limit": 9007199254740993}'),
    chatCall('c', 'set_thread_labels', { thread_id: 'thr_pricing', labels: [] }),
  ];
  const messages = await (await connect(READ_AND_DRAFT)).answerChat(calls);
  expect(messages.map(({ content }) => content)).toEqual([
    expect.stringMatching(/^bad_request: The body is not JSON/),
    expect.stringMatching(/^unprocessable: .*too large or too precise to be read exactly/),
    expect.stringMatching(/^forbidden: .*WRITE_UNIBOX/),
  ]);
  const stranger = createClient({ baseUrl, apiKey: 'unknown' });
  await expect(stranger.answerChat(calls)).rejects.toMatchObject({ status: 401, code: 'unauthorized' });
});

test('writes that share a call id all run, in order', async () => {
  const toolc = await connect(READ_AND_DRAFT);
  const bodies = ['One.', 'One.', 'Two.'];
  await toolc.answerChat(bodies.map((body) => chatCall('call_0', 'draft_reply', { thread_id: 'thr_pricing', body })));
  const { drafts } = await toolc.action('get_thread', { thread_id: 'thr_pricing' });
  expect(drafts.map(({ body }) => body)).toEqual(bodies);
});
