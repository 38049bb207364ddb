import { beforeAll, expect, test } from 'vitest';
import { CLI, sharedProject, tool } from '../support/project.js';

const input = { type: 'object', properties: { n: { type: 'integer', default: 500 }, region: { type: 'string' } } };
const output = { type: 'object' };
const echo = '(input) => input';
const refund = { class: 'send', scopes: ['PAY'], propose: { scopes: ['ASK'] }, rate: '1/h', input };
const lift = { class: 'operator', propose: { scopes: ['ASK'] }, input, bind: { region: { env: 'CONTRACT_UNSET' } } };
const sometimes = {
  class: 'write',
  input,
  output,
  confirm: { when: { properties: { n: { minimum: 100 } } } },
  examples: [{ input: {} }, { input: { n: 1 } }],
};
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'approved', scopes: { ASK: 'Ask', PAY: 'Pay' }, roles: { clerk: ['*'] } },
  ...tool('sometimes', sometimes, echo),
  ...tool('rare_read', { rate: '1/h', input, output }, echo),
  ...tool('rare_write', { class: 'write', rate: '1/d', input, output }, echo),
  ...tool('refund', refund, echo),
  ...tool('lift', lift, echo),
});
beforeAll(() => made.must('generate'));

async function results(args, key = undefined) {
  const ran = await made.run(process.execPath, [CLI, 'test', '--format', 'json', ...args], { TOOLC_API_KEY: key });
  expect(ran.stdout, ran.stderr).not.toBe('');
  const { results } = JSON.parse(ran.stdout);
  expect(results.filter((it) => it.status === 'failed')).toEqual([]);
  return Object.fromEntries(results.map((it) => [`${it.tool} ${it.check}`, it.message ?? it.status]));
}

test('in process, proposals are checked, and neither a condition nor a rate keeps a handler from its checks', async () => {
  expect(await results(['--allow-writes'])).toMatchObject({
    'sometimes output': 'passed',
    'sometimes examples': 'passed',
    'sometimes idempotency': 'passed',
    'rare_read output': 'passed',
    'rare_write idempotency': 'passed',
    'propose_refund proposal': 'passed',
    'propose_refund output': 'passed',
    'propose_refund idempotency': 'passed',
    'propose_lift proposal': 'passed',
    'get_proposal valid-input': 'passed',
    'refund hidden': 'passed',
  });
});

test('on a server, nothing is proposed and no rate is spent', async () => {
  const key = await made.key('--scopes', 'ASK', '--rate', '1000000');
  const { url } = await made.serve();
  expect(await results(['--url', url], key)).toMatchObject({
    'rare_read output': expect.stringContaining('rate'),
    'rare_read invalid-input': 'passed',
    'propose_refund proposal': expect.stringContaining('Nothing is proposed'),
    'propose_refund invalid-input': 'passed',
  });
});
