import { createHash } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const LIMIT = 5000;
const open = { input: { additionalProperties: true } };
const rows = Array.from({ length: 500 }, (_, id) => ({ id, name: `row ${id}` }));
const page = `() => ({ rows: ${JSON.stringify(rows)}, cursor: 'c2' })`;
const output = { type: 'object', properties: { rows: { type: 'array' }, cursor: { type: 'string' } } };
const bytes = { items: { properties: { body: { type: 'string', contentEncoding: 'base64' } } }, type: 'array' };
const withBlocks = (name, blocks) => ({
  ...tool(name),
  [`tools/${name}.ts`]: `import { image, resource, withContent } from 'toolc/runtime';
export default () => withContent({ ok: true }, ${blocks});`,
});
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', maxResultChars: LIMIT },
  ...tool('list', {}, page),
  ...tool('own', { trusted: true, output, maxResultChars: 2000 }, page),
  ...tool('make', { class: 'write' }, `(() => { let runs = 0; return () => ({ ...(${page})(), runs: ++runs }); })()`),
  ...tool(
    'echo',
    { ...open, output: { properties: { parts: bytes }, additionalProperties: true } },
    '(input) => input',
  ),
  ...tool('refuse', {}, "() => { throw new ToolError('No. '.repeat(9000) + 'Ask again.'); }"),
  ...withBlocks('notes', "image('AAAA', 'image/png'), resource('a:1', 'one '.repeat(3000)), resource('a:2', 'two')"),
  ...withBlocks('partial', "resource('toolc:errors', 'failed '.repeat(3000))"),
});

let api;
beforeAll(async () => {
  api = client((await made.serve()).url, await made.key('--scopes', '', '--rate', '99999'));
});
const rest = (name, args, mode = 'all') => api.send('POST', `/v1/ai/tools/${name}/call?mode=${mode}`, args);
async function mcp(name, args = {}, mode = 'all') {
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  return (await api.send('POST', `/v1/mcp?mode=${mode}`, message)).body.result;
}
const textOf = async (...call) => (await rest(...call)).body.data.result_text;
const inside = (text) => JSON.parse(text.split('\n')[2]);

test('a model gets a part of a long result, and a program the whole', async () => {
  const { result, result_text: text } = (await rest('list')).body.data;
  expect(text.length).toBeLessThanOrEqual(LIMIT);
  expect(inside(text)).toEqual({ rows: rows.slice(0, inside(text).rows.length), cursor: 'c2' });
  expect(text).toContain('make a narrower call');
  expect(text).not.toContain('offset');
  expect((await mcp('list')).content).toEqual([{ type: 'text', text }]);
  expect([result.rows, (await api.action('list')).body.data.rows]).toEqual([rows, rows]);
});

test("a tool's own limit holds, and only a direct call has structured content", async () => {
  const direct = await mcp('own');
  expect(direct.content[0].text.length).toBeLessThanOrEqual(2000);
  expect(direct.structuredContent.rows).toEqual(rows);
  const indirect = await mcp('call_read_tool', { name: 'own', arguments: {} }, 'search');
  expect(indirect.content[0].text.length).toBeLessThanOrEqual(2000);
  expect(indirect).not.toHaveProperty('structuredContent');
});

test.each([
  ['call_read_tool', { name: 'list' }, { cursor: 'c2' }],
  ['call_write_tool', { name: 'make', idempotency_key: 'k' }, { cursor: 'c2', runs: 1 }],
])('%s gives every row to who follows the notes', async (name, args, fields) => {
  const seen = [];
  for (let offset = 0; offset >= 0; ) {
    const text = await textOf(name, { ...args, arguments: {}, offset }, 'search');
    expect(inside(text)).toMatchObject(fields);
    seen.push(...inside(text).rows);
    offset = Number(/Next: offset (\d+)/.exec(text)?.[1]);
    if (offset) expect(text).toContain(`use ${name}`);
  }
  expect(seen).toEqual(rows);
});

