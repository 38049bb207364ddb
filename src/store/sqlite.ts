import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Database, Driver, Work } from './driver.js';
import { migrate } from './migrations.js';

let lastTransaction: Promise<unknown> = Promise.resolve();

/** Waiting for SQLite's lock blocks the thread, so two stores of one process must never wait for each other. */
function inTurn<T>(transaction: () => Promise<T>): Promise<T> {
  const result = lastTransaction.then(transaction);
  lastTransaction = result.catch(() => {});
  return result;
}

/** Opens `toolc.db` in `dir`, making both if need be. Without a folder, the database lives in memory. */
export async function openSqlite(dir?: string): Promise<Driver> {
  if (dir !== undefined) mkdirSync(dir, { recursive: true, mode: 0o700 });
  const connection = new Sqlite(dir === undefined ? ':memory:' : join(dir, 'toolc.db'));
  const statements = new LRUCache<string, Sqlite.Statement>({
    max: 200,
    memoMethod: (text) => connection.prepare(text),
  });
  const database = { prepare: (text: string) => statements.memo(text), close: () => connection.close() };
  const db: Database = new Kysely({ dialect: new SqliteDialect({ database }) });

  /** An immediate transaction takes the write lock at once, so processes wait for each other and do not deadlock. */
  const transact = <T>(work: Work<T>): Promise<T> =>
    inTurn(() =>
      db.connection().execute(async (held) => {
        connection.exec('begin immediate');
        try {
          const result = await work(held);
          connection.exec('commit');
          return result;
        } finally {
          if (connection.inTransaction) connection.exec('rollback');
        }
      }),
    );

  try {
    connection.pragma('synchronous = FULL');
    // Each checkpoint copies pages and waits for the disk twice, so they are made rarer than the default of every 4 MB.
    connection.pragma('wal_autocheckpoint = 8000');
    await transact(migrate);
    await useWriteAheadLog(connection);
  } catch (error) {
    connection.close();
    throw error;
  }
  return { db, write: groupCommit(transact), transact };
}

/** SQLite does not wait for a lock when it changes its journal, and another process may be opening the same new file. */
async function useWriteAheadLog(connection: Sqlite.Database, attempts = 50): Promise<void> {
  try {
    connection.pragma('journal_mode = WAL');
  } catch (error) {
    if ((error as { code?: string }).code !== 'SQLITE_BUSY' || attempts === 0) throw error;
    await setTimeout(20);
    await useWriteAheadLog(connection, attempts - 1);
  }
}

/** All that is written in one turn of the event loop shares a transaction, and so one wait for the disk. */
function groupCommit(transact: <T>(work: Work<T>) => Promise<T>): Driver['write'] {
  let group: { works: Work<unknown>[]; results: Promise<unknown[]> } | undefined;
  async function commit(works: Work<unknown>[]): Promise<unknown[]> {
    await setImmediate();
    group = undefined;
    return transact(async (db) => {
      const results = [];
      for (const work of works) results.push(await work(db));
      return results;
    });
  }
  return async <T>(work: Work<T>) => {
    if (group === undefined) {
      const works: Work<unknown>[] = [];
      group = { works, results: commit(works) };
    }
    const index = group.works.push(work) - 1;
    return (await group.results)[index] as T;
  };
}
