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

function load(root: string, file: string): Promise<object> {
  runTypeScript(root);
  return import(pathToFileURL(join(root, file)).href);
}

/** A project's handlers, run straight from their TypeScript. A tool whose handler is missing answers 501. */
export function loadHandlers(root: string, catalog: Catalog): ToolSource {
  const handlers = catalog.tools
    .filter(hasHandler)
    .filter(({ handler }) => existsSync(join(root, handler)))
    .map(({ name, handler }) => [name, () => load(root, handler)]);
  return { catalog, handlers: Object.fromEntries(handlers) };
}

export async function loadSetup(root: string): Promise<ServerOptions> {
  return existsSync(join(root, SETUP_FILE)) ? optionsOf(await load(root, SETUP_FILE)) : {};
}

export async function loadSources(
  root: string,
  catalog: Catalog,
): Promise<{ source: ToolSource; options: ServerOptions }> {
  runTypeScript(root);
  return { source: loadHandlers(root, catalog), options: await loadSetup(root) };
}

/** Handlers run in the project's root, so that their relative paths do not depend on where toolc was started. */
export function enterProject(root: string): void {
  if (process.env.TOOLC_STATE_DIR) process.env.TOOLC_STATE_DIR = resolve(process.env.TOOLC_STATE_DIR);
  process.chdir(root);
}
