import { existsSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { lazy } from '../../../base/lazy.js';
import { SetupError } from '../../../base/setup-error.js';
import { findAddon } from '../../../store/sqlite-addon.js';

const addon = lazy(findAddon);

/** Never makes the file. Its wait for a lock blocks the thread. */
export function openSqlite(file: string, options: Sqlite.Options = {}): Sqlite.Database {
  const Addon = addon();
  if (Addon instanceof SetupError) throw Addon;
  if (!existsSync(file)) throw new SetupError("The database's file does not exist.");
  return new Addon(file, { ...options, fileMustExist: true });
}
