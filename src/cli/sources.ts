import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { register as registerRequire } from 'tsx/cjs/api';
import { register as registerImport } from 'tsx/esm/api';
import { type Catalog, hasHandler, SETUP_FILE } from '../catalog/model.js';
import { optionsOf, type ServerOptions, type ToolSource } from '../server/options.js';

let isRegistered = false;

/** Has this process run TypeScript as the project's own `tsconfig.json` says. */
export function runTypeScript(root: string): void {
  if (isRegistered) return;
  isRegistered = true;
  const tsconfig = join(root, 'tsconfig.json');
  registerImport({ tsconfig: existsSync(tsconfig) && tsconfig });
  registerRequire();
}

/** A project's handlers and setup, run straight from their TypeScript. A tool whose handler is missing answers 501. */
export async function loadSources(
  root: string,
  catalog: Catalog,
): Promise<{ source: ToolSource; options: ServerOptions }> {
  runTypeScript(root);
  const exists = (file: string) => existsSync(join(root, file));
  const load = (file: string) => import(pathToFileURL(join(root, file)).href);
  const handlers = catalog.tools
    .filter(hasHandler)
    .filter(({ handler }) => exists(handler))
    .map(({ name, handler }) => [name, () => load(handler)]);
  return {
    source: { catalog, handlers: Object.fromEntries(handlers) },
    options: exists(SETUP_FILE) ? optionsOf(await load(SETUP_FILE)) : {},
  };
}

/** Handlers run in the project's root, so that their relative paths do not depend on where toolc was started. */
export function enterProject(root: string): void {
  if (process.env.TOOLC_STATE_DIR) process.env.TOOLC_STATE_DIR = resolve(process.env.TOOLC_STATE_DIR);
  process.chdir(root);
}
