import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { PROJECT_FILE } from '../../catalog/model.js';
import { render } from '../../compiler/emit/templates.js';
import { createMissing } from '../../compiler/write.js';
import type { ExitCode } from '../exit-code.js';
import { toolcDependency } from '../installed-from.js';
import { generate } from './generate.js';

const SCAFFOLD = [
  'package.json',
  'tsconfig.json',
  '.gitignore',
  '.dockerignore',
  'Dockerfile',
  '.github/workflows/toolc.yml',
];
/** The sample tool needs the sample's scope, so a project that has its own `toolc.yaml` gets neither. */
const SAMPLE = [PROJECT_FILE, 'tools/greet.yaml', 'tools/greet.ts', 'test/greet.test.ts'];

export async function init({ dir }: { dir: string }): Promise<ExitCode> {
  const root = resolve(dir);
  const name =
    basename(root)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 100) || 'tools';
  const toolc = toolcDependency(root);
  const paths = existsSync(join(root, PROJECT_FILE)) ? SCAFFOLD : [...SCAFFOLD, ...SAMPLE];
  // npm leaves some files that start with a dot out of a package, so their templates go without it.
  const files = new Map(paths.map((path) => [path, render(`init/${path.replace(/^\./, '')}`, { name, toolc })]));
  const created = createMissing(root, files);
  for (const path of paths) console.error(`${created.includes(path) ? 'created' : 'kept   '} ${path}`);
  const exitCode = await generate({ format: 'text' }, root);

  const steps = [
    ...(relative('.', root) ? [`cd ${JSON.stringify(relative('.', root))}`] : []),
    created.includes('package.json') ? 'npm install' : 'npm install --save-dev typescript vitest @types/node',
    'npx toolc keys create --preset agent',
    'npx toolc dev',
  ];
  if (!created.includes('.gitignore')) console.error('\nHave git ignore .toolc/, which holds the keys, and build/.');
  console.error(`\nNext:\n${steps.map((step) => `  ${step}`).join('\n')}`);
  return exitCode;
}
