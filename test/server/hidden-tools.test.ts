// Every text of a send and an operator tool holds one word, which no answer to a model may hold.
import { existsSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { FORMAT_NAMES } from '../../src/dialects/formats.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const WORD = 'quokka';
const HIDDEN = [`${WORD}_send`, `${WORD}_operator`];
const MODES = ['all', 'search', 'code'];

const hidden = (kind) =>
  tool(
    `${WORD}_${kind}`,
    {
      class: kind,
      title: `A ${WORD}`,
      description: `Feeds the ${WORD} its notes.`,
      scopes: ['WORK'],
      toolsets: ['notes', `${WORD}s`],
      input: { type: 'object', properties: { [WORD]: { $ref: '../schemas/animal.yaml' } } },
    },
    "async () => (await import('node:fs')).writeFileSync(process.env.RAN, '')",
  );

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'zoo',
    scopes: { WORK: 'Work' },
    toolsets: { notes: 'Notes.', [`${WORD}s`]: WORD },
  },
  'schemas/animal.yaml': { type: 'object', description: WORD, properties: { name: { type: 'string' } } },
  'prompts/hello.yaml': { name: 'hello', description: 'Greets.', scopes: [], messages: [{ role: 'user', text: 'Hi' }] },
  ...hidden('send'),
  ...hidden('operator'),
  ...tool('read_notes', { scopes: ['WORK'], toolsets: ['notes'], resource: 'notes://all' }, '() => 1'),
  ...tool(
    'relay',
    { class: 'write', scopes: ['WORK'], input: { type: 'object', properties: { to: { type: 'string' } } } },
    '({ to }, context) => context.call(to, {}).catch((error) => error.code)',
  ),
});
const RAN = made.path('ran');
let sender;
let model;
beforeAll(async () => {
  const { url } = await made.serve([], { RAN });
  // Even a key that can send is a model's on these routes.
  sender = client(url, await made.key('--scopes', 'WORK', '--can-send', '--rate', '100000'));
  model = client(url, await made.key('--scopes', 'WORK,TOOLS_READ,TOOLS_EXECUTE', '--rate', '100000'));
});

const mcp = (mode, method, params = {}) =>
  sender.send('POST', `/v1/mcp?mode=${mode}`, { jsonrpc: '2.0', id: 1, method, params });

test('no list, search or hint tells a model of a send or operator tool', async () => {
  const lists = await Promise.all([
    ...FORMAT_NAMES.flatMap((format) =>
      ['', '&q=feed+notes'].map((q) => sender.get(`/v1/ai/tools?format=${format}${q}`)),
    ),
    ...['search', 'code'].map((mode) =>
      mcp(mode, 'tools/call', { name: 'search_tools', arguments: { query: 'feed notes' } }),
    ),
    mcp('all', 'tools/list'),
    mcp('all', 'resources/list'),
    model.get('/openapi.json'),
    model.get('/organizations/default/tools'),
  ]);
  for (const { text } of lists) expect(text).toContain('read_notes');
  const others = await Promise.all([
    ...MODES.flatMap((mode) => [
      sender.get(`/v1/ai/tools?mode=${mode}`),
      ...['initialize', 'tools/list', 'resources/templates/list', 'prompts/list'].map((it) => mcp(mode, it)),
    ]),
    mcp('search', 'tools/call', { name: 'search_tools', arguments: { query: 'zzz' } }),
    sender.get('/v1/ai/tools?toolsets=quoka'),
    sender.call('quoka_send'),
    model.get('/metrics'),
  ]);
  expect(others.at(-3).text).toContain('The toolsets are: notes.');
  expect([...lists, ...others].filter(({ text }) => text.toLowerCase().includes(WORD))).toEqual([]);
});

test('to a model that names one, it is the same as a tool that does not exist', async () => {
  const answersFor = async (name) => {
    const through = (mode, meta, args) => sender.send('POST', `/v1/ai/tools/${meta}/call?mode=${mode}`, args);
    const answers = await Promise.all([
      sender.call(name),
      sender.call(name, { [WORD]: 'not an object' }),
      sender.call('relay', { to: name }),
      model.action(name),
      ...MODES.map((mode) => mcp(mode, 'tools/call', { name })),
      ...['call_read_tool', 'call_write_tool'].map((meta) => through('search', meta, { name, arguments: {} })),
      through('code', 'run_code', { code: `return await tools.${name}({}).catch((error) => error.code);` }),
    ]);
    for (const { text } of answers) expect(text).toMatch(/not_found|no such tool/);
    return answers.map(({ status, body }) => [status, body.code, body.message, body.error, body.data?.result]);
  };
  const unknown = await answersFor('nothing');
  for (const name of HIDDEN) expect(await answersFor(name)).toEqual(unknown);
  expect(existsSync(RAN)).toBe(false);
  expect((await sender.action(HIDDEN[0])).status).toBe(200);
  expect(existsSync(RAN)).toBe(true);
});

test('a toolset that has only such tools is the same as one that does not exist', async () => {
  const answersFor = async (name) => {
    const answers = await Promise.all([
      ...['', '&q=feed', '&mode=search'].map((more) => sender.get(`/v1/ai/tools?toolsets=notes,${name}${more}`)),
      ...['tools/list', 'resources/list'].map((method) => mcp(`all&toolsets=${name}`, method)),
    ]);
    for (const { text } of answers) expect(text).toContain('toolset_unknown');
    return answers.map(({ status, body }) => [status, (body.message ?? body.error.message).replace(name, '')]);
  };
  expect(await answersFor(`${WORD}s`)).toEqual(await answersFor('nothing'));
});
