import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { sharedProject } from '../../support/project.js';
import { ALL_SCOPES, custom, tenant } from '../../tools-api/tenants.js';
import { auditOf, eventually } from '../operations/shop.js';
import { shop, tokenOf } from './shop.js';

const FORMATS = [
  ...['ayinbox', 'openai', 'openai-responses', 'anthropic', 'gemini', 'mcp'],
  ...['openai', 'openai-responses', 'anthropic'].map((format) => `${format}&strict=true`),
];

const made = sharedProject(shop());
let server;
let api;
const as = (scopes, claims = {}) => client(server.url, tokenOf(scopes, claims));
const callIn =
  (mode) =>
  (name, body, headers = {}, by = api) =>
    by.send('POST', `/v1/ai/tools/${name}/call?mode=${mode}`, body, headers);
const [meta, code] = [callIn('search'), callIn('code')];
const resultOf = ({ body, text }) => body.data?.result ?? expect.unreachable(text);
const shownIn = ({ body }) => JSON.parse(body.data.result_text.match(/^<<<UNTRUSTED_CONTENT>>>\n(.*)$/m)[1]);

beforeAll(async () => {
  server = await made.serve();
  api = as(['WRITE', 'PAY', 'METRICS']);
});

describe('q', () => {
  test('gives the best matches first, up to the limit, whatever the mode', async () => {
    expect(await api.names('?q=cancel+an+order')).toHaveLength(5);
    expect(await api.names('?q=cancel+an+order&limit=1&mode=code')).toEqual(['cancel_order']);
    expect(await api.names('?q=order&toolsets=payments')).toEqual(['get_payment']);
    expect(await api.names(`?q=${encodeURIComponent('注文')}`)).toEqual([]);
    expect(await api.names(`?q=checkout+${'z'.repeat(10_000)}`)).toContain('create_checkout');
  });

  test.each(FORMATS)('gives the items of the list in format=%s', async (format) => {
    const all = (await api.get(`/v1/ai/tools?format=${format}&toolsets=orders`)).body.data;
    const found = (await api.get(`/v1/ai/tools?format=${format}&toolsets=orders&q=order&limit=50`)).body.data;
    expect(found).toHaveLength(all.length);
    expect(found).toEqual(expect.arrayContaining(all));
  });

  test("makes tools strict only while Anthropic's budget for one request lasts", async () => {
    const isStrict = async (query) => {
      const { data } = (await api.get(`/v1/ai/tools?format=anthropic&strict=true&q=${query}`)).body;
      return data.map((it) => it.strict === true);
    };
    expect(await isStrict('giftwrap')).toEqual([true, false]);
    for (const size of ['small', 'large']) expect(await isStrict(`${size}&limit=1`)).toEqual([true]);
  });

  test("finds an organization's stored tools, for it alone", async () => {
    const scopes = ALL_SCOPES.split(',');
    const owner = tenant(server.url, tokenOf(scopes, { org: 'zoo' }), 'zoo');
    expect(await owner.names('?q=giraffe')).toEqual([]);
    const stored = await owner.create(custom('return "fed";', { class: 'write', description: 'Feed the giraffe.' }));
    expect(await owner.names('?q=giraffe')).toEqual([stored.name]);
    expect(await as(scopes).names('?q=giraffe')).toEqual([]);
    const call = { name: stored.name, arguments: {} };
    expect(resultOf(await meta('call_write_tool', call, {}, owner))).toBe('fed');
    expect((await meta('call_write_tool', call, {}, as(scopes))).status).toBe(404);
  });
});

test.each([
  ['q=+', /q is empty/],
  ['q=order&limit=51', /limit must be/],
  ['q=order&limit=1.5', /limit must be/],
  ['q=order&toolsets=nothing', /no toolset/],
  ['mode=few', /no mode "few"/],
  ['defer=true&format=gemini', /no deferred form/],
  ['defer=true&format=anthropic&mode=search', /does not go with mode=search/],
])('refuses ?%s', async (query, message) => {
  expect(await api.get(`/v1/ai/tools?${query}`)).toMatchObject({
    status: 400,
    body: { message: expect.stringMatching(message) },
  });
});

