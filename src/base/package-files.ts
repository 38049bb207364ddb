// The one way to reach a file that no `import` names: a worker, an asset, a library that must load synchronously.
// `toolc build` finds each by the string literal that names it, and puts it beside the bundled code.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Defined only in a build. */
declare const TOOLC_BUILD: true | undefined;

const bundle = typeof TOOLC_BUILD === 'undefined' ? undefined : dirname(fileURLToPath(import.meta.url));

/** The folder that `toolc build` wrote, if this code runs from one. */
export const BUILD_FOLDER = bundle && dirname(bundle);

/** What a build calls the file, or the folder. */
export const bundledName = (path: string): string => path.replaceAll('/', '-');

/** Asked for by name, since an application's own bundler may have moved this module. */
const manifest = (): string => createRequire(import.meta.url).resolve('toolc/package.json');

/** One of toolc's own files or folders, by its path in `dist/`. */
export function packageFile(path: string): string {
  return bundle ? join(bundle, bundledName(path)) : join(dirname(manifest()), 'dist', path);
}

/** Where a file that one of toolc's dependencies exports is installed. */
export const resolveLibrary = (specifier: string): string => createRequire(manifest()).resolve(specifier);

/** The bytes of such a file. These are large and seldom read, so a build has them compressed. */
export function readLibraryFile(specifier: string): Buffer {
  if (!bundle) return readFileSync(resolveLibrary(specifier));
  const packed = readFileSync(join(bundle, `${bundledName(specifier)}.br`));
  return process.getBuiltinModule('node:zlib').brotliDecompressSync(packed);
}

/** One of toolc's dependencies, for code that seldom needs it and cannot await it. */
export function requireLibrary<Library>(name: string): Library {
  return bundle ? createRequire(import.meta.url)(`./${bundledName(name)}.cjs`) : createRequire(manifest())(name);
}

/** One of toolc's dependencies that has native code. A build lists it in its package.json, and does not bundle it. */
export function requireAddon<Library>(name: string): Library {
  if (!BUILD_FOLDER) return requireLibrary(name);
  // With no install of its own, a build may lie beside its project's, where only toolc itself need see toolc's packages.
  const hasOwn = existsSync(join(BUILD_FOLDER, 'node_modules', name));
  const from = (!hasOwn && findPackage('toolc', BUILD_FOLDER)) || BUILD_FOLDER;
  return createRequire(join(from, 'package.json'))(name);
}

/** The real folder of the package that code in `from` gets by this name. */
export function findPackage(name: string, from: string): string | undefined {
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(folder, 'package.json'))) return realpathSync(folder);
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}
