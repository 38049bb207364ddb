import type Sqlite from 'better-sqlite3';
import { BUILD_FOLDER, requireAddon } from '../base/package-files.js';
import { OTHER_RUNTIME } from '../base/runtimes.js';
import { SetupError } from '../base/setup-error.js';

/** SQLite's addon, or why there is none and what to do. */
export function findAddon(): typeof Sqlite | SetupError {
  if (OTHER_RUNTIME) return new SetupError(`${OTHER_RUNTIME} cannot load SQLite's addon. Run this on Node.`);
  try {
    const Addon = requireAddon<typeof Sqlite>('better-sqlite3');
    // The native part is loaded by the first connection.
    new Addon(':memory:').close();
    return Addon;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const [problem, command] =
      code === 'MODULE_NOT_FOUND'
        ? ['is not installed', 'npm install']
        : [`cannot be loaded (${message.split('\n')[0]})`, 'npm rebuild better-sqlite3'];
    return new SetupError(
      `SQLite needs better-sqlite3, which ${problem}. Run "${command}" in ${BUILD_FOLDER ?? 'the project'}, or set TOOLC_DATABASE_URL to use PostgreSQL.`,
    );
  }
}
