// toolc's own part of a build, split so that a process parses only what it uses.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Plugin } from 'esbuild';
import { globSync } from 'tinyglobby';
import { bundledName, packageFile, resolveLibrary } from '../../base/package-files.js';
import type { Files } from '../emit/index.js';
import { BUNDLE, type Bundle, bundle, DEFINE_REQUIRE, inBundle } from './bundle.js';

export const DIST = packageFile('.');

/** Text that takes the place of toolc's modules, by path in `dist/`. */
export type Replacements = ReadonlyMap<string, string>;

/** `entries` are paths in `dist/`. Each is at `inBundle` of its path, and so is each worker that they can start. */
export async function bundleRuntime(
  dir: string,
  entries: string[],
  replacements: Replacements,
): Promise<{ bundles: Bundle[]; addons: string[] }> {
  const { workers, namedBy } = survey(entries, replacements);
  const options = { absWorkingDir: dirname(DIST), outdir: join(dir, BUNDLE), minify: true };
  const [code, libraries, packed] = await Promise.all([
    bundle(dir, {
      ...options,
      entryPoints: [
        ...[...entries, ...workers].map((path) => ({ in: join(DIST, path), out: bundledName(path).slice(0, -3) })),
        // Piscina starts each thread with the worker.js that is beside its own code.
        { in: join(dirname(resolveLibrary('piscina')), 'worker.js'), out: 'worker' },
      ],
      splitting: true,
      banner: { js: DEFINE_REQUIRE },
      define: { TOOLC_BUILD: 'true', __dirname: 'import.meta.dirname' },
      // Piscina loads it only to lower a thread's priority.
      external: ['@napi-rs/nice'],
      plugins: [replacing(replacements), packedSqlite],
    }),
    bundle(dir, {
      ...options,
      entryPoints: namedBy('requireLibrary').map((name) => ({ in: resolveLibrary(name), out: bundledName(name) })),
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
    }),
    Promise.all([...namedBy('readLibraryFile'), SQLITE_WASM].map(pack)),
  ]);
  for (const path of namedBy('packageFile')) copy(packageFile(path), inBundle(path), code.files);
  for (const [path, bytes] of packed) code.files.set(path, bytes);
  return { bundles: [code, libraries], addons: namedBy('requireAddon') };
}

const IMPORT = /\b(?:from |import ?\(?)['`](\.[^'`]+\.js)['`]/g;
const WORKER = /'(\w[\w./-]*worker\.js)'/g;

/** Reads the modules that `entries` lead to, for what they name in the ways of base/package-files.ts. */
function survey(entries: string[], replacements: Replacements) {
  const [modules, workers] = [new Set(entries), new Set<string>()];
  let all = '';
  for (const path of modules) {
    const text = replacements.get(path) ?? readFileSync(join(DIST, path), 'utf8');
    all += text;
    for (const specifier of captured(text, IMPORT)) {
      // To esbuild, a variable in a path stands for every file that fits.
      const pattern = posix.join(path, '..', specifier.replace(/\$\{.*?\}/g, '*'));
      for (const found of pattern.includes('*') ? globSync(pattern, { cwd: DIST }) : [pattern]) modules.add(found);
    }
    for (const worker of captured(text, WORKER)) for (const set of [modules, workers]) set.add(worker);
  }
  return { workers, namedBy: (call: string) => captured(all, new RegExp(`\\b${call}\\('([^']+)'\\)`, 'g')) };
}

const captured = (text: string, pattern: RegExp): string[] => [
  ...new Set(Array.from(text.matchAll(pattern), ([, found]) => found as string)),
];

function replacing(replacements: Replacements): Plugin {
  return {
    name: 'replacements',
    setup(bundler) {
      for (const [path, contents] of replacements) {
        const filter = new RegExp(`^${join(DIST, path).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);
        bundler.onLoad({ filter }, () => ({ contents }));
      }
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

async function pack(specifier: string): Promise<[string, Buffer]> {
  return [`${inBundle(specifier)}.gz`, await promisify(gzip)(readFileSync(resolveLibrary(specifier)))];
}

function copy(from: string, to: string, files: Files): void {
  if (statSync(from).isFile()) files.set(to, readFileSync(from));
  else for (const name of readdirSync(from)) copy(join(from, name), `${to}/${name}`, files);
}
