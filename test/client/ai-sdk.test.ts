import { createOpenAI } from '@ai-sdk/openai';
import { asSchema, generateText, stepCountIs } from 'ai';
import { expect, test } from 'vitest';
import { hangUp, json, mock, ok, refusal } from './mock.js';
import { APIS } from './models.js';

const schema = { type: 'object', properties: { labels: { type: 'object', additionalProperties: { type: 'string' } } } };
const listed = (key = 'parameters') => json({ data: [{ name: 'save', description: 'Saves.', [key]: schema }] });
const keysOf = ({ requests }) => requests.slice(1).map(({ headers }) => headers['idempotency-key']);

/** Runs the SDK's loop with a model that makes each of `counts` calls in a turn, from `call_0` up. */
async function converse(tools, counts, settings = {}) {
  const turns = [...counts.map((times) => ({ name: 'save', args: {}, times })), { text: 'Done.' }];
  const { url, requests } = await mock(...turns.map((turn) => json(APIS.chat.reply(turn))));
  const model = createOpenAI({ baseURL: url, apiKey: 'unused' }).chat('m');
  await generateText({ model, prompt: 'Save.', tools, stopWhen: stepCountIs(5), ...settings });
  return JSON.parse(requests.at(-1).body).messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
}

test.each([
  [undefined, 'openai-responses', 'parameters'],
  ['anthropic', 'anthropic', 'input_schema'],
  ['gemini', 'gemini', 'parametersJsonSchema'],
])('for the provider %s, the SDK has the schema as it was listed', async (provider, format, key) => {
  const { client, requests } = await mock(listed(key), ok);
  const { save } = await client().aiSdkTools({ provider, mode: 'code' });
  expect(await asSchema(save.inputSchema).jsonSchema).toEqual(schema);
  await save.execute({}, { toolCallId: 'é 1' });
  const urls = [`/v1/ai/tools?format=${format}&mode=code`, '/v1/ai/tools/save/call?mode=code'];
  expect(requests.map(({ url }) => url)).toEqual(urls);
});

test('an unknown provider is refused', async () => {
  const { client } = await mock(listed());
  await expect(client().aiSdkTools({ provider: 'google' })).rejects.toThrow('openai, anthropic, gemini');
});

test('the model is told results, refusals and failures as text', async () => {
  const { client } = await mock(listed(), refusal(401, 'unauthorized'), ok, refusal(422, 'unprocessable'));
  expect(await converse(await client().aiSdkTools(), [3])).toEqual(['No.', 'done', 'unprocessable: No.']);
});

test('a call is repeated under its key, and an id that comes again gets another', async () => {
  const toolc = await mock(listed(), hangUp, ok);
  const tools = await toolc.client().aiSdkTools();
  expect(await converse(tools, [2, 1])).toEqual(['done', 'done', 'done']);
  await converse(tools, [1]);
  const [lost, ...keys] = keysOf(toolc);
  expect(keys[0]).toBe(lost);
  expect(keys.map((key) => key.split(':')[1])).toEqual(['call_0', 'call_1', 'call_0', 'call_0']);
  expect(new Set(keys).size).toBe(4);
});

test("the model's key comes first, and then the application's", async () => {
  const toolc = await mock(listed(), ok);
  const { save } = await toolc.client().aiSdkTools({ idempotencyKey: ({ id }) => `mine:${id}` });
  for (const input of [{ idempotency_key: 'k' }, {}]) await save.execute(input, { toolCallId: 'a', messages: [] });
  expect(keysOf(toolc)).toEqual([undefined, 'mine:a']);
});

test('a script gets no key, so that its repeat after a confirmation is the same run', async () => {
  const toolc = await mock(json({ data: [{ name: 'run_code', description: 'Runs.', parameters: schema }] }), ok);
  await (await toolc.client().aiSdkTools()).run_code.execute({ code: 'return 1' }, { toolCallId: 'a' });
  expect(keysOf(toolc)).toEqual([undefined]);
});

test("a step's calls wait for each other, and an abort ends them", async () => {
  const controller = new AbortController();
  const toolc = await mock(listed(), () => setTimeout(() => controller.abort(), 50));
  const tools = await toolc.client().aiSdkTools();
  await expect(converse(tools, [2], { abortSignal: controller.signal })).rejects.toThrow(/abort/i);
  expect(toolc.requests).toHaveLength(2);
});
