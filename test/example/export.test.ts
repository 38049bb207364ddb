import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { example, READ_AND_DRAFT, tenant } from './example.js';

const made = example();

test("the export is a task, keeps to a key's mailboxes, and is not among an agent's tools", async () => {
  const [server, apiKey] = await Promise.all([
    made.serve(),
    made.key('--scopes', 'EXPORT_UNIBOX', '--limit', 'mailbox=mbx_support'),
  ]);
  const statuses = [];
  const toolc = createClient({ baseUrl: server.url, apiKey });
  const { conversations } = await toolc.action('export_threads', {}, { onTask: (it) => statuses.push(it.status) });
  expect(statuses.at(-1)).toBe('completed');
  expect(conversations.map((it) => it.thread.mailbox_id)).toEqual(['mbx_support', 'mbx_support']);
  expect(conversations.flatMap((it) => it.messages)).toHaveLength(4);
  expect(await (await tenant(made, server, READ_AND_DRAFT)).names()).not.toContain('export_threads');
});
