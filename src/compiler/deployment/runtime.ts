// toolc's own part of a build, split so that a process parses only what it uses.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import type { Plugin } from 'esbuild';
import type { JsonObject } from '../../base/json.js';
import { bundledName, packageFile, resolveLibrary } from '../../base/package-files.js';
import type { Files } from '../emit/index.js';
import { BUNDLE, type Bundle, bundle, DEFINE_REQUIRE, inBundle } from './bundle.js';
import {
  callOf,
  DIST,
  DYNAMIC_IMPORT,
  LIBRARY_IMPORT,
  type Modules,
  namedBy,
  reach,
  STATIC_IMPORT,
  WORKER,
} from './module-graph.js';
import { nameOf } from './packages.js';

/** These go by the names of their classes. Keeping every name would cost each call a tenth of its time, so they are bundled apart. */
const NEED_NAMES = ['oidc-provider', 'jose'];

/**
 * `server` and `entries` are paths in `dist/`. Each is at `inBundle` of its path, and so is each worker that they can
 * start. `addons` are the packages that they need installed.
 */
export async function bundleRuntime(
  dir: string,
  server: string,
  entries: string[],
  replacements: Modules,
): Promise<{ bundles: Bundle[]; addons: string[] }> {
  const modules = reach([server, ...entries], [STATIC_IMPORT, DYNAMIC_IMPORT, WORKER], replacements);
  const apart = namedBy(modules, LIBRARY_IMPORT).filter((specifier) => NEED_NAMES.includes(nameOf(specifier)));
  const library = (specifier: string) => ({ in: specifier, out: bundledName(specifier) });
  const options = { absWorkingDir: dirname(DIST), outdir: join(dir, BUNDLE), minify: true };
  const split = { ...options, splitting: true, banner: { js: DEFINE_REQUIRE } };

  const [packed, ...bundles] = await Promise.all([
    Promise.all([...namedBy(modules, callOf('readLibraryFile')), SQLITE_WASM].map(pack)),
    bundle(dir, {
      ...split,
      entryPoints: [
        ...[server, ...entries, ...namedBy(modules, WORKER)].map((path) => ({
          in: join(DIST, path),
          out: bundledName(path).replace(/\.js$/, ''),
        })),
        // Piscina starts each thread with the worker.js that is beside its own code.
        { in: join(dirname(resolveLibrary('piscina')), 'worker.js'), out: 'worker' },
      ],
      define: { TOOLC_BUILD: 'true', __dirname: 'import.meta.dirname' },
      // Piscina loads it only to lower a thread's priority.
      external: ['@napi-rs/nice'],
      plugins: [
        replacing(new Map([...replacements, ...startingWhole(server, modules)])),
        keepingApart(apart),
        packedSqlite,
      ],
    }),
    bundle(dir, { ...split, entryPoints: apart.map(library), keepNames: true, plugins: [leanMimeDb] }),
    bundle(dir, {
      ...options,
      entryPoints: namedBy(modules, callOf('requireLibrary')).map(library),
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
    }),
  ]);
  const files: Files = new Map(packed);
  for (const path of namedBy(modules, callOf('packageFile'))) copy(packageFile(path), inBundle(path), files);
  return {
    bundles: [...bundles, { files, sources: [], notices: [] }],
    addons: namedBy(modules, callOf('requireAddon')),
  };
}

/**
 * esbuild makes a chunk for each set of importers, which would cut what a server starts with into some 70 files and slow
 * its start by a sixth. That stays in a few if each module that is loaded on demand imports all of it.
 */
function startingWhole(server: string, modules: Modules): Modules {
  const atStart = reach([server], [STATIC_IMPORT], modules);
  const onDemand = namedBy(modules, DYNAMIC_IMPORT).filter((path) => !atStart.has(path));
  return new Map(onDemand.map((path) => [path, `${modules.get(path)}\nimport ${JSON.stringify(join(DIST, server))};`]));
}

const exactly = (text: string): RegExp => new RegExp(`^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);

function replacing(replacements: Modules): Plugin {
  return {
    name: 'replacements',
    setup(bundler) {
      for (const [path, contents] of replacements)
        bundler.onLoad({ filter: exactly(join(DIST, path)) }, () => ({ contents }));
    },
  };
}

function keepingApart(specifiers: string[]): Plugin {
  return {
    name: 'apart',
    setup(bundler) {
      for (const it of specifiers)
        bundler.onResolve({ filter: exactly(it) }, () => ({ path: `./${bundledName(it)}.js`, external: true }));
    },
  };
}

const SQLITE_WASM = 'node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm';

/** This library cannot be handed its WebAssembly, which is the one file that it reads whole. */
const packedSqlite: Plugin = {
  name: 'packed-sqlite',
  setup(bundler) {
    const library = resolveLibrary('node-sqlite3-wasm');
    bundler.onResolve({ filter: /^node:fs$/ }, ({ path, importer }) =>
      importer === library ? { path, namespace: 'packed-sqlite' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'packed-sqlite' }, () => ({
      resolveDir: DIST,
      contents: `import { readLibraryFile } from './base/package-files.js';
        module.exports = { ...require('node:fs'), readFileSync: () => readLibraryFile('${SQLITE_WASM}') };`,
    }));
  },
};

/** Koa brings two copies of this table, and reads it only through mime-types, to which half of it means nothing. */
const leanMimeDb: Plugin = {
  name: 'lean-mime-db',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]mime-db[\\/]db\.json$/ }, ({ path }) => {
      const types = Object.entries<JsonObject>(JSON.parse(readFileSync(path, 'utf8')));
      const read = types.flatMap(([type, { source, charset, extensions }]) =>
        charset || extensions ? [[type, { source, charset, extensions }]] : [],
      );
      return { contents: JSON.stringify(Object.fromEntries(read)), loader: 'json' };
    });
  },
};

/** Higher qualities would add a second to each build. */
const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } };

async function pack(specifier: string): Promise<[string, Buffer]> {
  const bytes = readFileSync(resolveLibrary(specifier));
  return [`${inBundle(specifier)}.br`, await promisify(brotliCompress)(bytes, PACKING)];
}

function copy(from: string, to: string, files: Files): void {
  if (statSync(from).isFile()) files.set(to, readFileSync(from));
  else for (const name of readdirSync(from)) copy(join(from, name), `${to}/${name}`, files);
}
