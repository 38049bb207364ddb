import { expect, test } from 'vitest';
import { chatCall, hangUp, mock, ok, page, refusal } from './mock.js';

const save = (id, args = {}) => chatCall(id, 'save', args);
const keysOf = (requests) => requests.map(({ headers }) => headers['idempotency-key']);

test('chat calls become tool messages, and a custom call is left to the application', async () => {
  const { client } = await mock(ok, refusal(422, 'unprocessable'));
  const custom = { id: 'b', type: 'custom', custom: { name: 'save', input: '' } };
  expect(await client().answerChat([save('a'), custom, save('c')])).toEqual([
    { role: 'tool', tool_call_id: 'a', content: 'done' },
    { role: 'tool', tool_call_id: 'c', content: 'unprocessable: No.' },
  ]);
  expect(await client().answerChat(undefined)).toEqual([]);
});

test("a response's function calls become outputs", async () => {
  const { client, requests } = await mock(ok);
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [] },
    { type: 'mcp_call', id: 'mcp_1', name: 'save', arguments: '{}' },
    { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'save', arguments: '{ "n": 1 }' },
  ];
  expect(await client().answerResponses(output)).toEqual([
    { type: 'function_call_output', call_id: 'call_1', output: 'done' },
  ]);
  expect(requests).toMatchObject([{ url: '/v1/ai/tools/save/call', body: '{ "n": 1 }' }]);
});

