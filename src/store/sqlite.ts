import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { migrate } from './migrations.js';
import type { Tables } from './tables.js';

/** Opens `toolc.db` in `dir`, making both if need be. Without a folder, the database lives in memory. */
export async function openSqlite(dir?: string): Promise<Kysely<Tables>> {
  if (dir !== undefined) mkdirSync(dir, { recursive: true, mode: 0o700 });
  const database = new Database(dir === undefined ? ':memory:' : join(dir, 'toolc.db'));
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  try {
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    // An immediate transaction takes the write lock at once, so processes that start together migrate in turn.
    database.exec('begin immediate');
    await migrate(db);
    database.exec('commit');
    return db;
  } catch (error) {
    database.close();
    throw error;
  }
}
