import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import { client } from '../support/http.js';
import { dataOf, example, READ_AND_DRAFT, refusal, tenant } from './example.js';
import { completion, webServer } from './servers.js';

const [{ input, output }] = catalog.tools.find(({ name }) => name === 'generate_reply_draft').examples;
const made = example();
let provider;
let settings;
let server;
let unspent;
beforeAll(async () => {
  provider = await webServer();
  settings = { LLM_BASE_URL: `${provider.url}/v1/`, LLM_API_KEY: 'sample-key', LLM_MODEL: 'scripted' };
  server = await made.serve([], settings);
  unspent = await tenant(made, server, READ_AND_DRAFT);
});
beforeEach(() => Object.assign(provider, { requests: [], reply: () => completion(output.draft.body) }));
afterAll(() => provider.close());

const generate = (api, key = randomUUID()) => api.action('generate_reply_draft', input, { 'idempotency-key': key });
const stateOf = async (api) => ({
  credits: (await dataOf(api, 'get_workspace')).credits,
  drafts: (await dataOf(api, 'get_thread', { thread_id: input.thread_id })).drafts.length,
});

test('writes through the provider, and charges one credit for one key', async () => {
  const api = await tenant(made, server, READ_AND_DRAFT);
  await Promise.all([1, 2, 3].map(() => generate(api, 'same')));
  expect((await generate(api, 'same')).body.data).toEqual(output);
  expect(await stateOf(api)).toEqual({ credits: 9, drafts: 1 });
  expect(await stateOf(unspent)).toEqual({ credits: 10, drafts: 0 });

  expect(provider.requests).toMatchObject([
    { url: '/v1/chat/completions', headers: { authorization: 'Bearer sample-key' } },
  ]);
  const { model, messages } = JSON.parse(provider.requests[0].body);
  expect(model).toBe('scripted');
  expect(messages).toEqual([
    { role: 'system', content: expect.stringMatching(/Tone: brief.*under 100 words/s) },
    { role: 'user', content: expect.stringContaining('What would 20 seats cost') },
  ]);
  expect(messages[0].content).not.toContain('20 seats');
});

test("does not ask the provider without a key, or for another mailbox's conversation", async () => {
  expect((await unspent.action('generate_reply_draft', input)).body.code).toBe('idempotency_key_required');
  const limited = await tenant(made, server, [...READ_AND_DRAFT, '--limit', 'mailbox=mbx_support']);
  expect(await generate(limited)).toMatchObject(refusal('No conversation'));
  expect(provider.requests).toEqual([]);
});

test.each([
  ['fails', () => [401, { error: 'sample-key is wrong' }]],
  ['gives no JSON', () => [200, '<html>']],
  ['gives no text', () => completion(' ')],
  ['is cut short', () => completion('Thank', 'length')],
  ['hangs up', (request) => request.socket.destroy() && [200, '']],
])('charges nothing when the provider %s', async (_, reply) => {
  provider.reply = reply;
  const answer = await generate(unspent);
  expect(answer).toMatchObject(refusal('No credit was charged'));
  expect(answer.text).not.toContain('sample-key');
  expect(await stateOf(unspent)).toEqual({ credits: 10, drafts: 0 });
});

test('14 calls at once, on two servers, spend the 10 credits and no more', async () => {
  const [key, second] = await Promise.all([made.key(...READ_AND_DRAFT, '--org', 'busy'), made.serve([], settings)]);
  const apis = [client(server.url, key), client(second.url, key)];
  // No call is answered until all have seen that credits are left.
  const waiting = [];
  provider.reply = () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 14) for (const answer of waiting) answer(completion('Hello'));
    });
  const answers = await Promise.all(Array.from({ length: 14 }, (_, index) => generate(apis[index % 2])));
  expect(answers.filter(({ status }) => status !== 200)).toMatchObject(Array(4).fill(refusal('no credits')));
  expect(await stateOf(apis[0])).toEqual({ credits: 0, drafts: 10 });
  expect(await generate(apis[0])).toMatchObject(refusal('no credits'));
  expect(provider.requests).toHaveLength(14);
});

test('with no provider, it says how to set one', async () => {
  const api = await tenant(made, await made.serve(), READ_AND_DRAFT);
  expect((await generate(api)).body.message).toMatch(/LLM_BASE_URL.*LLM_MODEL.*LLM_API_KEY/);
  expect(await stateOf(api)).toEqual({ credits: 10, drafts: 0 });
});
