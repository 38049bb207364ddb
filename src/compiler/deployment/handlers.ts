// The project's part of a build. It is one file, since splitting can change the order in which modules run.

import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'esbuild';
import { findPackage } from '../../base/package-files.js';
import { pathFrom } from '../../base/paths.js';
import { type Catalog, hasHandler, SETUP_FILE } from '../../catalog/model.js';
import { render } from '../emit/templates.js';
import { type Bundle, bundle, DEFINE_REQUIRE, inBundle, SIGNATURE } from './bundle.js';
import { DIST } from './module-graph.js';
import { type Imported, isInstalled, nameOf, type Outside, sortOut } from './packages.js';

export const HANDLERS_FILE = 'handlers.js';

interface Handlers {
  bundle: Bundle;
  outside: Outside[];
  /** The modules of toolc that the project imports, by path in `dist/`. */
  entries: string[];
}

export async function bundleHandlers(root: string, catalog: Catalog, dir: string): Promise<Handlers> {
  const contents = render('build-handlers.js', {
    handlers: catalog.tools.filter(hasHandler).map(({ name, handler }) => ({ name, path: `./${handler}` })),
    setup: existsSync(join(root, SETUP_FILE)) && `./${SETUP_FILE}`,
  });
  const entries = new Set<string>();
  const attempt = (isOutside: (imported: Imported) => boolean) =>
    bundle(dir, {
      stdin: { contents, resolveDir: root, sourcefile: HANDLERS_FILE },
      absWorkingDir: root,
      outfile: join(dir, HANDLERS_FILE),
      banner: { js: `// ${SIGNATURE}\n${DEFINE_REQUIRE}` },
      // Bundling renames, and libraries tell their classes and errors apart by name.
      keepNames: true,
      plugins: [sharingToolc(entries), leavingOutside(isOutside)],
    });

  // With every package left outside, this shows which ones the project imports. Most often it is also the result.
  const imports: Imported[] = [];
  const first = await attempt((imported) => imports.push(imported) > 0);
  const outside = await sortOut(root, catalog, imports);
  const isOutside = ({ name, folder }: Imported) => outside.some((it) => it.name === name && it.folder === folder);
  return { bundle: imports.every(isOutside) ? first : await attempt(isOutside), outside, entries: [...entries] };
}

/** A handler gets the server's own copy of toolc, or its errors would be of other classes. */
function sharingToolc(entries: Set<string>): Plugin {
  return {
    name: 'toolc',
    setup(bundler) {
      bundler.onResolve({ filter: /^toolc(\/|$)/ }, ({ path }) => {
        const file = fileURLToPath(import.meta.resolve(path));
        if (!file.endsWith('.js')) return { path: file };
        const entry = pathFrom(DIST, file);
        entries.add(entry);
        return { path: `./${inBundle(entry)}`, external: true };
      });
    },
  };
}

function leavingOutside(isOutside: (imported: Imported) => boolean): Plugin {
  return {
    name: 'packages',
    setup(bundler) {
      bundler.onResolve({ filter: /^[^./#]/ }, async ({ path, pluginData, kind, resolveDir }) => {
        if (pluginData || isBuiltin(path)) return undefined;
        const name = nameOf(path);
        const folder = findPackage(name, resolveDir);
        // Left to esbuild, an import that leads nowhere is an error with its line, unless the code catches it.
        if (!folder) return undefined;
        const { path: file } = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
        // A name that tsconfig's `paths` gives to the project's files only looks like a package, and Node cannot run a
        // linked package that is TypeScript: both are the project's own code.
        const isPackage = file.startsWith(folder + sep) && (isInstalled(file) || !/\.[cm]?tsx?$/.test(file));
        return isPackage && isOutside({ name, folder, file }) ? { path, external: true } : undefined;
      });
    },
  };
}
