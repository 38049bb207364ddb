import { dirname } from 'node:path';
import { findPackage } from '../../base/package-files.js';
import type { Catalog } from '../../catalog/model.js';
import type { Files } from '../emit/index.js';
import { render } from '../emit/templates.js';
import { inBundle, SIGNATURE } from './bundle.js';
import { bundleHandlers, HANDLERS_FILE } from './handlers.js';
import { licencesOf, packagesOf } from './licences.js';
import { emitManifest } from './manifest.js';
import { DIST, type Modules } from './module-graph.js';
import type { Outside } from './packages.js';
import { bundleRuntime } from './runtime.js';

/** The program that a build runs. Its modules are named by their paths in `dist/`. */
export interface Program {
  serve: string;
  admin: string;
  /** Text that takes the place of some modules. */
  replacements: Modules;
}

/** Every file of a deployment in `dir`, by its path there, and the project's packages that it has to install. */
export async function emitBuild(
  root: string,
  catalog: Catalog,
  dir: string,
  { serve, admin, replacements }: Program,
): Promise<{ files: Files; outside: Outside[] }> {
  const { bundle, outside, entries } = await bundleHandlers(root, catalog, dir);
  const runtime = await bundleRuntime(dir, serve, [admin, ...entries], replacements);
  const bundles = [bundle, ...runtime.bundles];
  const toolc = dirname(DIST);
  const addons = runtime.addons.map((name) => ({ name, folder: findPackage(name, toolc) as string }));
  const licences = licencesOf(
    [toolc, ...packagesOf(bundles.flatMap(({ sources }) => sources))],
    bundles.flatMap(({ notices }) => notices),
  );
  const server = render('build-entry.js', {
    signature: SIGNATURE,
    serve: `./${inBundle(serve)}`,
    admin: `./${inBundle(admin)}`,
    catalog: `./${inBundle('catalog.json')}`,
    handlers: `./${HANDLERS_FILE}`,
    packages: outside.map(({ name }) => name),
  });
  const files: Files = new Map([
    ...bundles.flatMap(({ files }) => [...files]),
    ...emitManifest(root, outside, addons),
    // As a literal, the catalog would cost a running server ten times its size: V8 keeps it in several forms.
    [inBundle('catalog.json'), JSON.stringify(catalog)],
    ['THIRD-PARTY-NOTICES.txt', `${SIGNATURE}\nThis folder holds code of these packages.\n\n${licences}\n`],
    ['server.js', server],
  ]);
  return { files, outside };
}
