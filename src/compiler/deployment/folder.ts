// Writes a build into a folder that may also hold a database, installed packages or anything else.
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import type { Files } from '../emit/index.js';
import { writeAll } from '../write.js';
import { BUNDLE, SIGNATURE } from './bundle.js';

/** The paths that the last build wrote. Nothing else is ever deleted. */
const RECORD = `${BUNDLE}/written.txt`;
/** The whole of the package.json that a build had when it listed no packages. */
const BARE_MANIFEST = '{ "type": "module" }';

/** The files whose names someone else may have used. */
const SIGNED = /^[^/]+\.(js|txt)$/;

/** Says whether the folder has a package.json that is not the build's, which is left as it is. */
export function writeBuild(dir: string, built: Files): { hasOwnManifest: boolean } {
  const read = (path: string) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : undefined);
  const shown = (path: string) => relative('.', join(dir, path));
  const manifest = read('package.json') ?? BARE_MANIFEST;
  const hasOwnManifest = manifest.trim() !== BARE_MANIFEST && !manifest.includes(SIGNATURE);
  if (/"type"\s*:\s*"commonjs"/.test(manifest)) {
    const why = `${shown('package.json')} would have node run the server as CommonJS, and it is a module`;
    throw new SetupError(`${why}. Give --out a folder of its own.`);
  }

  const files = new Map(built);
  if (hasOwnManifest) files.delete('package.json');
  const earlier = (read(RECORD) ?? '').split(/\r?\n/).filter((path) => posix.normalize(path).startsWith(`${BUNDLE}/`));
  const foreign = [...files.keys()].find((path) => SIGNED.test(path) && read(path)?.includes(SIGNATURE) === false);
  if (foreign)
    throw new SetupError(`${shown(foreign)} is not of a build, and would be replaced. Give --out a folder of its own.`);

  // A build that was one file kept no record.
  if (earlier.length === 0 && read('server.js')) earlier.push('server.js.map');
  writeAll(dir, files.set(RECORD, [...files.keys()].join('\n')));
  for (const path of earlier.filter((path) => !files.has(path))) remove(dir, path);
  return { hasOwnManifest };
}

/** With the folders that it leaves empty. */
function remove(dir: string, path: string): void {
  rmSync(join(dir, path), { force: true });
  for (let it = dirname(join(dir, path)); existsSync(it) && readdirSync(it).length === 0; it = dirname(it))
    rmdirSync(it);
}
