import { bulkInsert } from '../src/store/bulk-insert.js';
import type { Work } from '../src/store/driver.js';
import { databaseIn } from '../src/store/location.js';
import { openPostgres } from '../src/store/postgres.js';
import { openSqlite } from '../src/store/sqlite.js';
import type { Tables } from '../src/store/tables.js';
import type { ScratchProject } from './scratch-project.js';

/** Few enough for the statement to be built only once. */
const ROWS_AT_ONCE = 64;

/** Works on a project's store directly, as no command does. For tests and benchmarks. */
export async function inStoreOf<T>(project: ScratchProject, work: Work<T>): Promise<T> {
  const url = project.env.TOOLC_DATABASE_URL;
  const driver = await (url ? openPostgres(url) : openSqlite(databaseIn(project.path('.toolc'))));
  return driver.transact(work).finally(() => driver.close());
}

/** Gives a store a history that would take too long to make by calls. */
export function addRecords<Name extends keyof Tables>(
  project: ScratchProject,
  table: Name,
  rows: Tables[Name][],
): Promise<void> {
  return inStoreOf(project, async (db) => {
    const insert = bulkInsert((db, some: Tables[Name][]) => db.insertInto(table).values(some as never));
    for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) await insert(db, rows.slice(at, at + ROWS_AT_ONCE));
  });
}