describe('lists', () => {
  test('hold the meta tools, and the pinned ones that the credential may call', async () => {
    expect(await api.names('?mode=search')).toEqual(['search_tools', 'call_read_tool', 'call_write_tool', 'whoami']);
    expect(await as(['STAFF']).names('?mode=search')).toEqual([
      'search_tools',
      'call_read_tool',
      'get_salary',
      'whoami',
    ]);
    expect(await api.names('?mode=code')).toEqual(['search_tools', 'run_code', 'whoami']);
  });

  test.each(FORMATS)('take at most 530 tokens in format=%s', async (format) => {
    for (const mode of ['search', 'code']) {
      const { data } = (await api.get(`/v1/ai/tools?mode=${mode}&toolsets=orders&format=${format}`)).body;
      expect(countTokens(JSON.stringify(data))).toBeLessThanOrEqual(530);
      if (format.includes('strict')) for (const item of data) expect((item.function ?? item).strict).toBe(true);
    }
  });

  test('are deferred on request', async () => {
    const { data } = (await api.get('/v1/ai/tools?format=anthropic&defer=true')).body;
    const loading = Object.fromEntries(data.map((it) => [it.name, it.defer_loading]));
    expect([loading.get_order, loading.whoami]).toEqual([true, undefined]);
  });
});

describe('search_tools', () => {
  test('gives what a call needs for the best, and names more', async () => {
    const { tools, more } = resultOf(await meta('search_tools', { query: 'cancel an order', limit: 2 }));
    expect(tools).toHaveLength(2);
    expect(tools[0]).toMatchObject({
      name: 'cancel_order',
      call_with: 'call_write_tool',
      input_schema: { required: ['id'], properties: { id: { type: 'integer' } } },
    });
    expect(more).toContain('get_payment: Get the payment of an order.');
  });

  test('shortens a large schema, and gives all of it when it is asked for alone', async () => {
    const [short] = resultOf(await meta('search_tools', { query: 'create a checkout' })).tools;
    expect(JSON.stringify(short).length).toBeLessThan(6500);
    expect(Object.keys(short.input_schema.properties)).toHaveLength(20);
    const [whole] = resultOf(await meta('search_tools', { query: 'create_checkout', limit: 1 })).tools;
    expect(Object.keys(whole.input_schema.properties.field_19.properties)).toHaveLength(8);
  });

  test.each(['', '注文', 'z'.repeat(100_000)])('says what there is when nothing matches (%#)', async (query) => {
    expect(resultOf(await meta('search_tools', { query })).note).toMatch(/No tool matches.*orders, .*payments/);
  });

  test('is narrowed by toolsets, and gives signatures in the code mode', async () => {
    const { signatures } = resultOf(await callIn('code&toolsets=payments')('search_tools', { query: 'order' }));
    expect(signatures).toContain('get_payment');
    expect(signatures).not.toContain('get_order');
  });

  test("leaves the project's own tool of that name working", async () => {
    expect(resultOf(await api.call('search_tools'))).toBe('hammer');
    expect(resultOf(await meta('search_tools', { query: 'hammers' })).tools[0].name).toBe('search_tools');
    expect(resultOf(await meta('call_read_tool', { name: 'search_tools' }))).toBe('hammer');
    expect((await api.send('POST', '/v1/actions/search_tools?mode=search')).body.data).toBe('hammer');
    expect((await api.call('call_read_tool', { name: 'whoami' })).status).toBe(404);
  });
});

