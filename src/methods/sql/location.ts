import { resolve } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import type { Database } from '../../catalog/config.js';

/** `source` is what a message calls the URL, which may hold a password. */
export type Location = { url: string; source: string } | { file: string };

/** A relative path starts at `root`. */
export function locateDatabase(name: string, { url: setting }: Database, root: string): Location {
  const [url, source] =
    typeof setting === 'string' ? [setting, `databases.${name}.url`] : [process.env[setting.env]?.trim(), setting.env];
  if (!url) throw new SetupError(`${source} is not set.`);
  if (/^postgres(ql)?:\/\//.test(url)) return { url, source };
  if (/^sqlite:./.test(url)) return { file: resolve(root, url.slice('sqlite:'.length)) };
  throw new SetupError(`${source} must start with postgres:// or sqlite:.`);
}
