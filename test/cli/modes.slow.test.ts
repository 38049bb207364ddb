import { describe, expect, test } from 'vitest';
import { project, sharedProject, tool } from '../support/project.js';

const settings = {
  version: 1,
  name: 'shop',
  scopes: { READ: 'Read', WRITE: 'Write' },
  presets: { reading: { title: 'Reading', scopes: ['READ'] } },
  toolsets: { orders: 'Orders', people: 'People' },
};
const made = sharedProject({
  'toolc.yaml': { ...settings, mode: 'search', budget: { tokens: 100_000 } },
  ...tool('list_orders', { scopes: ['READ'], toolsets: ['orders'], pinned: true }),
  ...tool('cancel_order', { class: 'write', scopes: ['WRITE'], toolsets: ['orders'] }),
  ...tool('get_buyer', { scopes: ['READ'], toolsets: ['people'], keywords: ['zanzibar'] }),
  ...tool('mail_order', { class: 'send', pinned: true, keywords: ['zanzibar'] }),
  ...tool('run_code'),
  ...tool('search_tools'),
});
const json = async (...args) => JSON.parse(await made.must(...args));
const names = async (...args) => (await json(...args)).map(({ name }) => name);
const SEARCH_MODE = ['search_tools', 'call_read_tool', 'call_write_tool', 'list_orders'];

describe('search', () => {
  test('ranks what a model may call, by keywords too', async () => {
    expect(await made.must('search', 'cancel', 'an', 'order', '--limit', '1')).toMatch(
      /^TOOL.*\ncancel_order +write .*$/,
    );
    expect(await names('search', 'zanzibar', '--json')).toEqual(['get_buyer']);
    expect(await names('search', 'cancel order', '--preset', 'reading', '--format', 'json')).not.toContain(
      'cancel_order',
    );
  });

  test('says when nothing matches', async () => {
    const ran = await made.toolc('search', 'zanzibar', '404', '--toolsets', 'orders', '--json');
    expect(ran).toMatchObject({ code: 0, stdout: '[]\n', stderr: expect.stringContaining('No tool matches') });
  });
});

test.for([
  [['search'], 'Give some words'],
  [['search', ' '], 'Give some words'],
  [['search', 'order', '--limit', '51'], 'from 1 to 50'],
  [['export', 'gemini', '--defer'], 'no deferred form'],
  [['export', 'anthropic', '--defer', '--mode', 'code'], 'Choose one'],
  [['export', 'mcp', '--mode', 'few'], '"all", "search", "code"'],
])('%j is refused', async ([args, words]) => {
  expect(await made.toolc(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});

test("an export is whole whatever the project's mode, unless it is asked for in one or deferred", async () => {
  await made.must('generate');
  const whole = await json('export', 'mcp');
  expect(whole).toHaveLength(5);
  expect(JSON.parse(made.read('generated/exports/mcp.json'))).toEqual(whole);
  expect(await names('export', 'mcp', '--mode', 'search')).toEqual(SEARCH_MODE);
  expect(await names('export', 'mcp', '--mode', 'search', '--preset', 'reading')).not.toContain('call_write_tool');
  const deferred = await json('export', 'anthropic', '--defer');
  expect(deferred.filter((it) => !it.defer_loading).map(({ name }) => name)).toEqual([
    'tool_search_tool_bm25',
    'list_orders',
  ]);
});

test("budget counts the project's mode, or the one that is named", async () => {
  const listed = async (...args) => (await json('budget', '--format', 'json', ...args)).tools.map(({ name }) => name);
  expect((await listed()).sort()).toEqual(SEARCH_MODE.toSorted());
  expect(await listed('--mode', 'all')).toContain('get_buyer');
});

/** What `check` finds, apart from stubs and missing handlers. */
async function findings(checked) {
  const found = JSON.parse((await checked.toolc('check', '--format', 'json')).stdout);
  return found.filter(({ code }) => !code.includes('handler'));
}

test('check reports a clash only with the chosen mode, and a pin that no model sees', async () => {
  expect(await findings(made)).toMatchObject([
    { code: 'pinned-hidden', severity: 'warning', file: 'tools/mail_order.yaml' },
    { code: 'meta-tool-clash', severity: 'warning', file: 'tools/search_tools.yaml' },
  ]);
  expect(await findings(project({ 'toolc.yaml': settings, ...tool('search_tools') }))).toEqual([]);
});

test('past 128 tools import and check suggest a mode, until one is chosen', async () => {
  const read = (n) => [
    `/bins${n}`,
    { get: { operationId: `listBins${n}`, responses: { 200: { description: 'Bins' } } } },
  ];
  const api = (length) => ({
    openapi: '3.1.0',
    info: { title: 'Yard', version: '1' },
    paths: Object.fromEntries(Array.from({ length }, (_, n) => read(n))),
  });
  const large = project({ 'toolc.yaml': 'version: 1\nname: large\n', 'api.json': api(128) });
  expect(await large.must('import', 'openapi', 'api.json')).not.toContain('mode:');
  large.write({ 'api.json': api(129) });
  expect(await large.must('import', 'update', '--add')).toMatch(/129 tools.*"mode: search"/);
  expect(await findings(large)).toContainEqual(
    expect.objectContaining({ code: 'too-many-tools', hint: expect.stringContaining('"mode: search"') }),
  );

  const imported = large.read('toolc.yaml');
  large.write({ 'toolc.yaml': `${imported}exports: [mcp]\n` });
  expect(await findings(large)).toMatchObject([{ code: 'many-tools', severity: 'note' }]);
  large.write({ 'toolc.yaml': `${imported}mode: code\nbudget: { tokens: 600 }\n`, 'api.json': api(130) });
  expect(await large.must('import', 'openapi', 'api.json')).not.toContain('mode:');
  expect(await findings(large)).toEqual([]);
});
