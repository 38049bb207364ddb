import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { ts } from 'ts-morph';
import { expect, test } from 'vitest';
import { FAILURES } from '../src/base/failures.js';
import { DIAGNOSTICS } from '../src/catalog/diagnostics.js';
import { CHECKOUT } from './support/project.js';

const LAYERS = [
  ['cli', 'index.ts'],
  ['contract'],
  ['platform'],
  ['server'],
  ['compiler', 'runtime'],
  ['exports', 'search'],
  ['methods'],
  ['importers'],
  ['outbound'],
  ['workers', 'sandbox'],
  ['dialects', 'store', 'limits'],
  ['catalog'],
  ['schema'],
  ['base'],
  ['client'],
];
const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8');

const folderOf = (path) => path.split('/')[1];
const depthOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));
const packageOf = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

const FILES = globSync('src/**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}', { cwd: CHECKOUT });

/** Each import of any kind, of types too, and each worker that is started. A file is named from the checkout. */
const IMPORTS = FILES.flatMap((from) => {
  const text = read(from);
  const imported = ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => fileName);
  // A pool names its worker from the root of the compiled code.
  const workers = [...text.matchAll(/'([\w./-]+worker\.js)'/g)].map(([, path]) => path.replace(/^(?!\.)/, 'src/'));
  const libraries = [...text.matchAll(/(?:requireAddon|requireLibrary|readLibraryFile)(?:<.*>)?\('([^$']+)'/g)];
  return [...imported, ...workers, ...libraries.map(([, name]) => name)].map((to) => ({
    from,
    to: to.startsWith('.') ? posix.join(from, '..', to) : to,
  }));
});
const isOwn = ({ to }) => to.startsWith('src/');

test('imports run only downwards', () => {
  expect(FILES.filter((file) => depthOf(file) < 0)).toEqual([]);
  const crossing = IMPORTS.filter(isOwn).filter(({ from, to }) => folderOf(from) !== folderOf(to));
  expect(crossing.length).toBeGreaterThan(100);
  expect(crossing.filter(({ from, to }) => depthOf(from) >= depthOf(to))).toEqual([
    { from: 'src/server/tool-server.ts', to: 'src/platform/index.js' },
  ]);
});

test('no file leads back to itself, even through types or an import on demand', () => {
  const fileOf = (to) => FILES.find((file) => file.replace(/\.tsx?$/, '.js') === to);
  const imported = new Map(FILES.map((file) => [file, []]));
  for (const { from, to } of IMPORTS) if (fileOf(to)) imported.get(from).push(fileOf(to));
  expect([...imported.values()].flat().length).toBeGreaterThan(1000);

  const [cycles, visited] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) return cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of imported.get(file)) visit(next, [...trail, file]);
  }
  for (const file of FILES) visit(file, []);
  expect(cycles).toEqual([]);
});

test.each([
  ['method', /^src\/methods\/[^/]+\//, 'src/methods/index.ts'],
  ['extension', /^src\/platform\/[^/]+\//, 'src/platform/index.ts'],
  ['provider', /^src\/dialects\/providers\/(?!index|list|provider).*/, 'src/dialects/providers/list.ts'],
])('each %s is reached only through its list', (_, pattern, list) => {
  const partOf = (path) => pattern.exec(path)?.[0];
  const entering = IMPORTS.filter(({ from, to }) => partOf(to) && partOf(to) !== partOf(from));
  expect(entering.filter(({ from }) => from === list).length).toBeGreaterThan(2);
  const buildsOnPeople = ({ from, to }) => folderOf(from) === 'platform' && to.startsWith('src/platform/people/');
  expect(entering.filter((it) => it.from !== list && !buildsOnPeople(it))).toEqual([]);
});

test('only invoke runs a tool, and only the gate reads whether a caller can send', () => {
  const serving = FILES.filter((file) => /^src\/(runtime|server|platform)\/(?!console\/browser)/.test(file));
  const holding = (pattern) => serving.filter((file) => pattern.test(read(file))).sort();
  const importers = (to) => IMPORTS.filter((it) => it.to === to).map(({ from }) => from);
  expect(importers('src/runtime/run.js')).toEqual(['src/runtime/invoke.ts']);
  expect(holding(/\bserved\.run\(/)).toEqual(['src/runtime/run.ts']);
  expect(holding(/\bcaller\.canSend\b/)).toEqual(['src/runtime/gate.ts', 'src/server/grant-cache.ts']);
  expect(holding(/class [!=]== '(send|operator)'/)).toEqual(['src/runtime/gate.ts']);
});

test('one file imports Ajv', () => {
  const importing = IMPORTS.filter(({ to }) => /^ajv\b/.test(to)).map(({ from }) => from);
  expect(new Set(importing)).toEqual(new Set(['src/schema/ajv.ts']));
});

test('the client imports only its own files, so that it runs outside Node too', () => {
  const imports = IMPORTS.filter(({ from }) => folderOf(from) === 'client');
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ to }) => !to.startsWith('src/client/'))).toEqual([]);
});

test('the dependencies are the packages that the source imports', () => {
  // The console's pages are bundled when toolc is built.
  const outside = IMPORTS.filter((it) => !isOwn(it) && !isBuiltin(it.to) && !it.from.includes('/console/browser/'));
  const { dependencies, imports } = JSON.parse(read('package.json'));
  const listed = Object.keys({ ...dependencies, ...imports });
  expect(new Set(outside.map(({ to }) => packageOf(to)))).toEqual(new Set(listed));
});

test("nothing that a server's main thread can load, even on demand, leads to the compiler", async () => {
  const { metafile } = await build({
    absWorkingDir: CHECKOUT,
    entryPoints: ['src/server/index.ts', 'src/runtime/index.ts'],
    outdir: 'unwritten',
    write: false,
    bundle: true,
    metafile: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  const reached = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(reached).toContain('src/platform/tools-api/tools.ts');
  const forBuilding =
    /^src\/(compiler|importers)\/|^(esbuild|handlebars|js-yaml|json-schema-to-typescript|ts-morph|tsx|yaml)(\/|$)/;
  expect(reached.filter((path) => forBuilding.test(path))).toEqual([]);
});

test('the manual names every diagnostic and error code', () => {
  const manual = globSync('docs/*.md', { cwd: CHECKOUT }).map(read).join();
  const codes = [...Object.keys(DIAGNOSTICS), ...Object.keys(FAILURES)];
  expect(codes.filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});
