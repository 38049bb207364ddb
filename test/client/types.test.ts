import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, project } from '../support/project.js';
import { PACKAGES } from './models.js';

const USES = `
  import type OpenAI from 'openai';
  import { createClient } from 'toolc/client';
  import { toolc } from './examples/client.js';

  const reply = { thread_id: 'thr_pricing', body: 'Hello' };
  const { result } = await toolc.call('list_threads');
  result.threads[0]?.unread satisfies boolean | undefined;
  (await toolc.action('send_reply', reply)).delivery satisfies 'smtp' | 'outbox';

  // @ts-expect-error no such tool
  toolc.call('list_thread');
  // @ts-expect-error a send tool is not on the tool surface
  toolc.call('send_reply', reply);
  // @ts-expect-error an operator tool is on no route
  toolc.action('remove_suppression', { email: 'a@example.com' });
  // @ts-expect-error a misspelt argument
  toolc.call('list_threads', { limt: 1 });
  // @ts-expect-error an argument of the wrong type
  toolc.action('list_threads', { limit: '1' });
  // @ts-expect-error a required argument is left out
  toolc.call('draft_reply', { thread_id: 'thr_pricing' });
  // @ts-expect-error all arguments are left out
  toolc.call('get_thread');
  // @ts-expect-error not in the result
  result.drafts;
  // @ts-expect-error no such format
  toolc.listTools({ format: 'opnai' });

  const untyped = createClient({ baseUrl: '', apiKey: '' });
  untyped.call('anything');
  // @ts-expect-error an untyped result is unknown
  (await untyped.call('anything', reply)).result.id;
  untyped.action('anything', { any: 1 }, { idempotencyKey: 'k' });
  (await untyped.listTools())[0]?.input_schema;

  declare const openai: OpenAI;
  const tools = await toolc.listTools({ format: 'openai-responses', strict: true });
  const { id, output } = await openai.responses.create({ model: 'm', input: 'Hello', tools });
  openai.responses.create({ model: 'm', previous_response_id: id, input: await toolc.answerResponses(output), tools });
  // @ts-expect-error chat takes another format
  openai.chat.completions.create({ model: 'm', messages: [], tools });

  toolc.answerAnthropic([{ type: 'tool_use', id: 'a', name: 'b', input: {} }]);

  const deferred = await toolc.listTools({ format: 'openai-responses', defer: true });
  openai.responses.create({ model: 'm', input: 'Hello', tools: deferred });
  // @ts-expect-error a deferred list has items without a schema
  deferred[0]?.parameters;
  // @ts-expect-error no deferred form
  toolc.listTools({ format: 'gemini', defer: true });
  // @ts-expect-error no such mode
  createClient({ baseUrl: '', apiKey: '', mode: 'script' });
  (await toolc.search('draft', { format: 'openai', limit: 3 }))[0]?.function.name;
  toolc.call('run_code', { code: 'return 1' }, { mode: 'code', idempotencyKey: 'k' });
  // @ts-expect-error a meta tool's argument is left out
  toolc.call('search_tools', {});
  // @ts-expect-error a meta tool is no action
  toolc.action('search_tools', { query: 'draft' });

  declare const parts: import('@google/genai').Part[];
  (await toolc.answerGemini(parts)) satisfies typeof parts;`;

test('the examples and right calls compile, and wrong ones do not', async () => {
  const strictness = { strict: true, noUncheckedIndexedAccess: true, skipLibCheck: true };
  const compilerOptions = { ...strictness, noEmit: true, module: 'nodenext', target: 'es2023', types: ['node'] };
  const made = project({ 'uses.ts': USES, 'tsconfig.json': { compilerOptions, include: ['uses.ts', 'examples'] } });
  for (const path of ['examples', 'generated']) cpSync(join(CHECKOUT, path), made.path(path), { recursive: true });
  for (const name of ['@types/node', ...PACKAGES]) made.link(name);
  expect(await made.run(join(CHECKOUT, 'node_modules/.bin/tsc'), [])).toMatchObject({ code: 0, stdout: '' });
});
