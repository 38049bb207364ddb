import { toolc } from './client.js';

const { result } = await toolc.call('list_threads', { unread_only: true });
for (const { id, subject, last_message_at } of result.threads) {
  const { draft } = await toolc.action(
    'draft_reply',
    { thread_id: id, body: 'Thank you. We will answer today.' },
    { idempotencyKey: `acknowledge:${id}:${last_message_at}` },
  );
  console.log(`${draft.id}: ${subject}`);
}
