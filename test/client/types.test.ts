import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, project } from '../support/project.js';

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

  toolc.answerAnthropic([{ type: 'tool_use', id: 'a', name: 'b', input: {} }]);`;

test('the examples and right calls compile, and wrong ones do not', async () => {
  const strictness = { strict: true, noUncheckedIndexedAccess: true, skipLibCheck: true };
  const compilerOptions = { ...strictness, noEmit: true, module: 'nodenext', target: 'es2023', types: ['node'] };
  const made = project({ 'uses.ts': USES, 'tsconfig.json': { compilerOptions, include: ['uses.ts', 'examples'] } });
  for (const path of ['examples', 'generated']) cpSync(join(CHECKOUT, path), made.path(path), { recursive: true });
  for (const name of ['@types/node', 'openai', 'ai', '@ai-sdk/openai']) made.link(name);
  expect(await made.run(join(CHECKOUT, 'node_modules/.bin/tsc'), [])).toMatchObject({ code: 0, stdout: '' });
});
