import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deflateSync } from 'node:zlib';
import { build, type Plugin } from 'esbuild';
import { type Catalog, hasHandler, SETUP_FILE } from '../catalog/model.js';
import { render } from './emit/templates.js';

const TOOLC = dirname(dirname(fileURLToPath(import.meta.url))) + sep;
/** Every request needs these, and as some 300 files they would be most of a server's start-up. */
const INLINED = /^(ajv|ajv-formats|kysely|lru-cache|p-limit|fastest-levenshtein|@opentelemetry\/api)(\/|$)/;

/** A server that plain `node` runs, by path: the catalog, the handlers and toolc's runtime in `outfile`, and its source map. */
export async function bundleServer(root: string, catalog: Catalog, outfile: string): Promise<Map<string, string>> {
  const contents = render('build-entry.js', {
    // As a literal, the catalog would cost a running server ten times its size: V8 keeps it in several forms.
    catalog: deflateSync(JSON.stringify(catalog)).toString('base64'),
    handlers: catalog.tools.filter(hasHandler).map(({ name, handler }) => ({ name, path: `./${handler}` })),
    setup: existsSync(join(root, SETUP_FILE)) && `./${SETUP_FILE}`,
  });
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root, sourcefile: 'server.js' },
    absWorkingDir: root,
    bundle: true,
    write: false,
    outfile,
    // Node holds the text for as long as it runs, and at twice the size if one comment has a character beyond Latin-1.
    minifyWhitespace: true,
    lineLimit: 160,
    sourcemap: 'linked',
    sourcesContent: false,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    logLevel: 'silent',
    banner: { js: render('build-banner.js', {}) },
    plugins: [packages],
  });
  return new Map(outputFiles.map(({ path, text }) => [path, text]));
}

/** The project's packages stay imports. toolc's are found through toolc, as the project may not see them itself. */
const packages: Plugin = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^toolc(\/|$)/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
    bundler.onResolve({ filter: /^[^./#]/ }, async ({ path, importer, pluginData, kind, resolveDir }) => {
      if (pluginData) return undefined;
      // Node's own modules too: as imports they would all be loaded at the start, whether or not their user ever is.
      if (importer.startsWith(TOOLC)) return INLINED.test(path) ? undefined : { path, namespace: 'through-toolc' };
      if (path.startsWith('node:')) return undefined;
      if (importer.includes(`${sep}node_modules${sep}`)) return undefined;
      const found = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
      // Left to esbuild, an import that leads nowhere is an error with its line, unless the code catches it.
      if (found.errors.length > 0) return undefined;
      return found.external || isInstalled(path, found.path, resolveDir) ? { path, external: true } : found;
    });
    bundler.onLoad({ filter: /./, namespace: 'through-toolc' }, ({ path }) => ({
      contents: `module.exports = requireThroughToolc(${JSON.stringify(path)});`,
    }));
  },
};

/**
 * Whether plain `node` can import `specifier`, which leads to `file`. A name that tsconfig's `paths` gives to the
 * project's own files only looks like a package, and a linked package may be TypeScript: both are bundled.
 */
function isInstalled(specifier: string, file: string, from: string): boolean {
  if (file.includes(`${sep}node_modules${sep}`)) return true;
  if (/\.[cm]?tsx?$/.test(file)) return false;
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  const folders = createRequire(from + sep).resolve.paths(name) ?? [];
  return folders.some((folder) => existsSync(join(folder, name)));
}
