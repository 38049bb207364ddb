// Bundles the short commands with their libraries, and points dist/cli/main.js at the bundle. Node takes longer to find,
// read and compile some 600 modules than most commands take to do their work.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, posix, relative, sep } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { licencesOf, packagesOf } from '../src/compiler/deployment/licences.js';

const FOLDER = 'dist/cli/bundle';

/** Few runs need these, and they are large or have files of their own. They are loaded from where they are installed. */
const INSTALLED = [
  '@grpc/grpc-js',
  '@modelcontextprotocol/client',
  '@opentelemetry/api',
  'esbuild',
  'gpt-tokenizer',
  'graphql',
  'node-sqlite3-wasm',
  'pg',
  'piscina',
  'protobufjs',
  'undici',
];

const adapting: Plugin = {
  name: 'adapting',
  setup(bundler) {
    // These commands run a project's code.
    bundler.onResolve({ filter: /^\.\/commands\/(serve|dev|test|build)\.js$/ }, ({ path }) => ({
      path: posix.join('..', path),
      external: true,
    }));
    // json-schema-to-typescript loads it, and is told not to use it.
    bundler.onLoad({ filter: /node_modules[\\/]prettier[\\/]/ }, () => ({ contents: '' }));
    // yargs measures its help on every run, which is all ASCII, and this library takes 20 ms to prepare for emoji.
    bundler.onLoad({ filter: /node_modules[\\/]string-width[\\/]/ }, () => ({
      contents: 'export default (text) => text.length;',
    }));
    // Each of toolc's modules goes on finding files from its own place in dist/.
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (relative('dist', path).startsWith('..')) return undefined;
      const url = `new URL(${JSON.stringify(relative(FOLDER, path).replaceAll(sep, '/'))}, bundleUrl).href`;
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
    });
  },
};

rmSync(FOLDER, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['dist/cli/start.js'],
  outdir: FOLDER,
  entryNames: '[hash]',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  external: INSTALLED,
  // A script that comes from V8's cache has no module loader for `import()`.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl', TOOLC_IS_CLI_BUNDLE: 'true' },
  banner: {
    js: `(function (require, path) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(path).href;`,
  },
  footer: { js: '})' },
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  plugins: [adapting],
  metafile: true,
  logLevel: 'warning',
});
const [bundle = ''] = Object.keys(metafile.outputs);
// esbuild leaves such characters in regular expressions, and one of them makes Node hold the whole text in UTF-16.
const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(bundle, readFileSync(bundle, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
writeFileSync(`${FOLDER}/LICENSES.txt`, licencesOf(packagesOf(Object.keys(metafile.outputs[bundle]?.inputs ?? {}))));

await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli/main.js',
  bundle: true,
  platform: 'node',
  format: 'esm',
  external: ['./start.js'],
  define: { TOOLC_CLI_BUNDLE: JSON.stringify(`./bundle/${basename(bundle)}`) },
  logLevel: 'warning',
});
