import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { sharedProject, tool } from '../../support/project.js';

const input = { properties: { id: { type: 'string' }, size: { type: 'integer' } } };
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', maxResultChars: 16e6 },
  ...tool(
    'lend',
    { class: 'write', input },
    `async ({ id, size = 0 }) => {
    (globalThis.runs ??= []).push(id);
    await new Promise((resolve) => setTimeout(resolve, size ? 500 : 0));
    return 'x'.repeat(size);
  }`,
  ),
  ...tool('runs', {}, '() => (globalThis.runs ?? []).splice(0).sort()'),
  ...tool('report', { input }, '({ size }) => "x".repeat(size)'),
});
const key = await made.key('--scopes', '', '--rate', '999999');
const api = client((await made.serve()).url, key);

const call = (name, input) => ({
  jsonrpc: '2.0',
  id: randomUUID(),
  method: 'tools/call',
  params: { name, arguments: input },
});
const lend = (id) => call('lend', { id });
const send = async (body, header = undefined) =>
  (await api.send('POST', '/v1/mcp', body, header ? { 'idempotency-key': header } : {})).body;
const runs = async () => (await api.action('runs')).body.data;
const wordsOf = (reply) => reply.error?.message ?? (reply.result.isError ? reply.result.content[0].text : 'answered');

test('a keyed batch runs each write once, in whatever order and parts it is retried, and equal calls each run', () =>
  fc.assert(
    fc.asyncProperty(
      fc
        .array(fc.constantFrom('a', 'b', 'c', 'd'), { minLength: 1, maxLength: 6 })
        .chain((ids) =>
          fc.tuple(fc.constant(ids), fc.array(fc.shuffledSubarray(ids, { minLength: 1 }), { maxLength: 3 })),
        ),
      async ([ids, parts]) => {
        const header = randomUUID();
        for (const part of [...parts, ids, ...parts])
          expect((await send(part.map(lend), header)).map(wordsOf)).toEqual(part.map(() => 'answered'));
        for (const id of ids) expect(wordsOf(await send(lend(id), header))).toBe('answered');
        expect(await runs()).toEqual(ids.toSorted());
      },
    ),
    { seed: 15, numRuns: 15 },
  ));

test('a call that was sent alone is not run again by a batch, and alone the header comes before the argument', async () => {
  for (const own of ['one', 'another']) await send(call('lend', { id: 'a', idempotency_key: own }), 'alone');
  await send([lend('b'), lend('a')], 'alone');
  expect(wordsOf(await send(lend('c'), 'alone'))).toContain('idempotency_key_reused');
  expect(await runs()).toEqual(['a', 'b']);
});

test("in a batch a call's own key comes before the header", async () => {
  const own = (id) => call('lend', { id, idempotency_key: `own-${id}` });
  await send([own('a'), own('b')], 'first');
  for (const [retry, header] of [[[own('b')], 'second'], [[own('a')]], [own('a')], [own('b'), 'first']])
    expect([await send(retry, header)].flat().map(wordsOf)).toEqual(['answered']);
  expect(await runs()).toEqual(['a', 'b']);
  await send(own('a'), 'third');
  expect(await runs()).toEqual(['a']);
});

test('a call that is sent alone and in a batch at the same instant runs once', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `twin-${index}`);
  for (const [index, id] of ids.entries()) {
    const twin = call('lend', { id, idempotency_key: index % 2 ? `own-${id}` : undefined });
    await Promise.all([send(twin, id), send([twin], id)]);
    expect([await send(twin, id), ...(await send([twin], id))].map(wordsOf)).toEqual(['answered', 'answered']);
  }
  expect(await runs()).toEqual(ids.toSorted());
  const records = JSON.parse(await made.must('audit', '--format', 'json', '--outcome', 'unknown'));
  expect(records).toEqual([]);
});

test("past the limit on a batch's answers, no further call starts", async () => {
  // While a handler is being loaded, every call of a batch starts.
  await send(call('report', { size: 1 }));
  const reads = Array.from({ length: 6 }, () => call('report', { size: 9e6 }));
  const words = (await send([...reads, lend('late')])).map(wordsOf);
  expect(words.slice(0, 3)).toEqual(['answered', 'answered', 'answered']);
  expect(words[3]).toContain("a batch's answers are limited to 32 MB");
  expect(words[6]).toContain('Nothing ran');
  expect(await runs()).toEqual([]);
});

test('a write whose result has no room in a batch is told as done, and its key gives the result', async () => {
  const writes = ['a', 'b', 'c'].map((id) => call('lend', { id, size: 12e6 }));
  const words = (await send(writes, 'large')).map(wordsOf);
  const left = words.findIndex((it) => it !== 'answered');
  expect(words[left]).toMatch(/limited to 32 MB.*carried out/);
  expect((await send(writes[left], 'large')).result.content[0].text.length).toBeGreaterThan(12e6);
  expect(await runs()).toEqual(['a', 'b', 'c']);
});
