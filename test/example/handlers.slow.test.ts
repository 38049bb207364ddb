import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import Database from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import { Browser } from '../support/oauth.js';
import { EVERY_SCOPE, example, idsOf, READ_AND_DRAFT, refusal, SENDER, tenant, WRITTEN } from './example.js';

const made = example();
let server;
let agent;
let reader;
beforeAll(async () => {
  server = await made.serve();
  [agent, reader] = await Promise.all([tenant(made, server, READ_AND_DRAFT), tenant(made, server, EVERY_SCOPE)]);
});

async function result(api, name, input = {}) {
  const answer = await api.call(name, input);
  expect(answer.status, answer.text).toBe(200);
  return answer.body.data.result;
}

test('the definitions have no warnings, and generated/ is current', async () => {
  const checked = await made.toolc('check');
  expect(checked.code).toBe(0);
  expect(checked.stdout).not.toMatch(/ - (warning|error) /);
  expect(await made.toolc('generate', '--check')).toMatchObject({ code: 0 });
});

// The others need a person or a provider or are tasks, and have tests of their own.
const plain = WRITTEN.filter(
  (tool) => tool.class !== 'operator' && !tool.confirm && !tool.task && tool.name !== 'generate_reply_draft',
);

test('every tool has an output schema and an example, and every toolset a tool', () => {
  expect(WRITTEN.filter((tool) => !tool.output || !tool.examples?.[0]?.output)).toEqual([]);
  expect(new Set(catalog.tools.flatMap(({ toolsets }) => toolsets)).size).toBe(12);
});

test.each(plain)('$name does as its examples say', async (tool) => {
  const api = tool.class === 'read' ? reader : await tenant(made, server, SENDER);
  for (const { input, output } of tool.examples)
    expect((await api.action(tool.name, input)).body).toMatchObject({ data: output });
});

test.each([
  [{}, ['thr_pricing', 'thr_export', 'thr_invoice', 'thr_unsubscribe', 'thr_injection']],
  [{ unread_only: true }, ['thr_pricing', 'thr_export']],
  [{ limit: 1 }, ['thr_pricing']],
  [{ label: 'billing' }, ['thr_invoice']],
  [{ label: 'billing', unread_only: true }, []],
  [{ label: "' or 1 --" }, []],
])('list_threads with %j gives %j', async (input, ids) => {
  expect(idsOf(await result(agent, 'list_threads', input))).toEqual(ids);
});

describe('get_thread', () => {
  test('gives the messages oldest first, fenced, and leaves the thread unread', async () => {
    const { data } = (await agent.call('get_thread', { thread_id: 'thr_export' })).body;
    expect(data.result.messages.map(({ sent_at }) => sent_at.slice(11, 16))).toEqual(['10:00', '12:45', '15:10']);
    expect(data.untrusted).toBe(true);
    expect(idsOf(await result(agent, 'list_threads', { unread_only: true }))).toContain('thr_export');
  });

  test('says where to find an id when it does not know one', async () => {
    const answer = await agent.call('get_thread', { thread_id: 'thr_none' });
    expect(answer).toMatchObject({ status: 422, body: { message: expect.stringContaining('list_threads') } });
  });
});

test('set_thread_labels replaces the labels of one thread, without repeats', async () => {
  const api = await tenant(made, server, EVERY_SCOPE);
  await result(api, 'set_thread_labels', { thread_id: 'thr_pricing', labels: ['won', 'vip', 'won'] });
  await result(api, 'set_thread_labels', { thread_id: 'thr_export', labels: [] });
  expect((await api.call('set_thread_labels', { thread_id: 'thr_invoice', labels: ['Not Valid'] })).status).toBe(422);
  const { threads } = await result(api, 'list_threads');
  expect(threads.map(({ labels }) => labels)).toEqual([['won', 'vip'], [], ['billing'], [], []]);
});

test('draft_reply keeps each draft as written, and leaves the conversation as it was', async () => {
  const thread_id = 'thr_invoice';
  const before = await result(agent, 'get_thread', { thread_id });
  const bodies = ['First try', 'It\'s attached; "as is"\n— @org ✓'];
  for (const body of bodies) await result(agent, 'draft_reply', { thread_id, body });
  const drafts = bodies.map((body, index) => ({ id: `drf_${index + 1}`, thread_id, body }));
  expect(await result(agent, 'get_thread', { thread_id })).toEqual({ ...before, drafts });
});

