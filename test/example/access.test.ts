import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { dataOf, EVERY_SCOPE, example, idsOf, READ_AND_DRAFT, SENDER, tenant, WRITTEN } from './example.js';

const made = example();
let server;
beforeAll(async () => {
  server = await made.serve();
});

test('the read-and-draft preset reads and drafts, and does nothing else', async () => {
  const agent = await tenant(made, server, READ_AND_DRAFT);
  const reads = WRITTEN.filter((tool) => tool.class === 'read').map(({ name }) => name);
  const expected = [
    ...reads.filter((name) => !['list_webhooks', 'export_threads'].includes(name)),
    'draft_reply',
    'generate_reply_draft',
  ];
  expect((await agent.names()).sort()).toEqual(expected.sort());
  const { scopes } = (await agent.get('/v1/me')).body;
  expect(scopes.filter((scope) => !scope.startsWith('READ_'))).toEqual(['AI_DRAFT']);
  expect((await agent.call('set_thread_labels', { thread_id: 'thr_pricing', labels: [] })).status).toBe(403);
  expect((await agent.call('set_campaign_status', { campaign_id: 'cmp_launch', status: 'paused' })).status).toBe(403);
});

test("two organizations never see each other's changes", async () => {
  const [first, second] = await Promise.all([tenant(made, server, SENDER), tenant(made, server, SENDER)]);
  const thread_id = 'thr_pricing';
  const read = async (api) => (await api.action('get_thread', { thread_id })).body.data;
  const untouched = await read(second);

  await first.action('set_thread_labels', { thread_id, labels: ['won'] });
  await first.action('draft_reply', { thread_id, body: 'A draft' });
  await first.action('send_reply', { thread_id, body: 'A reply' });
  await first.action('set_campaign_status', { campaign_id: 'cmp_launch', status: 'completed' });

  expect(await read(first)).toMatchObject({
    thread: { labels: ['won'], unread: false },
    messages: [{ direction: 'inbound' }, { body: 'A reply' }],
    drafts: [{ body: 'A draft' }],
  });
  expect(await read(second)).toEqual(untouched);
  const start = { campaign_id: 'cmp_launch', status: 'sending' };
  expect((await first.action('set_campaign_status', start)).status).toBe(422);
  expect((await second.action('set_campaign_status', start)).status).toBe(200);
});

test("no read shows another organization's writes", async () => {
  const [first, second] = await Promise.all([tenant(made, server, SENDER), tenant(made, server, SENDER)]);
  const reads = WRITTEN.filter((tool) => tool.class === 'read');
  const readAll = (api) =>
    Promise.all(reads.map(({ name, input, examples }) => dataOf(api, name, input.required ? examples[0].input : {})));
  const untouched = await readAll(second);
  for (const { name, examples } of WRITTEN) await first.action(name, examples[0].input);
  expect(await readAll(first)).not.toEqual(untouched);
  expect(await readAll(second)).toEqual(untouched);
});

describe('a key limited to one mailbox', () => {
  let limited;
  beforeAll(async () => {
    limited = await tenant(made, server, [...SENDER, '--limit', 'mailbox=mbx_support']);
  });

  test('lists the threads of that mailbox alone', async () => {
    expect(idsOf((await limited.action('list_threads')).body.data).sort()).toEqual(['thr_export', 'thr_invoice']);
  });

  test('is shown that mailbox and its figures alone', async () => {
    expect((await dataOf(limited, 'list_mailboxes')).mailboxes).toMatchObject([{ id: 'mbx_support' }]);
    expect((await dataOf(limited, 'get_inbox_stats')).mailboxes).toMatchObject([{ mailbox_id: 'mbx_support' }]);
  });

  test.each([
    ['get_thread', {}],
    ['set_thread_labels', { labels: ['seen'] }],
    ['draft_reply', { body: 'Hello' }],
    ['send_reply', { body: 'Hello' }],
  ])("runs %s there, and cannot tell another mailbox's thread from none", async (name, input) => {
    const on = (thread_id) => limited.action(name, { ...input, thread_id });
    expect((await on('thr_export')).status).toBe(200);
    const { message } = (await on('thr_none')).body;
    expect(await on('thr_pricing')).toMatchObject({ status: 422, body: { message } });
  });

  test('is refused on the tool surface, and by a tool that knows no mailboxes', async () => {
    const refused = { status: 403, body: { code: 'api_key_mailbox_limited' } };
    expect(await limited.call('list_threads')).toMatchObject(refused);
    expect(await limited.action('load_skill', { name: 'triage' })).toMatchObject(refused);
  });
});

describe('send and operator tools', () => {
  const HIDDEN =
    /\bsend_reply|compose_email|book_meeting|run_placement_test|remove_suppression|create_webhook|fetch_url|save_skill/;
  const reply = { thread_id: 'thr_pricing', body: 'Hello' };
  const suppressed = { email: 'former-subscriber@example.com' };
  let agent;
  let sender;
  beforeAll(async () => {
    [agent, sender] = await Promise.all([tenant(made, server, EVERY_SCOPE), tenant(made, server, SENDER)]);
  });

  test.each(['ayinbox', 'openai', 'hermes', 'functions', 'mcp'])('are not listed as %s', async (format) => {
    for (const api of [agent, sender]) {
      const { text } = await api.get(`/v1/ai/tools?format=${format}`);
      expect(text).toContain('set_campaign_status');
      expect(text).not.toMatch(HIDDEN);
    }
  });

  test("are in no export, nor in an agent's OpenAPI document", async () => {
    const files = readdirSync(made.path('generated/exports'));
    expect(files).toContain('openai.json');
    const texts = [(await agent.get('/openapi.json')).text];
    for (const file of files)
      texts.push(made.read(`generated/exports/${file}`), await made.must('export', file.replace('.json', '')));
    for (const text of texts) {
      expect(text).toContain('set_campaign_status');
      expect(text).not.toMatch(HIDDEN);
    }
  });

  test('are 404 for a key with every scope', async () => {
    const answers = await Promise.all([
      agent.call('send_reply', reply),
      agent.action('send_reply', reply),
      agent.call('remove_suppression', suppressed),
      agent.action('remove_suppression', suppressed),
      sender.call('send_reply', reply),
      sender.call('remove_suppression', suppressed),
      sender.action('remove_suppression', suppressed),
    ]);
    for (const answer of answers) expect(answer).toMatchObject({ status: 404, body: { code: 'not_found' } });
  });
});
