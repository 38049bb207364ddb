// What toolc's modules import, and what they name in the ways of base/package-files.ts.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { packageFile } from '../../base/package-files.js';

export const DIST = packageFile('.');

/** The text of toolc's modules, by path in `dist/`. */
export type Modules = ReadonlyMap<string, string>;

export const STATIC_IMPORT = /\b(?:from|import) '(\.[^']+\.js)'/g;
export const DYNAMIC_IMPORT = /\bimport\(['`](\.[^'`]+\.js)['`]/g;
export const LIBRARY_IMPORT = /\b(?:from |import\()'([@\w][^':]*)'/g;
export const WORKER = /'(\w[\w./-]*worker\.js)'/g;
export const callOf = (name: string): RegExp => new RegExp(`\\b${name}\\('([^']+)'\\)`, 'g');

/** The modules that `entries` lead to by any of `links`. Those in `known` are not read from the disk. */
export function reach(entries: string[], links: RegExp[], known: Modules): Modules {
  const paths = new Set(entries);
  const modules = new Map<string, string>();
  for (const path of paths) {
    const text = known.get(path) ?? readFileSync(join(DIST, path), 'utf8');
    modules.set(path, text);
    for (const link of links) for (const next of namedBy([[path, text]], link)) paths.add(next);
  }
  return modules;
}

/** What `pattern` captures in these modules. A relative import comes back as a path in `dist/`. */
export function namedBy(modules: Iterable<[string, string]>, pattern: RegExp): string[] {
  const named = [...modules].flatMap(([path, text]) =>
    [...text.matchAll(pattern)].flatMap(([, name = '']) => {
      if (!name.startsWith('.')) return name;
      // To esbuild, a variable in a path stands for every file that fits.
      const found = posix.join(path, '..', name.replace(/\$\{.*?\}/g, '*'));
      return found.includes('*') ? globSync(found, { cwd: DIST }) : found;
    }),
  );
  return [...new Set(named)];
}
