import { pathToFileURL } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import fc from 'fast-check';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, sharedProject, tool } from '../../support/project.js';

const PICTURE = Buffer.from([0x89, 0x50, 0xff, 0x00, 0xfe]);
const object = (properties, required = []) => ({ type: 'object', properties, required });
const prompt = (name, definition) => ({
  [`prompts/${name}.yaml`]: { name, description: `The ${name} prompt.`, scopes: [], ...definition },
});
const asking = (name) =>
  tool(
    name,
    { resource: `asked://${name}`, trusted: true },
    `(_, context) => context.ask({ message: '${name}?', schema: ${JSON.stringify(object({ word: { type: 'string' } }))} })`,
  );

const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'notes', scopes: { READ: 'Read notes', ADMIN: 'See secrets' } },
  ...tool(
    'get_note',
    {
      scopes: ['READ'],
      resource: 'notes://{shelf}/{id}{?kind,whole}',
      complete: { id: 'note_ids' },
      input: object(
        {
          shelf: { type: 'integer' },
          id: { type: 'string' },
          kind: { enum: ['html', 'text'] },
          whole: { type: 'boolean' },
        },
        ['shelf', 'id'],
      ),
    },
    `({ id }) => { if (id === 'bad') throw new Error('private detail'); return id === 'none' ? null : { id }; }`,
  ),
  ...tool('get_secret', { scopes: ['ADMIN'], resource: 'secrets://all' }, `() => 'hush'`),
  ...tool(
    'note_ids',
    {
      scopes: ['READ'],
      input: object({ shelf: { type: 'integer' }, value: { type: 'string', minLength: 2 } }, ['shelf']),
    },
    `({ shelf, value = 'any' }) => [shelf + 1, value]`,
  ),
  ...tool(
    'people',
    { scopes: ['ADMIN'] },
    `() => ({ items: Array.from({ length: 150 }, (_, n) => ({ name: n < 149 ? 'a-b' + n : 'B14' })) })`,
  ),
  ...tool(
    'get_file',
    {
      resource: 'files://{disk}/{+path}',
      trusted: true,
      input: object({ disk: { type: 'string' }, path: { type: 'string' } }),
    },
    `({ disk, path }) => disk + ': ' + path`,
  ),
  ...prompt('file', { arguments: { disk: {}, path: {} }, messages: [{ resource: 'files://{{disk}}/{{path}}' }] }),
  ...asking('first'),
  ...asking('second'),
  ...tool('nosy', {}, `(_, context) => context.ask({ message: 'Why?', schema: { type: 'object', properties: {} } })`),
  'prompts/dot.png': PICTURE,
  ...prompt('review', {
    title: 'Review a note',
    scopes: ['READ'],
    arguments: {
      shelf: { enum: [1, 12, 21], default: 1 },
      id: { description: 'The note.', required: true, complete: 'note_ids' },
      reader: { complete: { tool: 'people', values: 'items.name' } },
    },
    messages: [
      { resource: 'notes://{{shelf}}/{{id}}' },
      { image: './dot.png' },
      { text: '{{reader}}' },
      { role: 'assistant', text: 'Reading {{ id }} as \\{{id}} and {"a": 1}.' },
    ],
  }),
  ...prompt('echo', { arguments: { a: {}, constructor: {} }, messages: [{ text: '<{{a}}|{{constructor}}|{{a}}>' }] }),
  ...prompt('open', { arguments: { uri: { complete: 'nosy' } }, messages: [{ resource: '{{uri}}' }, { text: 'Go.' }] }),
  ...prompt('interview', { messages: [{ resource: 'asked://first' }, { resource: 'asked://second' }] }),
  ...prompt('private', { scopes: ['ADMIN'], arguments: { x: { enum: ['hush'] } }, messages: [{ text: '{{x}}' }] }),
});

let server;
let keys;
beforeAll(async () => {
  const reader = await made.key('--scopes', 'READ');
  const [admin, none] = await Promise.all([made.key('--scopes', 'READ,ADMIN'), made.key('--scopes', 'TOOLS_READ')]);
  keys = { reader, admin, none };
  server = await made.serve();
});

