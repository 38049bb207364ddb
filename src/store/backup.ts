// A backup is a SQLite database, whichever store it is of. Neither making nor restoring one changes its version.
import { chmodSync, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { sql } from 'kysely';
import { SetupError } from '../base/setup-error.js';
import { type Database, STORE_TIMEOUT_MS } from './driver.js';
import { databaseIn, type Location, secretIn } from './location.js';
import { migrate, versionOf } from './migrations.js';
import { connectPostgres, lockSchema } from './postgres.js';
import { connectSqlite } from './sqlite.js';
import { findAddon } from './sqlite-addon.js';
import type { Tables } from './tables.js';

/** Few, since a row may hold a large result. */
const ROWS_AT_ONCE = 100;
const QUERY_TIMEOUT_MS = 300_000;

/** The secret is kept apart from the backup, as it is from the database. */
export const secretBeside = (file: string): string => `${file}.secret`;

/** Writes the store as it is at one moment to the new `file`, while servers go on using it. */
export async function backUp(location: Location, file: string): Promise<void> {
  refuseExisting(file, secretBeside(file));
  await createWhole(file, async (draft) => {
    if ('url' in location) return fromPostgres(location.url, draft);
    if (!existsSync(databaseIn(location.dir))) throw new SetupError(`There is no store in ${location.dir}.`);
    await usingSqlite(databaseIn(location.dir), (db) => sql`vacuum into ${draft}`.execute(db));
  });
  if ('dir' in location) await copySecret(secretIn(location.dir), secretBeside(file));
}

/** Fills a store that does not exist yet. */
export async function restore(file: string, location: Location): Promise<void> {
  await usingBackup(file, 'url' in location ? usingAnySqlite : usingSqlite, async (backup) => {
    if ('url' in location) return intoPostgres(backup, location.url);
    const database = databaseIn(location.dir);
    // SQLite would apply a log that is left from another database to this one.
    refuseExisting(database, `${database}-wal`);
    mkdirSync(location.dir, { recursive: true, mode: 0o700 });
    if (existsSync(secretBeside(file))) refuseExisting(secretIn(location.dir));
    await createWhole(database, (draft) => sql`vacuum into ${draft}`.execute(backup));
    await copySecret(secretBeside(file), secretIn(location.dir));
  });
}

function refuseExisting(...paths: string[]): void {
  const existing = paths.find(existsSync);
  if (existing) throw new SetupError(`${existing} exists already, and was left as it is. Move it away first.`);
}

/** `file` appears only once `fill` has finished its draft and that is on the disk. Only its owner can read it. */
async function createWhole(file: string, fill: (draft: string) => unknown): Promise<void> {
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, '', { mode: 0o600 });
  try {
    await fill(draft);
    chmodSync(draft, 0o600);
    const handle = await open(draft, 'r+');
    await handle.sync().finally(() => handle.close());
    // Backups go to network shares and removable disks, many of which have no links.
    refuseExisting(file);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function copySecret(from: string, to: string): Promise<void> {
  if (existsSync(from)) await createWhole(to, (draft) => copyFileSync(from, draft));
}

async function usingSqlite<T>(file: string, work: (db: Database) => Promise<T>, readonly = false): Promise<T> {
  const { connection, db } = connectSqlite(file, { timeout: STORE_TIMEOUT_MS, readonly });
  return work(db).finally(() => connection.close());
}

/** PostgreSQL needs no addon, so neither do its backups. */
const usingAnySqlite: typeof usingSqlite = async (file, work, readonly = false) =>
  findAddon() instanceof SetupError
    ? (await import('./backup-file.js')).usingWithoutAddon(file, work, readonly)
    : usingSqlite(file, work, readonly);

function usingBackup(
  file: string,
  using: typeof usingSqlite,
  work: (backup: Database) => Promise<void>,
): Promise<void> {
  if (!existsSync(file)) throw new SetupError(`${file} does not exist.`);
  const check = async (backup: Database) => {
    const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(backup);
    if (rows[0]?.quick_check !== 'ok') throw new Error('it is damaged');
    await backup.selectFrom('schema_version').selectAll().executeTakeFirstOrThrow();
  };
  const checked = async (backup: Database) => {
    await check(backup).catch((error) => {
      throw new SetupError(`${file} is not a whole backup of toolc's: ${error.message}.`);
    });
    await work(backup);
  };
  return using(file, checked, true);
}

async function tablesOf(backup: Database): Promise<(keyof Tables)[]> {
  const tables = await backup.introspection.getTables();
  return tables.map(({ name }) => name as keyof Tables).filter((name) => name !== 'schema_version');
}

/** One transaction that sees the database at one moment. */
async function usingPostgres(url: string, work: (held: Database) => Promise<void>): Promise<void> {
  const db = connectPostgres(url, QUERY_TIMEOUT_MS);
  await db
    .transaction()
    .setIsolationLevel('repeatable read')
    .execute(work)
    .finally(() => db.destroy());
}

function fromPostgres(url: string, draft: string): Promise<void> {
  const copy = async (held: Database, backup: Database) => {
    const { version } = await held.selectFrom('schema_version').selectAll().executeTakeFirstOrThrow();
    await migrate(backup, version);
    for (const table of await tablesOf(backup)) {
      await sql`declare backup cursor for ${held.selectFrom(table).selectAll()}`.execute(held);
      for (;;) {
        const { rows } = await sql`fetch ${sql.lit(ROWS_AT_ONCE)} from backup`.execute(held);
        if (rows.length === 0) break;
        await insert(backup, table, rows);
      }
      await sql`close backup`.execute(held);
    }
  };
  return usingPostgres(url, (held) => usingAnySqlite(draft, (db) => db.transaction().execute((it) => copy(held, it))));
}

function intoPostgres(backup: Database, url: string): Promise<void> {
  return usingPostgres(url, async (held) => {
    await lockSchema(held);
    if ((await versionOf(held)) > 0)
      throw new SetupError('The database has a store already, which was left as it is. Restore into an empty one.');
    await migrate(held, await versionOf(backup));
    for (const table of await tablesOf(backup)) {
      let rows: unknown[] = [];
      for await (const row of backup.selectFrom(table).selectAll().stream()) {
        if (rows.push(row) < ROWS_AT_ONCE) continue;
        await insert(held, table, rows);
        rows = [];
      }
      if (rows.length > 0) await insert(held, table, rows);
    }
  });
}

const insert = (db: Database, table: keyof Tables, rows: unknown[]) =>
  db
    .insertInto(table)
    .values(rows as never)
    .execute();
