import { rmSync, statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { accessOf } from '../../dist/runtime/access.js';
import { client } from '../support/http.js';
import { CLI, project, tool } from '../support/project.js';

const settings = { 'toolc.yaml': { version: 1, name: 'notes', scopes: { READ: 'Read notes', MORE: 'More' } } };
const prompt = (name, definition = {}) => ({
  [`prompts/${name}.yaml`]: { name, description: 'A prompt.', scopes: [], messages: [{ text: 'Go.' }], ...definition },
});
const commit = async (made) => {
  await made.run('git', ['init', '-q']);
  await made.run('git', ['add', 'toolc.yaml', 'prompts']);
  await made.run('git', ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', 'commit', '-qm', 'First']);
};

test('generate sees a new prompt, a changed picture and the last prompt go', async () => {
  const made = project(settings);
  const generated = async (files) => {
    made.write(files);
    await made.must('generate');
    return JSON.parse(made.read('generated/catalog.json')).prompts?.[0].messages[0].media.data;
  };
  expect(await generated({})).toBeUndefined();
  const files = { ...prompt('look', { messages: [{ image: 'a.PNG' }] }), 'prompts/a.PNG': Buffer.of(0xff) };
  expect(await generated(files)).toBe('/w==');
  expect(await generated({ 'prompts/a.PNG': Buffer.of(0xfe) })).toBe('/g==');
  const lastRunTime = () => statSync(made.path('node_modules/.cache/toolc/last-run')).mtimeMs;
  const first = lastRunTime();
  await generated({});
  expect(lastRunTime()).toBe(first);
  rmSync(made.path('prompts'), { recursive: true });
  expect(await generated({})).toBeUndefined();
});

test("another program's files under prompts/ are left alone, until one becomes a prompt", async () => {
  const made = project({
    ...settings,
    'prompts/chat.prompt.yml': 'name: Chat\ndescription: Sample\nmessages:\n  - { role: system, content: "{{input}}" }',
    'prompts/list.json': '["One", "Two"]',
    'prompts/template.yaml': '{% if formal %}\ngreeting: [\n{% endif %}',
    'prompts/several.yaml': 'a: 1\na: 2\n---\nb: 12345678901234567890',
    'prompts/latin.yaml': Buffer.from('word: caf\xe9', 'latin1'),
    'prompts/empty.yaml': '',
  });
  await commit(made);
  await made.run('git', ['update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},prompts/shared`]);
  await made.run('git', ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', 'commit', '-qm', 'Second']);
  await made.must('generate');
  await made.must('breaking', '--against', 'HEAD');
  expect(JSON.parse(await made.must('check', '--format', 'json'))).toEqual([]);
  expect(JSON.parse(made.read('generated/catalog.json')).prompts).toBeUndefined();
  made.write(prompt('empty'));
  await made.must('generate');
  expect(JSON.parse(made.read('generated/catalog.json')).prompts).toMatchObject([{ name: 'empty' }]);
}, 30_000);

test('a slip in a prompt does not make it vanish unremarked', async () => {
  const made = project({
    ...settings,
    'prompts/a.yaml': '\uFEFFscopes: [\r\nmessages:\r\n  - text: {{a}} b',
    'prompts/b.yaml': Buffer.from('scopes: []\nmessages: [{ text: caf\xe9 }]', 'latin1'),
    ...prompt('c', { scopes: undefined }),
    ...prompt('d', { messages: undefined, message: 'Go.' }),
    'prompts/e.yaml': 'name: e\nname: e\ndescription: E.\nscopes: []\nmessages: [{ text: Go. }]',
  });
  const { stdout } = await made.toolc('check', '--format', 'json');
  expect(JSON.parse(stdout).map(({ code }) => code)).toEqual([
    'yaml-syntax',
    'file-unreadable',
    'not-a-prompt',
    'not-a-prompt',
    'duplicate-key',
  ]);
});

test('a person who grants a scope that opens only prompts is told that it reads', () => {
  const catalog = {
    scopes: { GUIDES: { description: 'Use the guides' }, MAIL: { description: 'Send mail' } },
    tools: [{ name: 'send', class: 'send', scopes: ['MAIL'] }],
    prompts: [{ scopes: ['GUIDES'] }, { scopes: ['MAIL'] }],
  };
  const { reads, changes, unused } = accessOf(catalog, ['GUIDES', 'MAIL']);
  expect([reads.map(({ label }) => label), changes, unused]).toEqual([['Use the guides', 'Use prompts'], [], []]);
});

test('a file that is too large, empty or outside the project is refused', async () => {
  const outside = project({ 'a.png': 'private' });
  const paths = ['big.png', 'empty.png', `../../${outside.dir.split('/').at(-1)}/a.png`];
  const made = project({
    ...settings,
    ...prompt('look', { messages: paths.map((image) => ({ image })) }),
    'prompts/big.png': Buffer.alloc(1024 * 1024 + 1),
    'prompts/empty.png': '',
    'prompts/_notes.yaml': 'not: a prompt',
  });
  const { stdout } = await made.toolc('check', '--format', 'json');
  expect(JSON.parse(stdout).map(({ message }) => message)).toEqual(
    [/larger than 1 MB/, /is empty/, /outside the project/].map((it) => expect.stringMatching(it)),
  );
});

test('breaking compares prompts with those of a git ref, and passes over what was no prompt there', async () => {
  const messages = [{ text: '{{a}} {{b}} {{c}}' }, { image: 'a.png' }];
  const made = project({
    ...settings,
    ...prompt('gone'),
    ...prompt('same', { messages: [{ image: 'a.png' }] }),
    ...prompt('opened', { scopes: ['READ'] }),
    ...prompt('review', { arguments: { a: { enum: ['x', 'y'] }, b: {}, c: { default: 'x' }, d: {} }, messages }),
    'prompts/a.png': Buffer.of(0xff),
    'prompts/other.yaml': 'model: some other program reads this',
  });
  await commit(made);
  for (const name of ['gone', 'other']) rmSync(made.path(`prompts/${name}.yaml`));
  made.write({
    ...prompt('fresh'),
    ...prompt('opened'),
    ...prompt('review', {
      scopes: ['MORE'],
      arguments: { a: { enum: ['y', 'z'] }, b: { required: true }, c: { default: 'y' } },
      messages: messages.toReversed(),
    }),
  });
  const { code, stdout } = await made.toolc('breaking', '--against', 'HEAD', '--format', 'json');
  const changes = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(changes.map((it) => `${it.class} ${it.tool} ${it.code}`).sort()).toEqual([
    'breaking prompt:gone prompt-removed',
    'breaking prompt:review argument-removed',
    'breaking prompt:review argument-required',
    'breaking prompt:review input-narrowed',
    'breaking prompt:review scope-added',
    'exposure prompt:opened scope-dropped',
    'safe prompt:fresh prompt-added',
    'safe prompt:review input-widened',
    'warning prompt:review default-changed',
    'warning prompt:review description-changed',
  ]);
  expect(changes.find((it) => it.code === 'input-narrowed').file).toBe('prompts/review.yaml');
});

test('toolc test checks each prompt against mocks, and finds a completion that names no resource', async () => {
  const embedding = (complete) => ({
    scopes: ['READ'],
    arguments: { id: { required: true, complete }, remark: {} },
    messages: [{ resource: 'notes://{{id}}' }, { text: 'Note: {{remark}}' }],
  });
  const made = project({
    ...settings,
    ...tool('note', {
      scopes: ['READ'],
      resource: 'notes://{id}',
      input: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
      examples: [{ input: { id: 7 }, output: 'A note.' }],
    }),
    ...tool('ids', { examples: [{ output: [7] }] }),
    ...tool('titles', { examples: [{ output: ['A title'] }] }),
    ...prompt('good', embedding('ids')),
    ...prompt('bad', embedding('titles')),
    ...prompt('unknown', embedding(undefined)),
  });
  await made.must('generate');
  const { results } = JSON.parse((await made.toolc('test', '--format', 'json')).stdout);
  expect(
    results.filter((it) => it.tool.startsWith('prompt:')).map((it) => `${it.tool} ${it.check} ${it.status}`),
  ).toEqual([
    'prompt:bad prompt-access passed',
    'prompt:bad prompt-messages failed',
    'prompt:good prompt-access passed',
    'prompt:good prompt-messages passed',
    'prompt:unknown prompt-access passed',
    'prompt:unknown prompt-messages skipped',
  ]);
});

test("dev serves a project's first prompt once it is saved, and advertises none before", async () => {
  const made = project(settings);
  const key = await made.key('--scopes', 'READ');
  const { url, stop } = await made.start(process.execPath, [CLI, 'dev', '--port', '0']);
  const rpc = async (method, params = {}) =>
    (await client(url, key).send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method, params })).body;
  try {
    expect((await rpc('completion/complete')).error.code).toBe(-32601);
    made.write(prompt('first'));
    const text = async () => (await rpc('prompts/get', { name: 'first' })).result?.messages[0].content.text;
    await vi.waitFor(async () => expect(await text()).toBe('Go.'), { timeout: 20_000, interval: 200 });
  } finally {
    await stop('SIGTERM');
  }
});
