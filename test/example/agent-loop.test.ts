import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { example, READ_AND_DRAFT, tenant } from './example.js';

const made = example();

/** A chat completions endpoint whose every turn is a function of the last message that it was sent. */
async function scriptedModel(turns) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const message = { role: 'assistant', content: null, ...turns[requests.length](body.messages.at(-1).content) };
    requests.push(body);
    const choice = { index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ id: 'chatcmpl-1', object: 'chat.completion', model: body.model, choices: [choice] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

const calls = (id, name, input) => ({
  tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
});
const unfenced = (text) => JSON.parse(/<<<UNTRUSTED_CONTENT>>>\n(.*)\n<<<END_UNTRUSTED_CONTENT>>>/.exec(text)[1]);

test('a model lists threads, corrects a refused draft, and finishes', async () => {
  const api = await tenant(made, await made.serve(), READ_AND_DRAFT);
  let thread_id;
  const { baseURL, requests } = await scriptedModel([
    () => calls('call_1', 'list_threads', { unread_only: true, limit: 1 }),
    (listed) => {
      thread_id = unfenced(listed).threads[0].id;
      return calls('call_2', 'draft_reply', { thread_id, text: 'A quote follows.' });
    },
    () => calls('call_3', 'draft_reply', { thread_id, body: 'A quote follows.' }),
    (drafted) => ({ content: `Saved ${unfenced(drafted).draft.id}.` }),
  ]);

  const openai = new OpenAI({ baseURL, apiKey: 'unused', maxRetries: 0 });
  const tools = (await api.get('/v1/ai/tools?format=openai')).body.data;
  const messages = [{ role: 'user', content: 'Draft a reply to the newest unread conversation.' }];
  const statuses = [];
  for (;;) {
    const [{ message }] = (await openai.chat.completions.create({ model: 'scripted', messages, tools })).choices;
    messages.push(message);
    if (!message.tool_calls) break;
    for (const { id, function: called } of message.tool_calls) {
      const { status, body } = await api.call(called.name, called.arguments, { 'idempotency-key': id });
      statuses.push(status);
      messages.push({ role: 'tool', tool_call_id: id, content: body.data?.result_text ?? body.message });
    }
  }

  expect(statuses).toEqual([200, 422, 200]);
  expect(messages.at(-1).content).toBe('Saved drf_1.');
  expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(await api.names());
  const refusal = requests[2].messages.at(-1).content;
  for (const argument of [/\bbody\b/, /\btext\b/]) expect(refusal).toMatch(argument);
  const { drafts } = (await api.call('get_thread', { thread_id: 'thr_pricing' })).body.data.result;
  expect(drafts).toEqual([{ id: 'drf_1', thread_id: 'thr_pricing', body: 'A quote follows.' }]);
});
