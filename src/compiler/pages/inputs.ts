// The files that a page's scripts and styles import. esbuild finds them, so the project's own reader never sees them.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, extname, isAbsolute, resolve } from 'node:path';
import type { Metafile, Plugin } from 'esbuild';
import { pathFrom } from '../../base/paths.js';
import type { Sources } from '../load/sources.js';

const BOM = Buffer.from('\uFEFF');

const isOutside = (file: string) => file.startsWith('../') || isAbsolute(file);
const isInstalled = (file: string) => /(^|\/)node_modules\//.test(file);

/** Whether a path from the root is the project's, and no package's. */
export const isOwn = (file: string): boolean => !isOutside(file) && !isInstalled(file);

/** Tells `sources` of each file that is read or looked for in vain, even in a build that fails. */
export function trackInputs(root: string, sources: Sources): Plugin {
  const fileOf = (path: string) => pathFrom(root, path);
  return {
    name: 'track-inputs',
    setup(build) {
      build.onResolve({ filter: /^[^:]+$/ }, ({ path, resolveDir }) => {
        const written = resolve(resolveDir, path.replace(/[?#].*/, ''));
        const tried = extname(written) ? [written] : [`${written}.css`, `${written}.json`];
        for (const it of tried) if (isOwn(fileOf(it)) && !existsSync(it)) sources.rememberBytes(fileOf(it), undefined);
        return undefined;
      });
      build.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        const bytes = readFileSync(path);
        sources.rememberBytes(fileOf(path), bytes);
        // esbuild counts a BOM as indentation, which changes the comments that it keeps.
        const hasBom = BOM.equals(bytes.subarray(0, BOM.length));
        return hasBom ? { contents: bytes.subarray(BOM.length), loader: 'default' } : undefined;
      });
    },
  };
}

/** The files elsewhere on the machine that the project's own import by a path. A package may be anywhere, as in a workspace. */
export function importsFromOutside(inputs: Metafile['inputs'], root: string): string[] {
  return Object.entries(inputs)
    .filter(([importer]) => isOwn(importer))
    .flatMap(([importer, { imports }]) =>
      imports.filter(({ path, external, original = path }) => {
        if (external || !isOutside(path) || isInstalled(path)) return false;
        const isPath = /^[./]|(^|[\\/])\.\.[\\/]/.test(original);
        return isPath || existsSync(resolve(root, dirname(importer), original.replace(/[?#].*/, '')));
      }),
    )
    .map(({ path }) => path);
}
