import { checkDialect } from 'toolc';
import { beforeAll, expect, test } from 'vitest';
import { dialectOf } from '../../src/methods/llm/run.js';
import { sharedProject, tool } from '../support/project.js';
import { reply, served, taking, upstream } from './upstream.js';

const says = (content, more = {}) =>
  reply(200, { choices: [{ message: { content }, finish_reason: 'stop', ...more }] });
const provider = await upstream(says('Hello'));
const asking = (name, llm, more = {}) =>
  tool(name, { llm: { providerId: 'writer', promptTemplate: 'Go', ...llm }, ...more });
const RATING = {
  type: 'object',
  properties: { stars: { type: 'integer', maximum: 5 }, note: { type: 'string' } },
  required: ['stars'],
};
const writer = { baseUrl: `${provider.url}/v1?api-version=2`, apiKey: { env: 'LLM_KEY' }, model: { env: 'LLM_MODEL' } };
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    providers: {
      writer,
      loose: { ...writer, maxTokensParameter: 'max_completion_tokens', responseFormat: 'json_object' },
      plain: { ...writer, responseFormat: 'text' },
    },
  },
  ...asking('loose', { providerId: 'loose', outputSchema: RATING, maxTokens: 9 }),
  ...asking('plain', { providerId: 'plain', outputSchema: RATING, maxTokens: 9 }),
  ...asking(
    'text',
    { systemPrompt: 'Be {{tone}}.', promptTemplate: 'Sum up {this}: {{ text }}', temperature: 0, maxTokens: 50 },
    { input: taking(['tone', 'text']) },
  ),
  ...asking('rate', { outputMode: 'json', outputSchema: RATING, model: 'large' }),
  ...asking('by_output', { outputMode: 'json' }, { output: RATING }),
  ...asking('list', { outputMode: 'json', outputSchema: { type: 'array', items: { type: 'string' } } }),
  ...asking('free', { outputMode: 'json', responseMapping: { dataPath: 'a' } }),
});
Object.assign(made.env, { LLM_KEY: 'hidden-key', LLM_MODEL: 'small' });

let call;
beforeAll(async () => {
  ({ call } = await served(made));
});
const asked = () => JSON.parse(provider.last.text);

test('prompts are filled in one pass, and the answer is the result', async () => {
  expect((await call('text', { tone: '{{text}}', text: 'a "b"' })).result).toBe('Hello');
  expect(provider.last).toMatchObject({
    url: '/v1/chat/completions?api-version=2',
    headers: { authorization: 'Bearer hidden-key' },
  });
  expect(asked()).toEqual({
    model: 'small',
    temperature: 0,
    max_tokens: 50,
    messages: [
      { role: 'system', content: 'Be {{text}}.' },
      { role: 'user', content: 'Sum up {this}: a "b"' },
    ],
  });
});

test.each([
  ['rate', 'large', '{"stars": 4, "note": null}', { stars: 4 }],
  ['by_output', 'small', '```json\n{"stars": 4, "note": "Good"}\n```', { stars: 4, note: 'Good' }],
  ['list', 'small', '{"result": ["a"]}', ['a']],
])('%s asks for JSON in strict mode, and decodes it', async (name, model, content, result) => {
  provider.answers(says(content));
  expect((await call(name)).result).toEqual(result);
  expect(asked()).toMatchObject({ model, response_format: { type: 'json_schema', json_schema: { strict: true } } });
  expect(checkDialect(asked().response_format.json_schema.schema, 'openai-strict')).toEqual([]);
});

test('without a schema, any JSON object is asked for', async () => {
  provider.answers(says('{"a": [1]}'));
  expect((await call('free')).result).toEqual([1]);
  expect(asked().response_format).toEqual({ type: 'json_object' });
});

test.each([
  ['misses the schema', says('{"stars": 6, "note": null}'), 502, /does not fit.*stars/s],
  ['is prose', says('Four stars'), 502, /not JSON.*Four stars/s],
  ['is cut off', says('{"sta', { finish_reason: 'length' }), 502, /cut off/],
  ['is cut off before any text', says(null, { finish_reason: 'length' }), 502, /cut off/],
  ['is filtered', says('{"stars": 4, "note": null}', { finish_reason: 'content_filter' }), 422, /content filter/],
  ['ends in an error', says('{"stars": 4, "note": null}', { finish_reason: 'error' }), 502, /cut off/],
  ['is a refusal', says(null, { message: { refusal: 'I will not' } }), 422, /refused.*I will not/s],
  ['has no choice', reply(200, {}), 502, /no text/],
  ['repeats the key', reply(401, 'Wrong key hidden-key'), 422, /Wrong key \[redacted\]/],
])('an answer that %s fails the call', async (_, answer, status, message) => {
  provider.answers(answer);
  expect(await call('rate')).toMatchObject({ status, message: expect.stringMatching(message) });
});

test.each([
  ['loose', { max_completion_tokens: 9, response_format: { type: 'json_object' } }],
  ['plain', { max_tokens: 9 }],
])(
  "the provider %s's settings choose the parameters, and the answer is still held to its schema",
  async (name, sent) => {
    provider.answers(says('{"stars": 4}'), says('{"stars": 6}'));
    expect((await call(name)).result).toEqual({ stars: 4 });
    const { model: _, messages, ...parameters } = asked();
    expect(parameters).toEqual(sent);
    expect(messages[0].content).toMatch(/JSON Schema.*"stars"/);
    expect((await call(name)).status).toBe(502);
  },
);

test.each([
  ['https://api.openai.com/v1', 'max_completion_tokens', 'json_schema'],
  ['https://sample.openai.azure.com/openai/v1', 'max_completion_tokens', 'json_schema'],
  [
    'https://sample.openai.azure.com/openai/deployments/a?api-version=2024-10-21',
    'max_completion_tokens',
    'json_schema',
  ],
  ['https://sample.openai.azure.com/openai/deployments/a?api-version=2024-08-01-preview', 'max_tokens', 'json_schema'],
  ['https://api.deepseek.com/v1', 'max_tokens', 'json_object'],
  ['https://models.example.com/v1', 'max_tokens', 'json_schema'],
])('without settings, %s is asked with %s and %s', (baseUrl, maxTokensParameter, responseFormat) => {
  expect(dialectOf({ baseUrl }, new URL(baseUrl))).toEqual({ maxTokensParameter, responseFormat });
});
