import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { pathFrom } from '../../base/paths.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { render } from '../../compiler/emit/templates.js';
import { createMissing } from '../../compiler/write.js';
import type { ExitCode } from '../exit-code.js';
import { toolcDependency } from '../installed-from.js';
import { packageManagerOf } from '../package-managers.js';
import { repositoryOf, workspaceOf } from '../repository.js';
import { generate } from './generate.js';

const SCAFFOLD = ['package.json', 'tsconfig.json', '.gitignore', '.gitattributes', 'Dockerfile'];
/** The sample tool needs the sample's scope, so a project that has its own `toolc.yaml` gets neither. */
const SAMPLE = [PROJECT_FILE, 'tools/greet.yaml', 'tools/greet.ts', 'test/greet.test.ts'];

const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 100) || 'tools';

export async function init({ dir }: { dir: string }): Promise<ExitCode> {
  const root = resolve(dir);
  mkdirSync(root, { recursive: true });
  const workspace = workspaceOf(root);
  const repository = repositoryOf(workspace);
  const manager = packageManagerOf(workspace);
  const values = {
    name: slug(basename(root)),
    toolc: toolcDependency(root),
    manager,
    inWorkspace: pathFrom(workspace, root),
    inRepository: pathFrom(repository, root),
    workspaceInRepository: pathFrom(repository, workspace) || '.',
    workflow: root === repository ? 'toolc' : `toolc-${slug(relative(repository, root))}`,
  };

  const templates = new Map([
    // npm leaves some files that start with a dot out of a package, so their templates go without it.
    ...[...SCAFFOLD, ...(existsSync(join(root, PROJECT_FILE)) ? [] : SAMPLE)].map(
      (path) => [path, path.replace(/^\./, '')] as const,
    ),
    // A monorepo's image is built from its root, where Docker would not find a .dockerignore of this folder.
    [root === workspace ? '.dockerignore' : 'Dockerfile.dockerignore', 'dockerignore'],
    // GitHub reads only the workflows at a repository's root.
    [pathFrom(root, join(repository, `.github/workflows/${values.workflow}.yml`)), 'workflow.yml'],
  ]);
  if (manager.name === 'pnpm' && root === workspace) templates.set('pnpm-workspace.yaml', 'pnpm-workspace.yaml');
  const files = new Map([...templates].map(([path, template]) => [path, render(`init/${template}`, values)]));
  const created = createMissing(root, files);
  for (const path of files.keys()) console.error(`${created.includes(path) ? 'created' : 'kept   '} ${path}`);
  addLines(join(root, '.gitattributes'), files.get('.gitattributes') as string);
  const exitCode = await generate({ format: 'text' }, root);

  const steps = [
    ...(relative('.', root) ? [`cd ${JSON.stringify(relative('.', root))}`] : []),
    created.includes('package.json')
      ? `${manager.name} install`
      : `${manager.addForDevelopment} typescript vitest @types/node`,
    `${manager.exec} toolc keys create --preset agent`,
    `${manager.exec} toolc dev`,
  ];
  if (!created.includes('.gitignore')) console.error('\nHave git ignore .toolc/, which holds the keys, and build/.');
  if (manager.name === 'pnpm' && !created.includes('pnpm-workspace.yaml'))
    console.error(`\npnpm-workspace.yaml needs this, for SQLite:\n${render('init/pnpm-workspace.yaml', values)}`);
  console.error(`\nNext:\n${steps.map((step) => `  ${step}`).join('\n')}`);
  return exitCode;
}

/** Adds those of `text`'s lines that the file lacks. */
function addLines(path: string, text: string): void {
  const old = readFileSync(path, 'utf8');
  const missing = text.split('\n').filter((line) => !old.includes(line));
  if (missing.length > 0) appendFileSync(path, `${/[^\n]$/.test(old) ? '\n' : ''}${missing.join('\n')}\n`);
}
