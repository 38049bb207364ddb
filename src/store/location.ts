import { join } from 'node:path';
import { SetupError } from '../base/setup-error.js';

/** Where a store is: in PostgreSQL, or in a folder. */
export type Location = { url: string } | { dir: string };

export const databaseIn = (dir: string): string => join(dir, 'toolc.db');
export const secretIn = (dir: string): string => join(dir, 'secret');

/** The store that the environment names, or else the one in `defaultDir`. */
export function locateStore(defaultDir: string | undefined): Location {
  const url = process.env.TOOLC_DATABASE_URL;
  // The URL holds a password, so no message repeats it.
  if (url && !/^postgres(ql)?:\/\//.test(url)) throw new SetupError('TOOLC_DATABASE_URL must start with postgres://.');
  if (url) return { url };
  const dir = process.env.TOOLC_STATE_DIR || defaultDir;
  if (dir !== undefined) return { dir };
  throw new SetupError(
    'Set TOOLC_DATABASE_URL to a PostgreSQL database, or TOOLC_STATE_DIR to a folder that outlives this process. With throwaway state, a retried write could run twice.',
  );
}
