import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, onTestFinished, test, vi } from 'vitest';
import { progress } from '../../src/cli/progress.js';
import { CHECKOUT, CLI, project, sharedProject, tool } from '../support/project.js';

const settings = {
  version: 1,
  name: 'reports',
  scopes: { A: 'A', B: 'B' },
  presets: { a: { title: 'A', scopes: ['A'] } },
  toolsets: { all: 'All' },
};
const files = {
  'toolc.yaml': settings,
  ...tool('look', { scopes: ['A'], toolsets: ['all'] }, '() => { console.log("noise"); throw new Error("<boom>"); }'),
  ...tool('save', { class: 'write', scopes: ['B'], toolsets: ['all'] }, '() => ({})'),
  ...tool('mail', { class: 'send' }, '() => ({})'),
};
const made = sharedProject(files);
const inFormats = (command) =>
  Promise.all(['text', 'json', 'github', 'junit'].map((format) => made.toolc(command, '--format', format)));

test('a failure is reported in each format, without what the handler printed', async () => {
  const reports = await inFormats('test');
  const [text, json, github, junit] = reports.map((it) => it.stdout);
  expect(reports.map((it) => [it.code, it.stdout.includes('noise')])).toEqual(Array(4).fill([1, false]));
  expect(text).toMatch(/^tools\/look.yaml:2:\d+ - failed output: look: .*<boom>\n {2}input: \{\}\n {2}seed: 1\n/m);
  expect(text).toContain('skipped output: A write tool runs only with --allow-writes. (save)');
  const { failed, skipped, results } = JSON.parse(json);
  expect(failed).toBe(1);
  expect(github).toMatch(/^::error file=tools\/look.yaml,line=2.*%0Arepeat: curl/);
  expect(['<testcase', '<failure', '<skipped', '<boom>'].map((it) => junit.split(it).length - 1)).toEqual([
    results.length,
    1,
    skipped,
    0,
  ]);
});

test('a server that cannot be used exits 2 and says what to do', async () => {
  const other = createServer((_, response) => response.end('<html>')).listen(0, '127.0.0.1');
  const down = createServer(({ socket }) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void [other, down].map((it) => it.close().closeAllConnections()));
  await Promise.all([other, down].map((it) => once(it, 'listening')));
  const at = (server) => `http://127.0.0.1:${server.address().port}`;
  const { url } = await made.serve();
  const cases = [
    [at(down), 'k', 'that the server is running'],
    [at(other), 'k', 'not as toolc does'],
    [url, 'wrong', 'refuses the key'],
    [url, undefined, 'Set TOOLC_API_KEY'],
    ['tools', 'k', '--url takes an address'],
  ];
  await Promise.all(
    cases.map(async ([address, key, advice]) => {
      const ran = await made.run(process.execPath, [CLI, 'test', '--url', address], { TOOLC_API_KEY: key });
      expect(ran).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(advice) });
    }),
  );
});

test('progress is told once a run has taken a while', () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => void vi.restoreAllMocks());
  const shown = progress('checks', 9);
  shown.advance(1);
  now.mockReturnValue(5000);
  shown.advance(2);
  expect(write.mock.calls).toEqual([[expect.stringContaining('2 of 9 checks')]]);
});

test('budget counts what models are given, in each format and for a preset', async () => {
  const [text, json, github, junit] = (await inFormats('budget')).map((it) => it.stdout);
  const { tokens, tools, toolsets } = JSON.parse(json);
  expect(tools.map((it) => it.name).sort()).toEqual(['look', 'save']);
  expect(toolsets).toEqual([{ name: 'all', tools: 2, tokens: tools[0].tokens + tools[1].tokens }]);
  for (const report of [text, github]) expect(report).toContain(`2 tools, ${tokens} tokens (o200k_base`);
  expect(junit).toMatch(/failures="0"/);
  expect(await made.must('budget', '--preset', 'a')).toContain('1 tool,');

  const limited = (most) => project({ ...files, 'toolc.yaml': { ...settings, budget: { tokens: most } } });
  const over = limited(tokens - 1);
  const ran = await Promise.all([limited(tokens).toolc('check'), over.toolc('check'), over.toolc('budget')]);
  expect(ran.map((it) => it.code)).toEqual([0, 1, 1]);
  expect(ran[1].stdout).toContain('over-budget');
});

test.for(['module', 'commonjs'])(
  'the generated test passes in a new %s project, with and without a setup',
  async (type) => {
    const fresh = project({ 'package.json': { private: true, type } });
    fresh.link('vitest');
    await fresh.must('init');
    const vitest = async () => {
      const { code, stdout, stderr } = await fresh.run(
        process.execPath,
        [join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run', 'generated'],
        { NO_COLOR: '1' },
      );
      expect(code, stdout + stderr).toBe(0);
      expect(stdout).toContain('11 passed');
    };
    await vitest();
    fresh.write({
      'tools/_setup.ts': 'export const services = { hello: () => "Hello" };',
      'tools/greet.ts': 'export default (_, { services }) => ({ greeting: services.hello() });',
    });
    await fresh.must('generate');
    await vitest();
    expect(fresh.has('.toolc')).toBe(false);

    const { steps } = load(fresh.read('.github/workflows/toolc.yml')).jobs.contracts;
    const commands = steps.flatMap(({ run = '' }) => /npx toolc (\w+(?: --check)?)/.exec(run)?.[1] ?? []);
    expect(commands).toEqual(['check', 'generate --check', 'test', 'build', 'breaking']);
    expect(steps.at(-1).env.BASE).toMatch(/^\$\{\{ github\S+ \}\}$/);
  },
);
