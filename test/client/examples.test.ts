import { randomUUID } from 'node:crypto';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { example, READ_AND_DRAFT } from '../example/example.js';
import { client } from '../support/http.js';
import { CHECKOUT } from '../support/project.js';
import { chatCall, json, mock } from './mock.js';

const made = example();
cpSync(join(CHECKOUT, 'examples'), made.path('examples'), { recursive: true });
for (const name of ['tsx', 'openai', 'ai', '@ai-sdk/openai']) made.link(name);
let server;
beforeAll(async () => {
  server = await made.serve();
});

/** Runs an example in an organization of its own. */
async function run(file, env = {}) {
  const key = await made.key(...READ_AND_DRAFT, '--org', randomUUID());
  const toolc = { TOOLC_URL: server.url, TOOLC_API_KEY: key };
  const ran = await made.run(process.execPath, ['--import', 'tsx', `examples/${file}`], { ...toolc, ...env });
  expect(ran.code, ran.stderr).toBe(0);
  return { printed: ran.stdout, api: client(server.url, key) };
}

/** A turn of a chat completions endpoint, as a function of the last message that it was sent. */
const turn = (reply) => (response, request) => {
  const { model, messages } = JSON.parse(request.body);
  const message = { role: 'assistant', content: null, ...reply(messages.at(-1).content) };
  const choice = { index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
  json({ id: 'chatcmpl-1', object: 'chat.completion', model, choices: [choice] })(response);
};
const calls = (name, args) => ({ tool_calls: [chatCall('call_0', name, args)] });
const unfenced = (text) => JSON.parse(/<<<UNTRUSTED_CONTENT>>>\n(.*)\n<<<END_UNTRUSTED_CONTENT>>>/.exec(text)[1]);

test('call.ts drafts a reply to each unread conversation', async () => {
  expect((await run('call.ts')).printed).toBe('drf_1: Pricing for 20 seats\ndrf_2: The CSV export is empty\n');
});

test.each(['openai.ts', 'ai-sdk.ts'])('in %s a model lists, corrects a refused draft, and finishes', async (file) => {
  const draft = { thread_id: 'thr_pricing', body: 'A quote follows.' };
  const model = await mock(
    turn(() => calls('list_threads', { unread_only: true, limit: 1 })),
    turn((listed) => calls('draft_reply', { thread_id: unfenced(listed).threads[0].id })),
    turn(() => calls('draft_reply', draft)),
    turn((drafted) => ({ content: `Saved ${unfenced(drafted).draft.id}.` })),
  );
  const { printed, api } = await run(file, { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: 'unused' });

  expect(printed).toBe('Saved drf_1.\n');
  const [first, , third] = model.requests.map(({ body }) => JSON.parse(body));
  expect(first.tools).toEqual((await api.get('/v1/ai/tools?format=openai&strict=true')).body.data);
  expect(third.messages.at(-1)).toEqual({
    role: 'tool',
    tool_call_id: 'call_0',
    content: expect.stringMatching(/^unprocessable: .*\bbody\b/),
  });
  expect((await api.action('get_thread', { thread_id: 'thr_pricing' })).body.data.drafts).toMatchObject([draft]);
});

test("the manual's code is the examples' text", () => {
  const read = (...path) => readFileSync(join(CHECKOUT, ...path), 'utf8');
  const blocks = [...read('docs/client.md').matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);
  const files = readdirSync(join(CHECKOUT, 'examples')).map((file) => `// examples/${file}\n${read('examples', file)}`);
  expect(blocks.sort()).toEqual(files.sort());
});