describe('call_read_tool and call_write_tool', () => {
  const cancel = { name: 'cancel_order', arguments: { id: 1 } };
  const nextRun = async () => resultOf(await api.call('cancel_order', { id: 0 })).run;

  test('answer as the tool itself does, in any dialect', async () => {
    const direct = (await api.call('get_order', { id: 7 })).text;
    const listed = (await api.get('/v1/ai/tools?mode=search&format=openai&strict=true')).body.data[1].function;
    expect(listed.parameters.required).toEqual(['name', 'arguments__json', 'pick', 'offset']);
    for (const sent of [
      { arguments: { id: 7 } },
      { arguments: '{"id":"7"}' },
      { arguments__json: '{"id":7}', pick: null, offset: null },
      { arguments: { id: 7 }, pick: [], offset: 0 },
    ])
      expect((await meta('call_read_tool', { name: 'get_order', ...sent })).text).toBe(direct);
    const keyed = { name: 'get_order', arguments: { id: 7 }, idempotency_key: 'unneeded' };
    expect((await meta('call_write_tool', keyed)).text).toBe(direct);
  });

  test("give the tool's schema with a wrong call's error", async () => {
    const { status, body } = await meta('call_write_tool', { name: 'cancel_order', arguments: { number: 1 } });
    expect([status, body.message]).toEqual([422, expect.stringContaining('"The number of the order."')]);
    expect((await meta('call_read_tool', { tool: 'get_order' })).body.message).toMatch(/name.* is required/);
  });

  test('run no write through call_read_tool, nor for an offset', async () => {
    const before = await nextRun();
    expect((await meta('call_read_tool', cancel)).body.message).toMatch(/Nothing ran: use call_write_tool/);
    expect((await meta('call_write_tool', { ...cancel, offset: 1 })).status).toBe(422);
    expect((await meta('call_write_tool', { ...cancel, offset: 1, idempotency_key: 'unused' })).status).toBe(422);
    expect(await nextRun()).toBe(before + 1);
  });

  test('share a key with the direct call, whatever part of the result is asked for', async () => {
    const first = resultOf(await api.call('cancel_order', { id: 1, idempotency_key: 'once' }));
    for (const [sent, headers] of [
      [{ idempotency_key: 'once' }, {}],
      [{ arguments: { id: 1, idempotency_key: 'once' } }, {}],
      [{ pick: ['lines'], offset: 1 }, { 'idempotency-key': 'once' }],
    ])
      expect(resultOf(await meta('call_write_tool', { ...cancel, ...sent }, headers))).toEqual(first);
    expect(await nextRun()).toBe(first.run + 1);
  });

  test('reach every part of a long result', async () => {
    const items = [];
    while (items.length < 300) {
      const part = await meta('call_read_tool', { name: 'list_orders', pick: ['items.id'], offset: items.length });
      expect(part.body.data.result_text.length).toBeLessThanOrEqual(2000);
      expect(items.push(...shownIn(part).items)).toBeGreaterThan(0);
    }
    expect(items).toEqual(Array.from({ length: 300 }, (_, id) => ({ id })));
  });

  test('wait for the same confirmation as the direct call', async () => {
    const direct = await api.call('erase_order', { id: 3 });
    const { status, body } = await meta('call_write_tool', { name: 'erase_order', arguments: { id: 3 } });
    expect([status, body.confirm_url]).toEqual([403, direct.body.confirm_url]);
  });

  test('count once, as the inner tool, in the rate, the metrics and the audit', async () => {
    const counted = as(['WRITE'], { subject: 'counted', rate: 10 });
    const { headers } = await meta(
      'call_write_tool',
      { name: 'create_checkout', arguments: { field_19: {} } },
      {},
      counted,
    );
    expect(headers.get('x-ratelimit-remaining')).toBe('9');
    const { text } = await api.get('/metrics');
    expect(text).toMatch(/_total\{tool="create_checkout",outcome="ok"\} 1$/m);
    expect(text).not.toContain('call_write_tool');
    const records = async () => (await auditOf(made)).filter((it) => it.subject === 'counted');
    await eventually(records).toMatchObject([{ tool: 'create_checkout', outcome: 'ok' }]);
  });
});

describe('run_code', () => {
  test('calls tools, and is told the signature of one that it calls wrongly', async () => {
    const script = 'return [(await tools.get_order({ id: 2 })).id, await tools.get_order({}).catch((e) => e.message)]';
    expect(resultOf(await code('run_code', { code: script }))).toEqual([
      2,
      expect.stringMatching(/get_order\(args: .*id: integer/),
    ]);
  });

  test('counts each inner call against the rate', async () => {
    const script = 'for (let made = 0; ; made++) try { await tools.whoami({}) } catch { return made }';
    expect(resultOf(await code('run_code', { code: script }, {}, as([], { subject: 'slow', rate: 5 })))).toBe(4);
  });
});
