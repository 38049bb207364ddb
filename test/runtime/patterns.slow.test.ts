import { beforeAll, expect, test } from 'vitest';
import { reply, served, upstream } from '../methods/upstream.js';
import { project, sharedProject, tool } from '../support/project.js';

const WORDS = '^([a-zA-Z0-9]+\\s?)*$';
const ENDLESS = '^(?=a)(a+)+$';
const taking = (value) => ({ input: { type: 'object', properties: { value: { type: 'string', ...value } } } });
const matching = (name, pattern) => tool(name, taking({ pattern }), '({ value }) => value?.length');
const nearMiss = `${'a'.repeat(60)}!`;

const EITHER = '^(a+)+$|!$';
const service = await upstream();
const failsWhen = { properties: { error: { pattern: EITHER } }, required: ['error'] };
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', apis: { shop: { baseUrl: service.url, failsWhen } } },
  ...tool('ask', { api: 'shop', http: { method: 'GET', path: '/' } }),
  ...tool('bound', { ...taking({ pattern: EITHER }), bind: { value: 'caller.org' } }, '({ value }) => value'),
  ...matching('words', WORDS),
  ...matching('row', '^.*,.*,.*,.*,.*;$'),
  ...matching('either', EITHER),
  ...matching('endless', ENDLESS),
  ...tool('echo', { ...taking({}), output: { type: 'string', pattern: EITHER } }, '({ value }) => value'),
});
let server;
beforeAll(async () => {
  server = await served(made, '--org', 'a'.repeat(40));
});

test('a pattern that would backtrack for years gets its true verdict', async () => {
  expect((await server.call('words', { value: nearMiss })).message).toContain('must match');
  expect((await server.call('row', { value: ','.repeat(5000) })).message).toContain('must match');
  expect((await server.call('either', { value: nearMiss })).result).toBe(61);
  expect((await server.call('echo', { value: nearMiss })).result).toBe(nearMiss);
});

test('so does one in failsWhen, or on a bound value', async () => {
  service.answers(reply(200, { error: nearMiss }), reply(200, { error: `${nearMiss}?` }));
  expect([(await server.call('ask')).status, (await server.call('ask')).status]).toEqual([422, 200]);
  expect((await server.call('bound')).result).toBe('a'.repeat(40));
});

test('a valid value of megabytes is not refused for time', async () => {
  expect((await server.call('words', { value: 'word '.repeat(700_000) })).result).toBe(3_500_000);
});

test('one that no engine can decide is refused, and others are served meanwhile', async () => {
  let answer;
  const slow = server.call('endless', { value: nearMiss }).then((it) => {
    answer = it;
  });
  let others = 0;
  for (; !answer; others++) expect((await server.call('endless', { value: 'aaa' })).result).toBe(3);
  await slow;
  expect(answer).toMatchObject({ status: 422, message: expect.stringContaining('takes too long') });
  expect(others).toBeGreaterThan(3);
});

test('check judges a default or an example against such patterns, and refuses a long chain of references', async () => {
  const chain = (length) => ({
    input: {
      type: 'object',
      properties: { value: { $ref: '#/$defs/d0' } },
      $defs: Object.fromEntries(
        Array.from({ length }, (_, i) => [
          `d${i}`,
          i + 1 < length ? { $ref: `#/$defs/d${i + 1}` } : { type: 'string' },
        ]),
      ),
    },
  });
  const { stdout, stderr } = await project({
    'toolc.yaml': { version: 1, name: 'sample' },
    ...tool('words', taking({ pattern: WORDS, default: nearMiss }), '() => 1'),
    ...tool('endless', taking({ pattern: ENDLESS, examples: [nearMiss] }), '() => 1'),
    ...tool('short_chain', chain(100), '() => 1'),
    ...tool('long_chain', chain(3000), '() => 1'),
  }).toolc('check');
  const said = stdout + stderr;
  expect(said).toContain('must match');
  expect(said).toContain('takes too long to match against the pattern');
  expect(said.match(/a chain of more than 100 references/g)).toHaveLength(1);
  expect(said).not.toContain('short_chain');
});
