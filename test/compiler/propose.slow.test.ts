import { beforeAll, expect, test } from 'vitest';
import { summaryOf, summaryParts } from '../../dist/catalog/summary.js';
import { client } from '../support/http.js';
import { project, sharedProject, tool, typecheck } from '../support/project.js';

const settings = {
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    scopes: { READ: 'Read', ASK: 'Ask', ASK_LIFT: 'Ask to lift', PAY: 'Pay' },
    roles: { clerk: ['PAY'] },
    toolsets: { billing: 'Billing' },
  },
};
const refund = {
  class: 'send',
  scopes: ['PAY'],
  toolsets: ['billing'],
  appliesLimits: ['account'],
  summary: 'Refund {amount} to {customer.name} for {org} \\{sic}',
  propose: { scopes: ['READ', 'ASK'], returns: ['id'] },
  bind: { org: 'caller.org' },
  input: {
    type: 'object',
    required: ['amount'],
    properties: { amount: { type: 'integer' }, customer: { type: 'object' }, org: { type: 'string' } },
  },
  output: { type: 'object', properties: { id: { type: 'string' }, card_secret: { type: 'string' } } },
};
const files = {
  ...settings,
  ...tool('look', { scopes: ['READ'] }, '() => ({})'),
  ...tool('refund', refund, '() => ({})'),
  ...tool(
    'lift',
    { class: 'operator', scopes: ['PAY'], propose: { scopes: ['ASK_LIFT'] }, pinned: true },
    '() => ({})',
  ),
};
const made = sharedProject(files);
const generated = (path) => JSON.parse(made.read(`generated/${path}.json`));
let url;
beforeAll(async () => {
  await made.must('generate');
  ({ url } = await made.serve());
});
const holding = async (...flags) => client(url, await made.key('--scopes', ...flags));

test('the derived tools are exported, typed and described, and have no handler', async () => {
  const exported = generated('exports/mcp');
  expect(exported.map(({ name }) => name)).toEqual(['get_proposal', 'look', 'propose_lift', 'propose_refund']);
  expect(exported[3].description).toContain('Nothing runs until a person approves');
  expect(Object.keys(exported[3].inputSchema.properties)).toEqual(['amount', 'customer', 'idempotency_key']);
  expect(JSON.stringify(exported)).not.toContain('card_secret');
  expect(generated('openapi').paths).toHaveProperty(['/v1/ai/tools/propose_refund/call']);
  expect(made.has('tools/propose_refund.ts') || made.has('tools/get_proposal.ts')).toBe(false);
  expect((await made.toolc('check')).stdout).not.toMatch(/ - (warning|error) /);

  made.write({
    'tools/_use.ts': `import type { Output, Tools } from '../generated/types.js';
      export const sent: Tools['propose_refund']['arguments'] = { amount: 1 };
      export const status: Output<'get_proposal'>['status'] = 'refused';
      // @ts-expect-error
      export const done: Output<'propose_refund'>['status'] = 'done';`,
  });
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test.each([
  ['READ', ['look']],
  ['PAY', []],
  ['READ,ASK', ['get_proposal', 'look', 'propose_refund']],
  ['ASK_LIFT', ['get_proposal', 'propose_lift']],
])('a key with %s is listed %j', async (scopes, names) => {
  expect(await (await holding(scopes)).names()).toEqual(names);
});

test('a search finds the proposal and not the tool, and a pin passes to it', async () => {
  const api = await holding('*');
  expect(await api.names('?q=refund')).toEqual(['propose_refund']);
  expect(await api.names('?mode=search')).toEqual(expect.arrayContaining(['propose_lift', 'get_proposal']));
});

test('a key that is limited to some resources cannot propose its way past them', async () => {
  const api = await holding('*', '--limit', 'account=a1');
  expect((await api.action('propose_refund', { amount: 1 })).body.code).toBe('api_key_account_limited');
});

test('a mock server takes proposals, and keeps them pending', async () => {
  const mocked = await made.serve(['--mock'], { TOOLC_API_KEY: 'any-key-at-all' });
  const api = client(mocked.url, 'any-key-at-all');
  const { proposal_id } = (await api.action('propose_refund', { amount: 1 })).body.data;
  expect((await api.action('get_proposal', { proposal_id })).body.data).toMatchObject({ status: 'pending' });
  expect((await api.action('get_proposal', { proposal_id: 'other' })).status).toBe(422);
});

test("a summary's values stay text", () => {
  const { tools, schemas } = generated('catalog');
  const found = tools.find(({ name }) => name === 'refund');
  const input = { amount: 5, customer: { name: '{amount} <b>$&</b>' }, org: 'acme' };
  expect(summaryOf(found, input, schemas)).toBe('Refund 5 to {amount} <b>$&</b> for acme {sic}');
  expect(summaryParts(found, input, schemas).flatMap(({ text, isValue }) => (isValue ? text : []))).toEqual([
    '5',
    '{amount} <b>$&</b>',
    'acme',
  ]);
});

test('a change to a tool that can be proposed is one finding, on that tool', async () => {
  const changed = project({ ...files, 'before.json': made.read('generated/catalog.json') });
  const input = structuredClone(refund.input);
  input.properties.amount.maximum = 10;
  changed.write(
    tool('refund', { ...refund, input, description: 'Refunds.', rate: '1/h', propose: { scopes: ['ASK'] } }),
  );
  const { stdout } = await changed.toolc('breaking', '--against', 'before.json', '--format', 'json');
  expect(JSON.parse(stdout).map(({ tool, code }) => `${tool} ${code}`)).toEqual([
    'refund input-narrowed',
    'refund propose-widened',
    'refund pick-narrowed',
    'refund rate-tightened',
    'refund description-changed',
  ]);
});

test('without propose nothing is added, and the names are free', async () => {
  const plain = project({ ...settings, ...tool('get_proposal'), ...tool('mail', { class: 'send' }) });
  await plain.must('generate');
  expect(JSON.parse(plain.read('generated/catalog.json')).tools).toMatchObject([
    { name: 'get_proposal', handler: 'tools/get_proposal.ts' },
    { name: 'mail' },
  ]);
});
