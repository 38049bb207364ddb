// Tells whether Node, toolc's code, its templates or any library under it has changed, at one `stat` a file.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';

/** Defined only in the bundle of the short commands. */
declare const TOOLC_IS_CLI_BUNDLE: true | undefined;
const IS_BUNDLE = typeof TOOLC_IS_CLI_BUNDLE !== 'undefined';

const CODE = fileURLToPath(new URL('..', import.meta.url));
const PACKAGE = dirname(CODE);
const MANIFEST = join(PACKAGE, 'package.json');

/** What was at each path, where null is nothing. */
export type Stamps = Record<string, string | null>;

/** Package managers give files a fixed time of modification, but none can set the time of change. */
function stampOf(path: string): string | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : null;
}

/** Whether `stamps` were taken of the Node and the toolc that are running, and still hold. */
export function isStillInstalled(stamps: Stamps): boolean {
  return (
    MANIFEST in stamps &&
    process.execPath in stamps &&
    Object.entries(stamps).every(([path, stamp]) => stampOf(path) === stamp)
  );
}

export function stampInstallation(): Stamps {
  // The entry point names the bundle by a hash of its text, and the bundle holds most libraries.
  const code = IS_BUNDLE
    ? [join(CODE, 'cli/main.js')]
    : globSync('**', { cwd: CODE, absolute: true, ignore: ['**/*.map', '**/*.d.ts'] });
  const templates = globSync('templates/**', { cwd: PACKAGE, absolute: true, dot: true });
  return stampsOf([process.execPath, MANIFEST, ...code, ...templates, ...libraries(() => !IS_BUNDLE)]);
}

/** `stamps`, and those of the libraries that the bundle has loaded from outside itself. */
export function withLoadedLibraries(stamps: Stamps): Stamps {
  if (!IS_BUNDLE) return stamps;
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  const isLoaded = (name: string) => loaded.some((path) => path.includes(join(sep, 'node_modules', name, sep)));
  return { ...stampsOf(libraries(isLoaded)), ...stamps };
}

const stampsOf = (paths: string[]): Stamps => Object.fromEntries(paths.map((path) => [path, stampOf(path)]));

/** The files that change with the chosen ones among toolc's own dependencies, or with any of theirs. */
const libraries = (isChosen: (name: string) => boolean): string[] =>
  process.versions.pnp ? yarnMaps() : [...manifests(isChosen)];

/** Under Yarn's Plug'n'Play there is no `node_modules`, and these name every package with its version. */
function yarnMaps(): string[] {
  const loader = createRequire(import.meta.url).resolve('pnpapi');
  return [loader, join(dirname(loader), '.pnp.data.json')];
}

/**
 * The package.json of each library, at any depth, by the path that Node finds it at, which under pnpm is a link. The
 * places where Node looks first are given too, since a copy put there would take over.
 */
function manifests(isChosen: (name: string) => boolean): Set<string> {
  const paths = new Set<string>();
  const packages = new Set([MANIFEST]);
  for (const manifest of packages) {
    const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync(manifest, 'utf8'));
    const folders = createRequire(manifest).resolve.paths('a-package') ?? [];
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
      if (manifest === MANIFEST && !isChosen(name)) continue;
      for (const path of folders.map((folder) => join(folder, name, 'package.json'))) {
        paths.add(path);
        if (!existsSync(path)) continue;
        packages.add(realpathSync.native(path));
        break;
      }
    }
  }
  return paths;
}
