import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project, tool } from '../support/project.js';

const CASES = join(import.meta.dirname, 'cases');
const settings = { 'toolc.yaml': { version: 1, name: 'sample' } };

test.each(readdirSync(CASES))(
  'every mistake in cases/%s is reported in one run, and nothing is written',
  async (name) => {
    const made = project();
    cpSync(join(CASES, name), made.dir, { recursive: true });
    const before = readdirSync(made.path('tools'));

    const { code, stdout } = await made.toolc('generate');

    expect(code).toBe(1);
    await expect(stdout).toMatchFileSnapshot(join(CASES, name, 'expected.txt'));
    expect(made.has('generated')).toBe(false);
    expect(readdirSync(made.path('tools'))).toEqual(before);
  },
);

test('a link does not carry a file from outside the project into it', async () => {
  const outside = project({ 'secret.yaml': { type: 'string', description: 'private' } });
  const made = project({ ...settings, ...tool('leak', { output: { $ref: '_link.yaml' } }) });
  symlinkSync(outside.path('secret.yaml'), made.path('tools/_link.yaml'));

  const { code, stdout } = await made.toolc('export', 'mcp');

  expect(code).toBe(1);
  expect(stdout).toContain('outside the project');
});

describe('formats for CI', () => {
  const broken = { ...settings, 'tools/a.yaml': 'name: a\ndescription: A.\nclass: read\nscopes: ["<100%>"]\n' };

  test('json', async () => {
    const { stdout } = await project(broken).toolc('check', '--format', 'json');
    expect(JSON.parse(stdout)).toMatchObject([
      { file: 'tools/a.yaml', line: 4, severity: 'error', code: 'unknown-scope' },
    ]);
  });

  test('github', async () => {
    const { stdout } = await project(broken).toolc('check', '--format', 'github');
    expect(stdout).toMatch(
      /^::error file=tools\/a.yaml,line=4,col=\d+,title=unknown-scope::The scope "<100%25>".*%0A.*\n$/,
    );
  });

  test('junit', async () => {
    const { stdout } = await project(broken).toolc('check', '--format', 'junit');
    expect(stdout).toContain('tests="1" failures="1"');
    expect(stdout).toContain('&#60;100%&#62;');
  });
});

test('check reports missing, unimplemented and orphaned handlers', async () => {
  const made = project({
    ...settings,
    ...tool('stub'),
    ...tool('done', {}, '(input) => { if (input.rare) throw new NotImplemented(); return 1; }'),
    'tools/orphan.ts': 'export default () => 1;',
    'tools/helper.ts': 'export const one = 1;',
  });
  await made.must('generate');
  const codes = async () => {
    const { code, stdout } = await made.toolc('check', '--format', 'json');
    return [code, ...JSON.parse(stdout).map((it) => `${it.file} ${it.code}`)];
  };
  expect(await codes()).toEqual([0, 'tools/orphan.ts orphaned-handler', 'tools/stub.ts unimplemented-handler']);

  made.write({ ...tool('absent'), 'tools/done.ts': 'export const done = () => 1;' });
  expect((await codes()).slice(0, 3)).toEqual([
    1,
    'tools/absent.yaml missing-handler',
    'tools/done.ts handler-without-export',
  ]);
});