test('a write without a key is never to be repeated, and a bad pick stops it', async () => {
  const write = (args) => rest('call_write_tool', { name: 'make', arguments: {}, ...args }, 'search');
  const first = (await write()).body.data;
  expect(first.result_text).toContain('Do not repeat it');
  expect(first.result_text).not.toContain('offset');
  for (const bad of [{ pick: ['rows..id'] }, { pick: ['rows[0]'] }, { pick: ['#0'] }, { offset: -1 }, { offset: 5 }])
    expect((await write(bad)).status, JSON.stringify(bad)).toBe(422);
  const missed = (await write({ pick: ['nothing'] })).body.data.result_text;
  expect(missed).toContain('pick[0] matches nothing');
  expect(inside(missed).runs).toBe(first.result.runs + 1);
});

test.each([
  [{ pick: ['nothing'] }, 'pick[0] matches nothing'],
  [{ pick: ['rows', '#0.500'] }, 'pick[1] matches nothing'],
  [{ offset: 501 }, 'offset 501 is past the end of the list, at 500.'],
])('a read with %j is refused', async (args, message) => {
  const { status, body } = await rest('call_read_tool', { name: 'list', arguments: {}, ...args }, 'search');
  expect([status, body.message]).toEqual([422, expect.stringContaining(message)]);
});

test('a script sees the whole, and is told to return less', async () => {
  const text = await textOf('run_code', { code: 'return (await tools.list({})).rows.reverse();' }, 'code');
  expect(text.length).toBeLessThanOrEqual(LIMIT);
  expect(text).toMatch(/"row 499".*Return less/s);
});

test('attached texts, partial errors and messages count too', async () => {
  const { content } = await mcp('notes');
  expect(content.map((it) => it.type)).toEqual(['text', 'image', 'resource']);
  expect(content[0].text.length + content[2].resource.text.length).toBeLessThanOrEqual(LIMIT);
  expect(content[0].text).toContain('the last 2 of 2 are cut or left out');
  const second = await mcp('call_read_tool', { name: 'notes', arguments: {}, pick: ['@1'] }, 'search');
  expect(second.content.map((it) => inside(it.text))).toEqual(['two']);

  const partial = await textOf('partial');
  const [refusal] = (await mcp('refuse')).content;
  expect(partial).toMatch(/"ok":true.*for these errors.*failed/s);
  expect(refusal.text).toMatch(/characters are left out.*Ask again\./s);
  for (const text of [partial, refusal.text, (await rest('refuse')).body.message])
    expect(text.length).toBeLessThanOrEqual(LIMIT);
});

test('a file is described, and what only looks like one is kept', async () => {
  const noise = (length) => createHash('shake256', { outputLength: length }).digest();
  const png = Buffer.concat([Buffer.from('\x89PNG', 'latin1'), noise(296)]).toString('base64');
  const readme = '# Title\nSome words.\n'.repeat(15);
  const kept = { nextToken: noise(900).toString('base64'), hex: noise(150).toString('hex'), xs: 'x'.repeat(1024) };
  const files = {
    png,
    html: `<img src="data:image/png;base64,${png}">`,
    blob: noise(90_000).toString('base64url'),
    content: Buffer.from(readme).toString('base64').replace(/.{60}/g, '$&\n'),
    parts: [{ body: Buffer.alloc(300).toString('base64') }],
  };
  const { result, result_text: text } = (await rest('echo', { ...kept, ...files })).body.data;
  expect(result).toEqual({ ...kept, ...files });
  expect(inside(text)).toEqual({
    ...kept,
    png: '[file: image/png, 300 bytes, not shown]',
    html: '<img src="[file: image/png, 300 bytes, not shown]">',
    blob: '[file: binary, 90000 bytes, not shown]',
    content: `[file: text, 300 bytes, decoded] ${readme}`,
    parts: [{ body: '[file: binary, 300 bytes, not shown]' }],
  });
  expect(await textOf('echo', { png })).not.toContain(png);
});

test('a value that a later call may need is kept, however its field is spelled', async () => {
  const noise = (length) => createHash('shake256', { outputLength: length }).update(`${length}`).digest();
  const opaque = noise(900).toString('base64');
  const names = ['$skiptoken', 'IDToken', 'oauth2_token', 'ReceiptHandle', 'client_secret'];
  for (const sent of [
    ...names.map((name) => ({ [name]: opaque })),
    { ids: [opaque] },
    { cursor: { value: opaque } },
    { sequence: 'GATTACA'.repeat(160) },
    { out: Array.from({ length: 18 }, (_, n) => `builds/${noise(45 + n).toString('base64url')}`).join('\n') },
  ])
    expect(inside(await textOf('echo', sent))).toEqual(sent);
});
