// A build's package.json, from which `npm install` gets the very packages that the project has.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { bundledName, findPackage } from '../../base/package-files.js';
import type { Files } from '../emit/index.js';
import { type Manifest, manifestOf } from '../package-json.js';
import { BUNDLE, SIGNATURE } from './bundle.js';
import { isInstalled, type Package } from './packages.js';

const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** The package.json, with a copy of each package that no registry has. */
export function emitManifest(root: string, packages: Package[], addons: Package[]): Files {
  const files: Files = new Map();
  const projects = manifestsAbove(root);

  /** Its name alone would fetch nothing from a registry, or else a stranger's package. */
  const isPrivate = ({ name, folder }: Package, users: Manifest[]) =>
    !isInstalled(folder) ||
    users.some((it) => isPlace({ ...it.devDependencies, ...it.optionalDependencies, ...it.dependencies }[name]));

  function specifierOf(it: Package, users: Manifest[], copies: string): string {
    const { name, version } = manifestOf(it.folder);
    if (version && !isPrivate(it, users)) return name === it.name ? version : `npm:${name}@${version}`;
    copy(it);
    return `file:${copies}/${bundledName(it.name)}`;
  }

  function copy({ name, folder }: Package): void {
    const to = `${BUNDLE}/packages/${bundledName(name)}`;
    if (files.has(`${to}/package.json`)) return;
    files.set(`${to}/package.json`, '');
    const manifest = manifestOf(folder);
    const published = [...(manifest.files ?? ['**']), manifest.main ?? 'index.js', 'LICEN[CS]E*'];
    // Files that start with a dot, such as .env, are left behind.
    for (const path of globSync(isInstalled(folder) ? '**' : published, { cwd: folder, ignore: ['**/node_modules'] }))
      files.set(`${to}/${path}`, readFileSync(join(folder, path)));
    const pin = (ranges = {}) =>
      Object.fromEntries(
        Object.entries(ranges).map(([name, range]) => {
          const found = findPackage(name, folder);
          return [name, found ? specifierOf({ name, folder: found }, [manifest, ...projects], '..') : range];
        }),
      );
    // npm takes a folder for a package under development, and would build it again.
    const { prepare, prepack, prepublish, ...scripts } = manifest.scripts ?? {};
    const { dependencies, optionalDependencies, peerDependencies } = manifest;
    // npm would look for a peer by its name alone.
    const peers = Object.entries(peerDependencies ?? {}).filter(([name]) => findPackage(name, folder));
    const changes = {
      scripts,
      dependencies: pin({ ...Object.fromEntries(peers), ...dependencies }),
      optionalDependencies: pin(optionalDependencies),
      peerDependencies: undefined,
      devDependencies: undefined,
    };
    files.set(`${to}/package.json`, asJson({ ...manifest, ...changes }));
  }

  // Where the project has its own version of one of toolc's addons, that one serves both.
  const wanted = new Map([...addons, ...packages].map((it) => [it.name, it]));
  const dependencies = [...wanted.values()].map((it) => [it.name, specifierOf(it, projects, `${BUNDLE}/packages`)]);
  const allowScripts = Object.assign(
    Object.fromEntries(addons.map(({ name }) => [name, true])),
    ...projects.map((it) => it.allowScripts),
  );
  const manifest = { description: SIGNATURE, private: true, type: 'module', scripts: { start: 'node server.js' } };
  return files.set(
    'package.json',
    asJson({ ...manifest, dependencies: Object.fromEntries(dependencies.sort()), allowScripts }),
  );
}

/** Whether a dependency is given as a path, a URL or a git repository. */
const isPlace = (specifier = ''): boolean => /^(?!npm:|catalog:).*([:/]|\.tgz$)/.test(specifier);

/** The project's, and in a monorepo the root's. */
function manifestsAbove(dir: string): Manifest[] {
  const above = dirname(dir) === dir ? [] : manifestsAbove(dirname(dir));
  return [...above, manifestOf(dir)];
}