describe('load_skill', () => {
  test('is the only tool whose result is not fenced', async () => {
    const { data } = (await agent.call('load_skill', { name: 'triage' })).body;
    expect(data).toMatchObject({ untrusted: false, result_text: JSON.stringify(data.result) });
    expect(catalog.tools.filter((tool) => tool.trusted).map(({ name }) => name)).toEqual(['load_skill']);
  });

  test('names the skills when it does not know one', async () => {
    const answer = await agent.call('load_skill', { name: 'juggling' });
    expect(answer).toMatchObject({ status: 422, body: { message: expect.stringContaining('reply-style, triage') } });
  });
});

describe('set_campaign_status', () => {
  test('pauses with WRITE_CAMPAIGNS, and starts only with SEND_CAMPAIGNS too', async () => {
    const writer = await tenant(made, server, ['--scopes', '*'], 'campaigners');
    const starter = await tenant(made, server, EVERY_SCOPE, 'campaigners');
    const start = { campaign_id: 'cmp_newsletter', status: 'sending' };
    const stored = () => {
      const opened = new Database(made.path('state/inbox.db'), { readonly: true });
      const row = opened
        .prepare("select status from campaigns where org = 'campaigners' and id = ?")
        .get(start.campaign_id);
      opened.close();
      return row.status;
    };

    await result(writer, 'set_campaign_status', { ...start, status: 'paused' });
    const refused = await writer.call('set_campaign_status', start);
    expect(refused).toMatchObject({ status: 403, body: { message: expect.stringContaining('SEND_CAMPAIGNS') } });
    expect(stored()).toBe('paused');
    await result(starter, 'set_campaign_status', start);
    expect(stored()).toBe('sending');
  });

  test('refuses an unknown campaign and a completed one', async () => {
    const api = await tenant(made, server, EVERY_SCOPE);
    const refusal = async (campaign_id) =>
      (await api.call('set_campaign_status', { campaign_id, status: 'sending' })).body;
    expect(await refusal('cmp_none')).toMatchObject({
      code: 'unprocessable',
      message: expect.stringContaining('cmp_launch'),
    });
    expect(await refusal('cmp_survey')).toMatchObject({
      code: 'unprocessable',
      message: expect.stringContaining('completed'),
    });
  });
});

describe("a campaign's recipients", () => {
  const recipients = async (api) => (await result(api, 'list_campaigns')).campaigns.map((it) => it.recipients);

  test.each([
    ['link_segment_to_campaign', { campaign_id: 'cmp_newsletter', segment_id: 'seg_prospects' }],
    ['add_contacts_to_segment', { segment_id: 'seg_customers', emails: ['Prospect@example.com'] }],
  ])('%s adds to a sending one only with SEND_CAMPAIGNS, and to a paused one without', async (name, input) => {
    const [writer, starter] = await Promise.all([
      tenant(made, server, ['--scopes', '*'], name),
      tenant(made, server, EVERY_SCOPE, name),
    ]);
    expect(await writer.call(name, input)).toMatchObject(refusal('SEND_CAMPAIGNS', 403));
    expect(await recipients(writer)).toEqual([0, 2, 0]);
    await result(starter, name, input);
    expect(await recipients(writer)).toEqual([0, 3, 0]);
    await result(writer, 'set_campaign_status', { campaign_id: 'cmp_newsletter', status: 'paused' });
    await result(writer, name, input);
    await result(writer, 'suppress_address', { email: 'PROSPECT@example.com' });
    expect(await recipients(writer)).toEqual([0, 2, 0]);
  });
});

test.each([
  ['link_segment_to_campaign', 'completed', { campaign_id: 'cmp_survey', segment_id: 'seg_prospects' }],
  ['link_segment_to_campaign', 'list_segments', { campaign_id: 'cmp_launch', segment_id: 'seg_none' }],
  [
    'add_contacts_to_segment',
    'emails[1]',
    { segment_id: 'seg_prospects', emails: ['customer@example.com', 'none@example.com'] },
  ],
  ['create_contact', 'already', { email: 'Customer@example.com', name: 'Sample Twin' }],
  ['import_lead', 'search_leads', { lead_id: 'led_none' }],
  ['move_deal', 'list_deals', { deal_id: 'del_none', stage: 'won' }],
])('%s refuses with "%s", and changes no segment', async (name, words, input) => {
  expect(await reader.call(name, input)).toMatchObject(refusal(words));
  expect((await result(reader, 'list_segments')).segments.map(({ contacts }) => contacts)).toEqual([3, 1]);
});

