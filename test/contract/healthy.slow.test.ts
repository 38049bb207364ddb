import { readFileSync } from 'node:fs';
import { beforeAll, expect, test, vi } from 'vitest';
import { CLI, sharedProject, tool } from '../support/project.js';

// Each test runs some 800 checks, on cores that other tests share.
vi.setConfig({ testTimeout: 240_000 });

const fixtures = JSON.parse(readFileSync(new URL('../dialects/fixtures/schemas.json', import.meta.url), 'utf8'));
const object = (properties, required = []) => ({ type: 'object', properties, required });
const input = object({ text: { type: 'string', maxLength: 200 } });
const output = object({ said: { type: 'string' } }, ['said']);
const echo = '(input) => ({ said: JSON.stringify(input) })';
const bound = (type, from) => ({
  input: object({ own: { type }, n: { type: 'integer' } }, ['own']),
  bind: { own: from },
});
const exports = ['ayinbox', 'openai', 'openai-strict', 'anthropic', 'anthropic-strict', 'gemini', 'mcp'];

const made = sharedProject(
  Object.assign(
    { 'toolc.yaml': { version: 1, name: 'healthy', scopes: { A: 'A', B: 'B', C: 'C' }, exports } },
    ...fixtures.flatMap(({ schema }, index) =>
      ['read', 'write'].map((kind) => tool(`${kind}_${index}`, { class: kind, input: schema, output }, echo)),
    ),
    tool('env_set', bound('string', { env: 'HEALTHY_SET' }), echo),
    tool('env_unset', bound('string', { env: 'HEALTHY_UNSET' }), echo),
    tool('integer_org', bound('integer', 'caller.org'), echo),
    tool('confirmed', { class: 'write', confirm: true, input, examples: [{ input: {} }] }, echo),
    tool('keyed', { class: 'write', idempotency: 'required', input, output }, echo),
    tool('either', { scopes: { anyOf: ['A', 'B'] }, input }, echo),
    tool('both', { scopes: ['A', 'C'], input }, echo),
    tool(
      'empty',
      { output: { type: 'array', items: { type: 'string' } }, examples: [{ input: {}, output: [] }] },
      '() => []',
    ),
    tool('silent', {}, '() => {}'),
    tool('stub', { input, output, examples: [{ input: {} }] }),
    tool('mail', { class: 'send', scopes: ['B'], input, examples: [{ input: {} }] }, echo),
    tool('admin', { class: 'operator', scopes: ['C'], input }, echo),
  ),
);
made.env.HEALTHY_SET = 'eu';
beforeAll(() => made.must('generate'));

async function results(args, key = undefined) {
  const { code, stdout, stderr } = await made.run(process.execPath, [CLI, 'test', '--format', 'json', ...args], {
    TOOLC_API_KEY: key,
  });
  expect(stdout, stderr).not.toBe('');
  const { results } = JSON.parse(stdout);
  expect(results.filter((it) => it.status === 'failed')).toEqual([]);
  expect(results.filter((it) => it.status === 'skipped' && !it.message)).toEqual([]);
  expect(code).toBe(0);
  return Object.fromEntries(results.map((it) => [`${it.tool} ${it.check}`, it.message ?? it.status]));
}

test('a healthy project fails no check in process, and what cannot run is skipped', async () => {
  expect(await results(['--allow-writes'])).toMatchObject({
    'read_0 output': 'passed',
    'write_0 output': 'passed',
    'env_set output': 'passed',
    'env_unset output': expect.stringContaining('HEALTHY_UNSET'),
    'integer_org output': expect.stringContaining('--org'),
    'integer_org valid-input': 'passed',
    'confirmed output': expect.stringContaining('confirm'),
    'confirmed examples': expect.stringContaining('confirm'),
    'empty fence': 'passed',
    'keyed idempotency': 'passed',
    'either scope': 'passed',
    'stub output': expect.stringMatching(/implemented/),
    'stub examples': expect.stringMatching(/implemented/),
    'mail output': expect.stringContaining('never'),
    'admin hidden': 'passed',
  });
});

test('a healthy server fails no check', async () => {
  const key = await made.key('--scopes', 'A', '--org', '7', '--rate', '1000000');
  const { url } = await made.serve([], { HEALTHY_UNSET: 'us' });
  expect(await results(['--url', url], key)).toMatchObject({
    'read_0 output': 'passed',
    'write_0 output': expect.stringContaining('only a read tool'),
    'integer_org output': 'passed',
    'both scope': 'passed',
    'both valid-input': expect.stringContaining('cannot call it'),
    'mail scope': expect.stringContaining('not called'),
    'either scope': expect.stringContaining('holds its scopes'),
    'mail hidden': 'passed',
  });
});
