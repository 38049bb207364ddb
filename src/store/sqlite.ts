import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import { SetupError } from '../base/setup-error.js';
import { type Database, type Driver, STORE_TIMEOUT_MS, type Work } from './driver.js';
import { migrate } from './migrations.js';
import { findAddon } from './sqlite-addon.js';

const MAX_PAUSE_MS = 20;

/** A connection to a database of any version. SQLite's own wait for a lock would block the thread, so it has none. */
export function connectSqlite(
  file: string,
  options: Sqlite.Options = {},
): { connection: Sqlite.Database; db: Database } {
  const Addon = findAddon();
  if (Addon instanceof SetupError) throw Addon;
  const connection = new Addon(file, { timeout: 0, ...options });
  const statements = new LRUCache<string, Sqlite.Statement>({
    max: 200,
    memoMethod: (text) => connection.prepare(text),
  });
  const database = { prepare: (text: string) => statements.memo(text), close: () => connection.close() };
  return { connection, db: new Kysely({ dialect: new SqliteDialect({ database }) }) };
}

/** Opens `file`, making it and its folder if need be. Without one, the database lives in memory. */
export async function openSqlite(file?: string): Promise<Driver> {
  if (file !== undefined) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const { connection, db } = connectSqlite(file ?? ':memory:');
  const refuseIfGone = file === undefined ? undefined : presenceCheck(file);

  const inTransaction = <T>(kind: 'immediate' | 'deferred', work: Work<T>): Promise<T> =>
    whenUnlocked(() =>
      db.connection().execute(async (held) => {
        refuseIfGone?.();
        connection.exec(`begin ${kind}`);
        try {
          const result = await work(held);
          connection.exec('commit');
          return result;
        } finally {
          if (connection.inTransaction) connection.exec('rollback');
        }
      }),
    );
  // With the write lock taken first, `work` runs only once.
  const transact: Driver['transact'] = (work) => inTransaction('immediate', work);

  try {
    await whenUnlocked(async () => connection.pragma('synchronous = FULL'));
    // Each checkpoint copies pages and waits for the disk twice, so they are made rarer than the default of every 4 MB.
    connection.pragma('wal_autocheckpoint = 8000');
    // A database that is up to date opens without the write lock.
    await inTransaction('deferred', (held) => migrate(held));
    await whenUnlocked(async () => connection.pragma('journal_mode = WAL'));
    // A statement keeps a copy of each page that it changes, in case it fails. Past 64 KB that would go to a file.
    connection.pragma('temp_store = MEMORY');
  } catch (error) {
    connection.close();
    throw error;
  }
  return {
    read: (work) => whenUnlocked(() => work(db)),
    write: groupCommit(transact),
    transact,
    addIndexes: (indexes) =>
      inTransaction('deferred', async () => {
        // Building an index sorts the whole table, which may not fit in memory.
        connection.pragma('temp_store = FILE');
        try {
          for (const { name, table, on } of indexes)
            connection.exec(`create index if not exists ${name} on ${table} ${on}`);
        } finally {
          connection.pragma('temp_store = MEMORY');
        }
      }),
    close: () => db.destroy(),
  };
}

/** Tries again for as long as another process holds a lock that `attempt` needs, up to the store's timeout. */
async function whenUnlocked<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + STORE_TIMEOUT_MS;
  for (let pauseMs = 1; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!String((error as NodeJS.ErrnoException | undefined)?.code).startsWith('SQLITE_BUSY')) throw error;
      if (performance.now() > deadline) throw error;
    }
    // At random, or processes that started together would keep meeting.
    await setTimeout(Math.random() * pauseMs);
  }
}

/** A file that was deleted or replaced while open goes on taking writes, all of which are lost when it is closed. */
function presenceCheck(file: string): () => void {
  const inodeOf = () => statSync(file, { throwIfNoEntry: false, bigint: true })?.ino;
  const opened = inodeOf();
  return () => {
    if (inodeOf() !== opened)
      throw new Error(`${file} was deleted or replaced while in use. Restore a backup, and restart the server`);
  };
}

/** All that is written in one turn of the event loop, or while the lock is awaited, shares one wait for the disk. */
function groupCommit(transact: Driver['transact']): Driver['write'] {
  let group: { works: Work<unknown>[]; results: Promise<unknown[]> } | undefined;
  async function commit(works: Work<unknown>[]): Promise<unknown[]> {
    const seal = () => {
      if (group?.works === works) group = undefined;
    };
    await setImmediate();
    return transact(async (db) => {
      seal();
      const results = [];
      for (const work of works) results.push(await work(db));
      return results;
    }).finally(seal);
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