test('move_deal asks what a deal that is won was worth, if the client can be asked', async () => {
  const headers = { authorization: `Bearer ${await made.key(...EVERY_SCOPE, '--org', 'asked')}` };
  const options = { versionNegotiation: { mode: { pin: '2026-07-28' } }, capabilities: { elicitation: {} } };
  const mcp = new Client({ name: 'test', version: '1' }, options);
  mcp.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { value_usd: 1500 } }));
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit: { headers } }));
  const won = { deal_id: 'del_seats', stage: 'won' };
  const { content } = await mcp.callTool({ name: 'move_deal', arguments: won });
  await mcp.close();
  expect(content[0].text).toContain('"stage":"won","value_usd":1500');
  const { deal } = await result(await tenant(made, server, EVERY_SCOPE), 'move_deal', won);
  expect(deal).toMatchObject({ stage: 'won', value_usd: 4800 });
});

test('an imported lead is a contact, and no longer a lead', async () => {
  const api = await tenant(made, server, EVERY_SCOPE);
  await result(api, 'import_lead', { lead_id: 'led_buyer' });
  expect((await result(api, 'search_leads')).leads).toMatchObject([{ id: 'led_engineer' }]);
  const { contacts } = await result(api, 'research_company', { domain: 'Shop.Example.com' });
  expect(contacts).toMatchObject([{ name: 'Sample Buyer' }, { name: 'Sample Shop Owner' }]);
});

test('rules add each label once', async () => {
  const api = await tenant(made, server, EVERY_SCOPE);
  await result(api, 'create_rule', { subject_contains: 'csv', label: 'data' });
  expect([await result(api, 'run_rules'), await result(api, 'run_rules')]).toEqual([
    { labels_added: 2 },
    { labels_added: 0 },
  ]);
  const { threads } = await result(api, 'list_threads', { limit: 2 });
  expect(threads.map(({ labels }) => labels)).toEqual([
    ['lead', 'follow-up'],
    ['bug', 'data'],
  ]);
});

test('delete_contact waits for a person, and a contact made again is in no segment', async () => {
  const [{ input, output }] = catalog.tools.find(({ name }) => name === 'delete_contact').examples;
  const api = await tenant(made, server, EVERY_SCOPE, 'deleting');
  const password = await made.must('users', 'add', 'admin@example.com', '--role', 'admin', '--org', 'deleting');
  const found = async (filter = {}) =>
    (await result(api, 'search_contacts', { query: input.email, ...filter })).contacts;

  const { body } = await api.call('delete_contact', input);
  expect(body.code).toBe('reauth_required');
  expect(await found({ segment_id: 'seg_customers' })).toHaveLength(1);
  const browser = new Browser(server.url);
  await browser.submit(await browser.openAs(body.confirm_url, 'admin@example.com', password), { decision: 'allow' });
  expect(await result(api, 'delete_contact', input)).toEqual(output);
  expect(await found()).toEqual([]);

  await result(api, 'create_contact', { ...input, name: 'Sample Customer' });
  expect(await found({ segment_id: 'seg_customers' })).toEqual([]);
});

test('a built server runs the handlers on the same workspace', async () => {
  await made.must('build');
  const built = await made.serveBuilt({ TOOLC_STATE_DIR: made.env.TOOLC_STATE_DIR });
  const sender = await tenant(made, built, SENDER, 'built');
  const sent = await sender.action('send_reply', { thread_id: 'thr_invoice', body: 'Attached.' });
  expect(sent.body).toMatchObject({ data: { delivery: 'outbox' } });
  const served = await tenant(made, server, READ_AND_DRAFT, 'built');
  expect(idsOf(await result(served, 'list_threads', { limit: 1 }))).toEqual(['thr_invoice']);
});
