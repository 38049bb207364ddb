import { expect, test } from 'vitest';
import { example, READ_AND_DRAFT, tenant } from './example.js';

const made = example();

test('the reply prompt completes a conversation, and embeds it fenced', async () => {
  const agent = await tenant(made, await made.serve(), READ_AND_DRAFT);
  const rpc = async (method, params) =>
    (await agent.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method, params })).body.result;
  const argument = { name: 'thread_id', value: 'pric' };
  const { completion } = await rpc('completion/complete', { ref: { type: 'ref/prompt', name: 'reply' }, argument });
  expect(completion.values).toEqual(['thr_pricing']);

  const { messages } = await rpc('prompts/get', { name: 'reply', arguments: { thread_id: 'thr_pricing' } });
  expect(messages[0].content.resource.text).toMatch(/<<<UNTRUSTED_CONTENT>>>\n.*Pricing for 20 seats/);
  expect(messages[1].content.text).toContain('a friendly reply');
});
