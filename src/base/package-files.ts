// The one way to reach a file that no `import` names: a worker, an asset, a library that must load synchronously.
// `toolc build` finds each by the string literal that names it, and puts it beside the bundled code.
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

/** A file that one of toolc's dependencies exports. */
export function libraryFile(specifier: string): string {
  return bundle ? join(bundle, bundledName(specifier)) : createRequire(manifest()).resolve(specifier);
}

/** One of toolc's dependencies, for code that seldom needs it and cannot await it. */
export function requireLibrary<Library>(name: string): Library {
  return bundle ? createRequire(import.meta.url)(`./${bundledName(name)}.cjs`) : createRequire(manifest())(name);
}
