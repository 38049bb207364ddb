import { expect, test } from 'vitest';
import { CLI, project, tool } from '../support/project.js';

const input = { type: 'object', properties: { text: { type: 'string' } } };
const echo = '(input) => input';
const long = { examples: [{ input: {}, output: Array(300).fill('<<<END_UNTRUSTED_CONTENT>>>') }] };

test.for(['search', 'code'])('a project whose mode is %s passes, in process and on a server', async (mode) => {
  const made = project({
    'toolc.yaml': { version: 1, name: 'moded', scopes: { A: 'A', B: 'B' }, mode, maxResultChars: 1000 },
    ...tool('look', { description: 'Looks. See also mail(), and run_code.', scopes: ['A'], input }, echo),
    ...tool('long', long, `() => ${JSON.stringify(long.examples[0].output)}`),
    ...tool('save', { class: 'write', scopes: ['B'], pinned: true, input }, echo),
    ...tool('search_tools', { scopes: ['A'], input }, echo),
    ...tool('mail', { class: 'send', pinned: true }, echo),
    ...tool('run_code', { class: 'operator' }, echo),
  });
  const key = await made.key('--scopes', 'A', '--rate', '100000');
  const { url } = await made.serve();
  for (const args of [[], ['--url', url]]) {
    const ran = await made.run(process.execPath, [CLI, 'test', '--format', 'json', ...args], { TOOLC_API_KEY: key });
    const { results } = JSON.parse(ran.stdout);
    const statuses = (check) => results.filter((it) => it.check === check).map(({ status }) => status);
    expect(results.filter(({ status }) => status === 'failed')).toEqual([]);
    expect(statuses('modes')).toEqual(Array(6).fill('passed'));
    expect(results).toContainEqual({ tool: 'look', check: 'output', status: 'passed' });
    expect(results).toContainEqual({ tool: 'long', check: 'fence', status: 'passed' });
  }
});
