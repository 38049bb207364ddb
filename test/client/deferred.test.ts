import { Ajv2020 } from 'ajv/dist/2020.js';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { sharedProject, tool, typecheck } from '../support/project.js';

const LONG = `${'a'.repeat(70)}.`;
const toolsets = {
  mail: 'Read mail.',
  'crm.v2': 'Deals. '.repeat(200),
  first: 'Pinned tools.',
  web: 'Pages.',
  notes: 'Notes.',
  [`${LONG}1`]: 'One.',
  [`${LONG}2`]: 'Two.',
  secret: 'Only for people.',
};
const LABELLED = { 'page[size]': 2, labels: { tier: 'gold' }, point: [1, 'a'] };
const labelling = {
  class: 'write',
  input: {
    type: 'object',
    properties: {
      'page[size]': { type: 'integer' },
      labels: { type: 'object', additionalProperties: { type: 'string' } },
      point: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'string' }], minItems: 2, items: false },
    },
  },
  examples: [{ input: LABELLED }, { input: {} }],
};
const echo = '(input: never) => input';
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'deferred', toolsets },
  ...tool('a_pinned', { toolsets: ['mail', 'first'], pinned: true }, echo),
  ...tool('b_both', { toolsets: ['crm.v2', 'mail'] }, echo),
  ...tool('browser', {}, echo),
  ...tool('c_label', { toolsets: ['mail'], ...labelling }, echo),
  ...tool('d_page', { toolsets: ['web'] }, echo),
  ...tool('e_note', { toolsets: ['notes'] }, echo),
  ...tool('f_one', { toolsets: [`${LONG}1`] }, echo),
  ...tool('g_two', { toolsets: [`${LONG}2`] }, echo),
  ...tool('h_send', { toolsets: ['secret'], class: 'send' }, echo),
  ...tool('notes', {}, echo),
});
let toolc;
beforeAll(async () => {
  await made.must('generate');
  toolc = createClient({ baseUrl: (await made.serve()).url, apiKey: await made.key('--scopes', '*') });
});

const list = (format, options = {}) => toolc.listTools({ format, defer: true, ...options });

test("Anthropic's form has its search tool, and defers all that is not pinned", async () => {
  const [search, ...tools] = await list('anthropic');
  expect(search).toEqual({ type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' });
  expect(tools.filter((it) => !it.defer_loading).map((it) => it.name)).toEqual(['a_pinned']);
  expect(tools.filter((it) => it.input_examples).map((it) => it.name)).toEqual(['c_label']);
  const plain = tools.map(({ defer_loading, input_examples, ...rest }) => rest);
  expect(plain).toEqual(await toolc.listTools({ format: 'anthropic' }));
});

test.each([false, true])('with strict %s, examples fit the schema as sent, and mean what they did', async (strict) => {
  const sent = (await list('anthropic', { strict })).find(({ name }) => name === 'c_label');
  expect(sent.strict ?? false).toBe(strict);
  const fits = new Ajv2020({ strict: false }).compile({ ...sent.input_schema, additionalProperties: false });
  expect(sent.input_examples.map((example) => fits(example))).toEqual([true, true]);
  expect((await toolc.call('c_label', sent.input_examples[0])).result).toEqual(LABELLED);
});

test("OpenAI's form has each tool once, in a namespace whose name the API takes", async () => {
  const [search, ...items] = await list('openai-responses');
  expect(search).toEqual({ type: 'tool_search' });
  expect(items.map(({ name, tools }) => [name, tools?.map((it) => it.name)])).toEqual([
    ['mail', ['a_pinned', 'c_label']],
    ['crm_v2', ['b_both']],
    ['browser_tools', ['browser']],
    ['web_tools', ['d_page']],
    ['notes_tools', ['e_note']],
    ['a'.repeat(52), ['f_one']],
    [`${'a'.repeat(52)}_tools`, ['g_two']],
    ['notes', undefined],
  ]);
  expect(items[0]).toMatchObject({ type: 'namespace', description: 'Read mail.' });
  expect(items[1].description).toHaveLength(1024);
  const tools = items.flatMap((item) => item.tools ?? item);
  expect(tools.filter((it) => !it.defer_loading).map((it) => it.name)).toEqual(['a_pinned']);
});

test.each(['anthropic', 'openai-responses'])('%s has no search tool when nothing is deferred', async (format) => {
  const json = JSON.stringify(await list(format, { toolsets: ['first'] }));
  expect(json).toContain('a_pinned');
  expect(json).not.toMatch(/tool_search|defer_loading/);
});

test("the lists satisfy the SDKs' types and the client's, with no key that those lack", async () => {
  const TYPES = { anthropic: 'Anthropic.ToolUnion', 'openai-responses': 'OpenAI.Responses.Tool' };
  const lines = [
    "import type Anthropic from '@anthropic-ai/sdk';",
    "import type OpenAI from 'openai';",
    "import type { DeferredTools } from 'toolc/client';",
  ];
  for (const [format, type] of Object.entries(TYPES)) {
    for (const strict of [false, true]) {
      const literal = JSON.stringify(await list(format, { strict }));
      const misspelt = literal.replace('defer_loading', 'defer_load');
      lines.push(`(${literal}) satisfies ${type}[];`, `(${literal}) satisfies DeferredTools['${format}'][];`);
      lines.push('// @ts-expect-error', `(${misspelt}) satisfies ${type}[];`);
    }
  }
  made.write({ 'tools/_lists.ts': lines.join('\n') });
  for (const name of ['@anthropic-ai/sdk', 'openai']) made.link(name);
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});