async function rpc(method, params, key = keys.reader, url = server.url) {
  const { body } = await client(url, key).send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method, params });
  return body.result ?? body.error;
}
const get = (name, args, key = undefined) => rpc('prompts/get', { name, arguments: args }, key);
const REVIEW = { type: 'ref/prompt', name: 'review' };
const NOTE = { type: 'ref/resource', uri: 'notes://{shelf}/{id}{?kind,whole}' };
async function complete(ref, name, value, filled = undefined, key = undefined) {
  const answer = await rpc(
    'completion/complete',
    { ref, argument: { name, value }, context: { arguments: filled } },
    key,
  );
  return answer.completion ?? answer;
}

const info = { name: 'test', version: '1' };
describe.each([
  ['2026-07-28', 'HTTP'],
  ['2026-07-28', 'stdio'],
  ['2025-11-25', 'stdio'],
  ['sdk 1.x', 'HTTP'],
])('the official client of %s over %s', (era, transport) => {
  const isOld = era === 'sdk 1.x';
  const mode = era === '2026-07-28' ? { pin: era } : 'legacy';
  const mcp = isOld
    ? new OldClient(info)
    : new Client(info, { versionNegotiation: { mode }, capabilities: { elicitation: { form: {} } } });
  const asked = [];
  beforeAll(() => {
    if (!isOld)
      mcp.setRequestHandler('elicitation/create', ({ params }) => {
        asked.push(params.message);
        return { action: 'accept', content: { word: `${params.message} yes` } };
      });
    const Http = isOld ? OldHttpTransport : StreamableHTTPClientTransport;
    return mcp.connect(
      transport === 'HTTP'
        ? new Http(new URL(`${server.url}/v1/mcp`), {
            requestInit: { headers: { authorization: `Bearer ${keys.reader}` } },
          })
        : new StdioClientTransport({
            command: process.execPath,
            args: [CLI, 'serve', '--stdio', '--cwd', made.dir],
            env: { TOOLC_API_KEY: keys.reader },
            stderr: 'ignore',
          }),
    );
  });
  afterAll(() => mcp.close());

  test('lists, completes and gets a prompt', async () => {
    expect(mcp.getServerCapabilities()).toMatchObject({ prompts: {}, completions: {} });
    const { prompts } = await mcp.listPrompts();
    expect(prompts.map(({ name }) => name)).toEqual(['echo', 'file', 'interview', 'open', 'review']);
    expect(prompts[4]).toEqual({
      name: 'review',
      title: 'Review a note',
      description: 'The review prompt.',
      arguments: [
        { name: 'shelf', required: false },
        { name: 'id', description: 'The note.', required: true },
        { name: 'reader', required: false },
      ],
    });
    const context = { arguments: { shelf: '12' } };
    const { completion } = await mcp.complete({ ref: REVIEW, argument: { name: 'id', value: 'ab' }, context });
    expect(completion).toEqual({ values: ['13', 'ab'], total: 2, hasMore: false });

    const text = expect.stringContaining('<<<UNTRUSTED_CONTENT>>>\n{"id":"é 1"}\n');
    const resource = { uri: 'notes://1/%C3%A9%201', mimeType: 'text/plain', text };
    expect((await mcp.getPrompt({ name: 'review', arguments: { id: 'é 1', shelf: '' } })).messages).toEqual([
      { role: 'user', content: { type: 'resource', resource } },
      { role: 'user', content: { type: 'image', data: PICTURE.toString('base64'), mimeType: 'image/png' } },
      { role: 'assistant', content: { type: 'text', text: 'Reading é 1 as {{id}} and {"a": 1}.' } },
    ]);
  });

  test.skipIf(isOld)('is asked once by each resource, and never by a completion', async () => {
    const { messages } = await mcp.getPrompt({ name: 'interview' });
    expect(messages.map(({ content }) => /\w+\? yes/.exec(content.resource.text)[0])).toEqual([
      'first? yes',
      'second? yes',
    ]);
    const argument = { name: 'uri', value: '' };
    await expect(mcp.complete({ ref: { type: 'ref/prompt', name: 'open' }, argument })).rejects.toThrow(
      'input_required',
    );
    expect(asked).toEqual(['first?', 'second?']);
  });
});

