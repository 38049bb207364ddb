// A scripted model behind each provider's API, and the examples that talk to it.

import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect } from 'vitest';
import { example, READ_AND_DRAFT } from '../example/example.js';
import { client } from '../support/http.js';
import { CHECKOUT } from '../support/project.js';
import { chatCall, json, mock } from './mock.js';

/** The packages that the examples import. */
export const PACKAGES = [
  ...['openai', 'ai', '@ai-sdk/openai', '@anthropic-ai/sdk', '@google/genai'],
  ...['@openai/agents', 'langchain', '@langchain/openai'],
];

/** For each API: the tools and the last answer in a request, and the reply that says `text` or calls `name`. */
export const APIS = {
  chat: {
    toolsOf: ({ tools }) => tools,
    answerOf: ({ messages }) => messages.at(-1).content,
    reply({ name, args, text = null, times = 1 }) {
      const calls = name && Array.from({ length: times }, (_, index) => chatCall(`call_${index}`, name, args));
      const message = { role: 'assistant', content: text, tool_calls: calls };
      const choices = [{ index: 0, message, finish_reason: name ? 'tool_calls' : 'stop' }];
      return { id: randomUUID(), object: 'chat.completion', model: 'm', choices };
    },
  },
  responses: {
    toolsOf: ({ tools }) => tools,
    answerOf: ({ input }) => input.at(-1).output,
    reply({ name, args, text, times = 1 }) {
      const item = name
        ? { type: 'function_call', name, arguments: JSON.stringify(args) }
        : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] };
      const ids = Array.from({ length: times }, () => randomUUID());
      const output = ids.map((id) => ({ id, call_id: name && id, status: 'completed', ...item }));
      return { id: randomUUID(), status: 'completed', output };
    },
  },
  anthropic: {
    toolsOf: ({ tools }) => tools,
    answerOf({ messages }) {
      const [answer, ...others] = messages.at(-1).content;
      expect(others).toEqual([]);
      return answer.content;
    },
    reply({ name, args, text }) {
      const found = {
        type: 'tool_search_tool_search_result',
        tool_references: [{ type: 'tool_reference', tool_name: name }],
      };
      const searchAndCall = [
        { type: 'server_tool_use', id: 'srvtoolu_1', name: 'tool_search_tool_bm25', input: { query: name } },
        { type: 'tool_search_tool_result', tool_use_id: 'srvtoolu_1', content: found },
        { type: 'tool_use', id: 'toolu_1', name, input: args },
      ];
      return name
        ? { content: searchAndCall, stop_reason: 'tool_use' }
        : { content: [{ type: 'text', text }], stop_reason: 'end_turn' };
    },
  },
  gemini: {
    toolsOf: ({ tools }) => tools[0].functionDeclarations,
    answerOf({ contents }) {
      const { output, error } = contents.at(-1).parts[0].functionResponse.response;
      return output ?? error;
    },
    reply: ({ name, args, text }) => ({
      candidates: [{ content: { role: 'model', parts: [name ? { functionCall: { name, args } } : { text }] } }],
    }),
  },
};

const unfenced = (text) => JSON.parse(/<<<UNTRUSTED_CONTENT>>>\n(.*)\n<<<END_UNTRUSTED_CONTENT>>>/.exec(text)[1]);

/** Serves the example project for a file of tests. */
export function examples() {
  const made = example();
  cpSync(join(CHECKOUT, 'examples'), made.path('examples'), { recursive: true });
  for (const name of ['tsx', ...PACKAGES]) made.link(name);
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

  /** The model must be sent the list of `query`. It lists, corrects a refused draft, and finishes. */
  async function expectDraft(file, { toolsOf, answerOf, reply }, query) {
    const draft = { thread_id: 'thr_pricing', body: 'A quote follows.' };
    const turn = (say) => (response, request) => json(reply(say(() => answerOf(JSON.parse(request.body)))))(response);
    const model = await mock(
      turn(() => ({ name: 'list_threads', args: { unread_only: true, limit: 1 } })),
      turn((listed) => ({ name: 'draft_reply', args: { thread_id: unfenced(listed()).threads[0].id } })),
      turn(() => ({ name: 'draft_reply', args: draft })),
      turn((drafted) => ({ text: `Saved ${unfenced(drafted()).draft.id}.` })),
    );
    const { printed, api } = await run(file, environmentOf(model.url));

    expect(printed).toBe('Saved drf_1.\n');
    const [first, , third] = model.requests.map(({ body }) => JSON.parse(body));
    expect(toolsOf(first)).toEqual((await api.get(`/v1/ai/tools?${query}`)).body.data);
    expect(answerOf(third)).toMatch(/^unprocessable: .*\bbody\b/);
    expect((await api.action('get_thread', { thread_id: 'thr_pricing' })).body.data.drafts).toMatchObject([draft]);
  }

  return { made, run, expectDraft };
}

/** Every SDK talks to `url`, and none sends traces to its maker. */
export const environmentOf = (url) => ({
  OPENAI_BASE_URL: `${url}/v1`,
  OPENAI_API_KEY: 'unused',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'unused',
  GOOGLE_GEMINI_BASE_URL: url,
  GOOGLE_GENAI_USE_VERTEXAI: 'false',
  GEMINI_API_KEY: 'unused',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
});
