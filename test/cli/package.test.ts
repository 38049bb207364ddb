import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { project } from '../support/project.js';

test('--version is that of the package', async () => {
  expect(await project().must('--version')).toBe(manifest.version);
});

test('init keeps the files that exist', async () => {
  const made = project({ 'tools/greet.ts': '// mine', Dockerfile: '# mine' });
  await made.must('init');
  expect([made.read('tools/greet.ts'), made.read('Dockerfile')]).toEqual(['// mine', '# mine']);
  expect(made.has('generated/types.ts')).toBe(true);
});
