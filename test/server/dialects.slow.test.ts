import { adapt, checkDialect } from 'toolc';
import { beforeAll, expect, test } from 'vitest';
import CASES from '../dialects/fixtures/schemas.json' with { type: 'json' };
import { validatorOf } from '../dialects/laws.js';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';

const echo = '(input) => input';
const optionals = (length) => ({
  properties: Object.fromEntries(Array.from({ length }, (_, i) => [`k${i}`, { type: 'string' }])),
});
const made = sharedProject(
  Object.assign(
    { 'toolc.yaml': { version: 1, name: 'sample', toolsets: { budget: 'Budget', many: 'Many' } } },
    ...CASES.map(({ id, schema }) => tool(id, { class: 'write', input: schema }, echo)),
    ...[20, 10, 4].map((count, index) => tool(`budget${index}`, { toolsets: ['budget'], input: optionals(count) })),
    ...Array.from({ length: 21 }, (_, index) => tool(`many${index}`, { toolsets: ['many'] })),
    tool(
      'bound',
      { input: { properties: { org: { type: 'string' } }, additionalProperties: true }, bind: { org: 'caller.org' } },
      echo,
    ),
  ),
);

let api;
beforeAll(async () => {
  api = client((await made.serve()).url, await made.key('--scopes', '', '--rate', '99999'));
});
const list = async (query) => (await api.get(`/v1/ai/tools?${query}`)).body.data;
const mcp = async (query, method, params) =>
  (await api.send('POST', `/v1/mcp?${query}`, { jsonrpc: '2.0', id: 1, method, params })).body.result;
const DEFAULTS = { defaults: { per_page: 25, order: 'new' } };

test.each([
  ['format=openai', 'openai', (item) => [item.function.name, item.function.parameters, item.function.strict]],
  [
    'format=openai&strict=true',
    'openai',
    (item) => [item.function.name, item.function.parameters, item.function.strict],
  ],
  ['format=openai-responses&strict=true', 'openai', (item) => [item.name, item.parameters, item.strict]],
  ['format=anthropic', 'anthropic', (item) => [item.name, item.input_schema, item.strict]],
  ['format=anthropic&strict=true', 'anthropic', (item) => [item.name, item.input_schema, item.strict]],
  ['format=gemini', 'gemini', (item) => [item.name, item.parametersJsonSchema]],
  ['format=mcp', 'mcp', (item) => [item.name, item.inputSchema]],
])('with %s, every case is accepted, and its handler gets plain arguments', async (query, provider, partsOf) => {
  const items = (await list(query)).map(partsOf);
  for (const { id, schema: source, valid, invalid } of CASES) {
    const [, schema, strict] = items.find(([name]) => name === id);
    const dialect = strict ? `${provider}-strict` : provider;
    if (provider === 'openai') expect(strict ?? false).toBe(query.includes('strict'));
    expect(checkDialect(schema, dialect), id).toEqual([]);

    for (const [index, value] of valid.entries()) {
      const sent = { ...adapt(source, dialect).encode(value), idempotency_key: `${query} ${id} ${index}` };
      expect(validatorOf(schema)(sent), id).toBe(true);
      expect((await api.call(id, sent)).body.data?.result, id).toEqual({ ...DEFAULTS[id], ...value });
    }
    for (const value of invalid) expect((await api.call(id, value)).status, id).toBe(422);
  }
});

test('the MCP URL takes format and strict, and its calls are decoded too', async () => {
  const { tools } = await mcp('format=openai&strict=true', 'tools/list');
  expect(tools.map((it) => it.inputSchema)).toEqual(
    (await list('format=openai&strict=true')).map((it) => it.function.parameters),
  );
  const sent = { stock__entries: [{ key: 'a', value: 1 }], idempotency_key: null };
  expect((await mcp('', 'tools/call', { name: 'typed-map', arguments: sent })).content[0].text).toContain(
    '{"stock":{"a":1}}',
  );
});

test('a Responses item that is not strict says so, and other formats have no strict mode', async () => {
  expect((await list('format=openai-responses'))[0]).toMatchObject({ type: 'function', strict: false });
  for (const query of ['strict=true', 'format=gemini&strict=true', 'format=openai&strict=yes']) {
    expect((await api.get(`/v1/ai/tools?${query}`)).body.code).toBe('bad_request');
  }
});

test("Anthropic's budget is spent across one list", async () => {
  const strict = async (toolset) =>
    (await list(`format=anthropic&strict=true&toolsets=${toolset}`)).map((it) => it.strict ?? false);
  expect(await strict('budget')).toEqual([true, false, true]);
  expect(await strict('many')).toEqual([...Array(20).fill(true), false]);
});

test('the actions route decodes nothing and mends nothing', async () => {
  for (const [name, sent] of [
    ['optional-scalars', { shelf: 'a', author: null }],
    ['enum-case', { room: 'green room', unit: 'mW' }],
  ]) {
    expect([(await api.call(name, sent)).status, (await api.action(name, sent)).status]).toEqual([200, 422]);
  }
});

test('JSON text hides nothing from the limits, or from bind', async () => {
  const text = async (content__json) => (await api.call('any-value', { slot: 'a', content__json })).body;
  expect(await text('{broken')).toMatchObject({
    code: 'unprocessable',
    message: expect.stringContaining('content__json must be JSON text'),
  });
  expect((await text('9007199254740993')).code).toBe('unprocessable');
  expect((await text(`${'['.repeat(5000)}${']'.repeat(5000)}`)).code).toBe('payload_too_large');
  expect((await api.call('bound', { other__json: '{"org":"theirs"}' })).body.message).toContain(
    'org is set by the server',
  );
});

test('check says what each export enforces only at run time, and what a provider would refuse', async () => {
  const checked = project({
    'toolc.yaml': { version: 1, name: 'sample', exports: ['openai-strict', 'gemini', 'mcp'] },
    ...tool('a', { input: { properties: { name: { type: 'string', maxLength: 5 } } } }, echo),
    ...tool(
      'b',
      {
        input: {
          properties: { $filter: { type: 'object', properties: { x: { type: 'null' } }, minProperties: 2 } },
          required: ['$filter'],
        },
      },
      echo,
    ),
  });
  const { code, stdout } = await checked.toolc('check', '--format', 'json');
  const found = JSON.parse(stdout).map((it) => `${it.file} ${it.severity} ${it.code} ${it.message}`);
  expect(code).toBe(0);
  expect(found).toEqual(
    expect.arrayContaining(
      [
        /a.yaml note run-time-only For openai-strict.*name: Must have at most 5 characters/,
        /a.yaml note run-time-only For gemini/,
        /b.yaml warning no-strict-call/,
        /b.yaml warning provider-refuses Anthropic.*\$filter/,
      ].map((pattern) => expect.stringMatching(pattern)),
    ),
  );
  const lines = (await checked.must('check')).trim().split('\n');
  const notes = lines.slice(lines.findIndex((line) => line.includes(' - note ')));
  const all = found.filter((it) => it.includes(' note run-time-only ')).length;
  expect(notes.slice(1)).toEqual([`And ${all - 1} more of run-time-only, which "toolc check --verbose" lists.`]);
  expect((await checked.must('check', '--verbose')).match(/ - note run-time-only: .* Must have/g)).toHaveLength(all);
  expect(notes[0]).toMatch(/^tools\/a.yaml:.*: For openai-strict, a has maxLength enforced only at run time\.$/);
  await checked.must('generate');
  expect(JSON.parse(checked.read('generated/exports/gemini.json'))[0]).toHaveProperty('parametersJsonSchema');
});
