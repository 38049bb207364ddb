// Which of a project's packages stay outside the bundle.
import { sep } from 'node:path';
import { build } from 'esbuild';
import { findPackage } from '../../base/package-files.js';
import { SetupError } from '../../base/setup-error.js';
import { type Catalog, PROJECT_FILE } from '../../catalog/model.js';
import { manifestOf } from '../package-json.js';
import { FOR_NODE } from './bundle.js';

export interface Package {
  /** As it is imported. */
  name: string;
  folder: string;
}

export interface Imported extends Package {
  file: string;
}

export interface Outside extends Package {
  /** Completes a sentence that starts with its name. */
  reason: string;
}

export const nameOf = (specifier: string): string => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

/** Whether a real path is a package manager's copy, and not a folder that is linked to. */
export const isInstalled = (path: string): boolean => path.includes(`${sep}node_modules${sep}`);

export async function sortOut(root: string, catalog: Catalog, imports: Imported[]): Promise<Outside[]> {
  const outside = new Map<string, Outside>();
  const add = ({ name, folder }: Package, reason: string) => {
    if (outside.has(folder)) return;
    const other = [...outside.values()].find((it) => it.name === name);
    if (other)
      throw new SetupError(`A build can install one ${name}, and this project has two: ${other.folder} and ${folder}.`);
    outside.set(folder, { name, folder, reason });
  };
  const find = (name: string) => findPackage(name, root) ?? imports.find((it) => it.name === name)?.folder;

  const listed = catalog.build?.external ?? [];
  for (const name of listed) {
    const folder = find(name);
    if (!folder) throw new SetupError(`${PROJECT_FILE} lists ${name} under build.external, and it is not installed.`);
    add({ name, folder }, 'is under build.external');
  }
  for (const { name } of catalog.sdk?.packages ?? []) {
    const folder = find(name);
    if (folder) add({ name, folder }, 'is under sdk.packages');
  }

  const untried = new Map(imports.filter(({ folder }) => !outside.has(folder)).map((it) => [it.file, it]));
  const trials = [...untried.values()].sort((a, b) => a.file.localeCompare(b.file));
  const obstacles = await Promise.all(trials.map(({ file }) => obstacleIn(file, listed)));
  for (const [index, reason] of obstacles.entries()) if (reason) add(trials[index] as Imported, reason);

  // Were it bundled as well, the project and the package outside would each have a copy, with its own state and classes.
  const shared = new Map([...outside.values()].map(({ folder, name }) => [folder, name]));
  for (const [folder, user] of shared) {
    const { dependencies, peerDependencies } = manifestOf(folder);
    for (const name of Object.keys({ ...dependencies, ...peerDependencies })) {
      const found = findPackage(name, folder);
      if (found && !shared.has(found)) shared.set(found, user);
    }
  }
  for (const it of trials) if (shared.has(it.folder)) add(it, `is also used by ${shared.get(it.folder)}`);
  return [...outside.values()];
}

/** What code says when it needs to know where its own files are. */
const PLACES = [
  '__dirname',
  '__filename',
  'import.meta.url',
  'import.meta.dirname',
  'import.meta.filename',
  'import.meta.resolve',
  'require.resolve',
];
const MARK = '__toolc_place__';

/** Bundles a package's module on trial, and says why that would not work. */
async function obstacleIn(file: string, external: string[]): Promise<string | undefined> {
  const trial = await build({
    ...FOR_NODE,
    entryPoints: [file],
    external: ['toolc', ...external],
    define: Object.fromEntries(PLACES.map((place) => [place, MARK])),
    logOverride: { 'unsupported-require-call': 'error', 'unsupported-dynamic-import': 'error' },
  }).catch(() => undefined);
  if (!trial) return 'loads native code, or modules that cannot be found in advance';
  return trial.outputFiles.some(({ text }) => text.includes(MARK)) ? 'looks for its own files' : undefined;
}