test("Anthropic's tool uses become results", async () => {
  const { client, requests } = await mock(ok, refusal(404, 'not_found'));
  const content = [
    { type: 'text', text: 'Saving.' },
    { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
    { type: 'tool_use', id: 'a', name: 'save', input: { n: 1 } },
    { type: 'tool_use', id: 'b', name: 'lose', input: {} },
  ];
  expect(await client().answerAnthropic(content)).toEqual([
    { type: 'tool_result', tool_use_id: 'a', content: 'done', is_error: false },
    { type: 'tool_result', tool_use_id: 'b', content: 'not_found: No.', is_error: true },
  ]);
  expect(requests.map(({ body }) => body)).toEqual(['{"n":1}', '{}']);
});

test("the providers' own searches are left alone, and a call in a namespace goes to its tool", async () => {
  const { client, requests } = await mock(ok);
  const output = [
    { type: 'tool_search_call', call_id: null, execution: 'server', arguments: { paths: ['notes'] } },
    { type: 'tool_search_output', call_id: null, execution: 'server', tools: [] },
    { type: 'function_call', call_id: 'call_1', namespace: 'notes', name: 'save', arguments: '{}' },
  ];
  expect(await client().answerResponses(output)).toMatchObject([{ call_id: 'call_1', output: 'done' }]);
  const content = [
    { type: 'server_tool_use', id: 's', name: 'tool_search_tool_bm25', input: { query: 'save' } },
    { type: 'tool_search_tool_result', tool_use_id: 's', content: {} },
  ];
  expect(await client().answerAnthropic(content)).toEqual([]);
  expect(requests.map(({ url }) => url)).toEqual(['/v1/ai/tools/save/call']);
});

test.each([
  ['calls', (calls) => calls],
  ['parts', (calls) => [...calls.map((functionCall) => ({ functionCall })), { text: 'Saving.' }]],
])("Gemini's %s become function responses, which have an id only if the call had", async (_, spelt) => {
  const { client, requests } = await mock(ok, refusal(404, 'not_found'));
  const calls = spelt([{ id: 'a', name: 'save', args: { n: 1 } }, { name: 'lose' }]);
  expect(await client().answerGemini(calls, { idempotencyKey: ({ id }) => `turn:${id}` })).toStrictEqual([
    { functionResponse: { id: 'a', name: 'save', response: { output: 'done' } } },
    { functionResponse: { name: 'lose', response: { error: 'not_found: No.' } } },
  ]);
  expect(requests.map(({ body }) => body)).toEqual(['{"n":1}', '{}']);
  expect(keysOf(requests)).toEqual(['turn:a', 'turn:call_1']);
  expect(await client().answerGemini(undefined)).toEqual([]);
});

test('a mode goes on lists and calls, and not on searches, deferred lists or actions', async () => {
  const { client, requests } = await mock(ok);
  const toolc = client({ mode: 'search' });
  await toolc.listTools();
  await toolc.listTools({ mode: 'all' });
  await toolc.listTools({ format: 'anthropic', defer: true });
  await toolc.call('save');
  await toolc.call('save', {}, { mode: 'code' });
  await toolc.answerChat([save('a')]);
  await toolc.answerChat([save('a')], { mode: 'code' });
  await toolc.search('a&b é', { limit: 2 });
  await toolc.action('save');
  expect(requests.map(({ url }) => url)).toEqual([
    '/v1/ai/tools?mode=search',
    '/v1/ai/tools?mode=all',
    '/v1/ai/tools?format=anthropic&defer=true',
    ...['search', 'code', 'search', 'code'].map((mode) => `/v1/ai/tools/save/call?mode=${mode}`),
    '/v1/ai/tools?q=a%26b+%C3%A9&limit=2',
    '/v1/actions/save',
  ]);
});

test('argument text is sent as the model wrote it', async () => {
  const { client, requests } = await mock(ok);
  const texts = ['{"id": 9007199254740993}', '{"a":1,"a":2.0}', '{"cut": "sho', '', 'null', ' {"é": "\\u00e9"}\n'];
  await client().answerChat(texts.map((text) => save('a', text)));
  expect(requests.map(({ body }) => body)).toEqual(texts);
});

test('arguments that an endpoint gives parsed, or leaves out, are sent as JSON', async () => {
  const { client, requests } = await mock(ok);
  await client().answerChat(
    [{ n: 1 }, undefined].map((it) => ({ id: 'a', function: { name: 'save', arguments: it } })),
  );
  expect(requests.map(({ body }) => body)).toEqual(['{"n":1}', '{}']);
});

test('a name that is not one path segment is no tool, and makes no request', async () => {
  const { client, requests } = await mock(ok);
  const names = [
    '../../actions/send_reply#',
    '..',
    '.',
    '%2e%2e',
    '',
    'a/b',
    'a\\b',
    'a?b',
    'a\n',
    '\ud800',
    undefined,
  ];
  const messages = await client().answerChat(names.map((name) => chatCall('a', name, {})));
  expect(messages.map(({ content }) => content)).toEqual(names.map(() => 'not_found: There is no such tool.'));
  await expect(client().action('..')).rejects.toMatchObject({ status: 404, code: 'not_found' });
  expect(requests).toEqual([]);
});

test('a call starts only when the one before it has been answered', async () => {
  let startedMeanwhile;
  const slow = (response) =>
    setTimeout(() => {
      startedMeanwhile = requests.length - 1;
      ok(response);
    }, 100);
  const { client, requests } = await mock(slow, ok);
  await client().answerChat([save('a', '1'), save('b', '2'), save('c', '3')]);
  expect(startedMeanwhile).toBe(0);
  expect(requests.map(({ body }) => body)).toEqual(['1', '2', '3']);
});

test("a call's id is not its key", async () => {
  const { client, requests } = await mock(ok);
  await client().answerChat([save('call_0')]);
  expect(keysOf(requests)).toEqual([undefined]);
});

test("the application's key is sent unless the model wrote its own", async () => {
  const { client, requests } = await mock(ok);
  const calls = [save('a'), save('b', { idempotency_key: 'own' }), save('c', { idempotency_key: null })];
  await client().answerChat(calls, { idempotencyKey: ({ id }) => `turn-1:${id}` });
  expect(keysOf(requests)).toEqual(['turn-1:a', undefined, 'turn-1:c']);
});

test.each([
  [400, 'bad_request'],
  [403, 'forbidden'],
  [403, 'reauth_required'],
  [409, 'idempotency_outcome_unknown'],
  [413, 'payload_too_large'],
  [422, 'idempotency_key_required'],
  [500, 'internal_error'],
  [502, 'upstream_error'],
  [504, 'timeout'],
])('%i %s is told to the model', async (status, code) => {
  const { client } = await mock(refusal(status, code));
  const answer = await client().answer({ id: 'a', name: 'save', arguments: '{}' });
  expect(answer).toEqual({ text: `${code}: No.`, isError: true });
});

test.each([
  ['unauthorized', refusal(401, 'unauthorized')],
  ['api_key_mailbox_limited', refusal(403, 'api_key_mailbox_limited')],
  ['rate_limit_exceeded', refusal(429, 'rate_limit_exceeded')],
  ['service_unavailable', refusal(503, 'service_unavailable')],
  ['unexpected_response', page(404)],
  ['connection_failed', hangUp],
])('%s ends the turn, and the error keeps what was answered', async (code, reply) => {
  const { client, requests } = await mock(ok, reply, ok);
  await expect(client({ maxRetries: 0 }).answerChat([save('a'), save('b'), save('c')])).rejects.toMatchObject({
    code,
    answered: [{ role: 'tool', tool_call_id: 'a', content: 'done' }],
  });
  expect(requests).toHaveLength(2);
});
