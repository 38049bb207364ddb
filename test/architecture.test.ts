import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { DIAGNOSTICS } from '../src/catalog/diagnostics.js';
import { FAILURES } from '../src/catalog/failures.js';
import { CHECKOUT } from './support/project.js';

const LAYERS = [
  ['cli', 'index.ts'],
  ['contract'],
  ['server'],
  ['compiler', 'runtime'],
  ['importers'],
  ['executors'],
  ['dialects', 'store'],
  ['catalog'],
  ['client'],
];
const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8');

test('imports run only downwards', () => {
  const folderOf = (path) => path.split('/')[1];
  const depthOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));
  const imports = globSync('src/**/*.ts', { cwd: CHECKOUT }).flatMap((file) =>
    [...read(file).matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) => [file, posix.join(file, '..', path)]),
  );
  expect(imports.length).toBeGreaterThan(100);
  const crossing = imports.filter(([from, to]) => folderOf(from) !== folderOf(to));
  expect(crossing.filter(([from, to]) => depthOf(from) < 0 || depthOf(from) >= depthOf(to))).toEqual([]);
});

test('the manual names every diagnostic and error code', () => {
  const manual = globSync('docs/*.md', { cwd: CHECKOUT }).map(read).join();
  const codes = [...Object.keys(DIAGNOSTICS), ...Object.keys(FAILURES)];
  expect(codes.filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});
