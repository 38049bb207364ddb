// Opens a backup of PostgreSQL where SQLite's addon is not to be had. SQLite as WebAssembly locks a file in a way of its
// own, so it never opens a store.
import { constants, copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely';
import wasm, { type JSValue } from 'node-sqlite3-wasm';
import type { Database } from './driver.js';

export async function usingWithoutAddon<T>(
  file: string,
  work: (db: Database) => Promise<T>,
  readonly: boolean,
): Promise<T> {
  if (!readonly) return using(file, work);
  // The lock is a folder beside the file, and a backup may be on a disk that takes no writes.
  const folder = mkdtempSync(join(tmpdir(), 'toolc-'));
  try {
    copyFileSync(file, join(folder, 'backup.db'), constants.COPYFILE_FICLONE);
    return await using(join(folder, 'backup.db'), work);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function using<T>(file: string, work: (db: Database) => Promise<T>): Promise<T> {
  const connection = new wasm.Database(file);
  const database: SqliteDatabase = {
    close: () => connection.close(),
    prepare: (text) => ({
      reader: /^\s*(select|with|pragma)\b/i.test(text),
      all: (values) => connection.all(text, values as JSValue[]),
      run: (values) => connection.run(text, values as JSValue[]),
      *iterate(values) {
        const statement = connection.prepare(text);
        try {
          yield* statement.iterate(values as JSValue[]);
        } finally {
          statement.finalize();
        }
      },
    }),
  };
  return work(new Kysely({ dialect: new SqliteDialect({ database }) })).finally(database.close);
}