test("an argument's text is never read as a template", async () => {
  const piece = fc.constantFrom('{{a}}', '{{constructor}}', '{{', '}}', '\\{', '$&', '$1', '"', '\n', '😀', ' ');
  const text = fc.array(piece, { maxLength: 6 }).map((it) => it.join(''));
  const holds = async (a, b) => {
    const { messages } = await get('echo', { a, constructor: b });
    expect(messages[0].content.text).toBe(`<${a}|${b}|${a}>`);
  };
  await fc.assert(fc.asyncProperty(text, text, holds), { seed: 1, numRuns: 40 });
  expect((await get('echo')).messages[0].content.text).toBe('<||>');
});

test.each([
  [{}, 'The argument id is required.'],
  [{ id: '' }, 'The argument id is required.'],
  [{ id: 7 }, 'The argument id must be text.'],
  [{ id: 'a', shelf: '2' }, 'The argument shelf must be "1", "12" or "21".'],
  [{ id: 'a', raeder: 'b' }, 'The prompt has no argument "raeder". Did you mean "reader"?'],
  [['a'], 'The arguments must be an object.'],
  [{ id: 'none' }, 'The resource "notes://1/none" was not found.'],
  [{ id: '..' }, 'The resource "notes://1/.." was not found.'],
  [{ id: 'a?kind=html' }, 'The resource "notes://1/a%3Fkind%3Dhtml" was not found.'],
  [{ id: '../2/a' }, 'The resource "notes://1/..%2F2%2Fa" was not found.'],
])('the arguments %j are refused', async (args, message) => {
  expect(await get('review', args)).toEqual({ code: -32602, message });
});

test('arguments that would make a very large prompt are refused', async () => {
  expect((await get('echo', { a: 'x'.repeat(500_001) })).message).toContain('more than 1000000 characters');
});

test("a resource's failure fails the prompt, and keeps its detail", async () => {
  const error = await get('review', { id: 'bad' });
  expect(error.code).toBe(-32603);
  expect(JSON.stringify(error)).not.toContain('private detail');
});

test('what a key lacks the scopes for is answered as what does not exist', async () => {
  expect(await get('private', {})).toEqual(await get('absent', {}));
  expect((await get('private', { x: 'hush' }, keys.admin)).messages).toHaveLength(1);
  const of = (name) => complete({ type: 'ref/prompt', name }, 'x', '');
  expect(await of('private')).toEqual(await of('absent'));
  expect(await complete(NOTE, 'kind', '', {}, keys.none)).toEqual(await complete({ ...NOTE, uri: 'x://{y}' }, 'y', ''));
  expect((await complete(REVIEW, 'reader', '')).values).toEqual([]);

  expect((await get('open', { uri: 'secrets://all' })).message).toBe('The resource "secrets://all" was not found.');
  expect((await get('open', { uri: 'secrets://no' })).message).toBe('The resource "secrets://no" was not found.');
  expect((await get('open', { uri: 'secrets://all' }, keys.admin)).messages[0].content.resource.text).toContain('hush');
  expect((await get('open', {})).messages).toEqual([{ role: 'user', content: { type: 'text', text: 'Go.' } }]);
});

test('completion offers an enum, with what starts with the text first', async () => {
  expect((await complete(REVIEW, 'shelf', '2')).values).toEqual(['21', '12']);
  expect((await complete(NOTE, 'kind', 'T')).values).toEqual(['text', 'html']);
  expect((await complete(NOTE, 'whole', '')).values).toEqual(['true', 'false']);
  expect((await complete(NOTE, 'shelf', '')).values).toEqual([]);
});

