import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

/** How a project in `root` can depend on this very toolc: as whatever installed it does, or else by its folder. */
export function toolcDependency(root: string): string {
  const installer = resolve(PACKAGE, '../..');
  const manifest = resolve(installer, 'package.json');
  const { dependencies, devDependencies } = existsSync(manifest)
    ? JSON.parse(readFileSync(manifest, 'utf8'))
    : ({} as never);
  const wanted: string = dependencies?.toolc ?? devDependencies?.toolc ?? `file:${PACKAGE}`;
  if (!wanted.startsWith('file:')) return wanted;
  return `file:${relative(root, resolve(installer, wanted.slice('file:'.length))).replaceAll('\\', '/')}`;
}
