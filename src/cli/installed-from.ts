import { resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { valueAt } from '../base/json.js';
import { pathFrom } from '../base/paths.js';
import { manifestOf } from '../compiler/package-json.js';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

/** How a project in `root` can depend on this very toolc: as whatever installed it does, or else by its folder. */
export function toolcDependency(root: string): string {
  // pnpm keeps a package several levels inside node_modules.
  const [installer = PACKAGE] = PACKAGE.split(`${sep}node_modules${sep}`);
  const manifest = manifestOf(installer);
  const wanted = String(
    valueAt(manifest, ['dependencies', 'toolc']) ??
      valueAt(manifest, ['devDependencies', 'toolc']) ??
      `file:${PACKAGE}`,
  );
  if (!wanted.startsWith('file:')) return wanted;
  return `file:${pathFrom(root, resolve(installer, wanted.slice('file:'.length)))}`;
}