test("completion matches and counts a tool's values", async () => {
  const all = await complete(REVIEW, 'reader', '', {}, keys.admin);
  expect([all.values.length, all.total, all.hasMore]).toEqual([100, 150, true]);
  const some = await complete(REVIEW, 'reader', 'b14', {}, keys.admin);
  expect([...some.values.slice(0, 2), some.total]).toEqual(['B14', 'a-b14', 11]);
});

test('completion gives a tool the other arguments, and offers nothing while they are not valid', async () => {
  expect((await complete(NOTE, 'id', '', { shelf: '4', kind: 'html', value: 'smuggled' })).values).toEqual([
    '5',
    'any',
  ]);
  expect((await complete(NOTE, 'id', 'a', { shelf: '4' })).values).toEqual([]);
  expect((await complete(NOTE, 'id', 'ab')).values).toEqual([]);
});

test.each([
  [undefined, 'id', ''],
  [{ type: 'ref/tool', name: 'review' }, 'id', ''],
  [REVIEW, 'constructor', ''],
  [REVIEW, 'id', 1],
])('completion of %j, %s and %j is refused', async (ref, name, value) => {
  expect((await complete(ref, name, value)).code).toBe(-32602);
});

test('a build serves prompts without their files', async () => {
  await made.must('build');
  const built = await made.serveBuilt();
  onTestFinished(() => built.stop());
  const params = { name: 'review', arguments: { id: 'a' } };
  expect(await rpc('prompts/get', params, keys.reader, built.url)).toEqual(await rpc('prompts/get', params));
});

test('an argument keeps its slashes within a path, and nowhere else', async () => {
  const { messages } = await get('file', { disk: 'a', path: 'b c/d' });
  expect(messages[0].content.resource).toMatchObject({ uri: 'files://a/b%20c/d', text: 'a: b c/d' });
  for (const args of [
    { disk: 'a/b', path: 'c' },
    { disk: 'a', path: 'b/../c' },
    { disk: 'a', path: '/b' },
    { disk: 'a', path: 'b%2Fc' },
  ])
    expect((await get('file', args)).message).toContain('was not found');
});

test('a fetch handler lists, completes and gives prompts', async () => {
  vi.stubEnv('TOOLC_LOG_LEVEL', 'silent');
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('STORE_URL', made.env.STORE_URL);
  const handler = (name) => [name, () => import(pathToFileURL(made.path(`tools/${name}.ts`)).href)];
  const handlers = Object.fromEntries(['get_note', 'note_ids'].map(handler));
  const tools = createToolServer({ catalog: (await compile(made.dir)).catalog, handlers });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await tools.close();
  });
  const headers = { authorization: `Bearer ${keys.reader}`, 'content-type': 'application/json' };
  for (const [method, params] of [
    ['prompts/list', {}],
    ['prompts/get', { name: 'review', arguments: { id: 'a' } }],
    [
      'completion/complete',
      { ref: REVIEW, argument: { name: 'id', value: 'ab' }, context: { arguments: { shelf: '1' } } },
    ],
  ]) {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const response = await tools.fetch(new Request('http://127.0.0.1/v1/mcp', { method: 'POST', headers, body }));
    expect((await response.json()).result).toEqual(await rpc(method, params));
  }
});

test.each([
  ['resources/read', (uri) => ({ uri })],
  ['prompts/get', (uri) => ({ name: 'open', arguments: { uri } })],
])('%s with a made-up state answers for a hidden resource as for an unknown one', async (method, paramsOf) => {
  const mcp = new Client(info, {
    capabilities: { elicitation: {} },
    versionNegotiation: { mode: { pin: '2026-07-28' } },
  });
  onTestFinished(() => mcp.close());
  const requestInit = { headers: { authorization: `Bearer ${keys.reader}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit }));
  const refusal = (uri) =>
    mcp
      .request({ method, params: { ...paramsOf(uri), requestState: 'made up' } })
      .catch(({ message }) => message.replaceAll(uri, ''));
  expect(await refusal('secrets://none')).toContain('not found');
  expect(await refusal('secrets://all')).toBe(await refusal('secrets://none'));
  expect(await refusal('notes://1/a')).not.toContain('not found');
});
