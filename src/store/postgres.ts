import { setImmediate } from 'node:timers/promises';
import { Kysely, PostgresDialect, sql } from 'kysely';
import { type Database, type Driver, type Index, STORE_TIMEOUT_MS } from './driver.js';
import { migrate } from './migrations.js';
import { Pool } from './postgres-pool.js';

const SCHEMA = 'toolc';
/** Any number that is toolc's alone: these are the letters "toolc". */
const MIGRATION_LOCK = 0x74_6f_6f_6c_63;
const INDEX_LOCK = MIGRATION_LOCK + 1;
const INDEX_TIMEOUT_MS = 3_600_000;

/** Connections to a database of any version. */
export function connectPostgres(url: string, queryTimeoutMs?: number): Database {
  return new Kysely<never>({ dialect: new PostgresDialect({ pool: new Pool(url, queryTimeoutMs) }) }).withSchema(
    SCHEMA,
  );
}

export async function openPostgres(url: string): Promise<Driver> {
  const db = connectPostgres(url);
  // At a stricter level, a process that waited for a lock would not see what the one before it did.
  const transact: Driver['transact'] = (work) =>
    db
      .transaction()
      .setIsolationLevel('read committed')
      .execute(async (held) => {
        // A process that is cut off here would otherwise hold its locks, and keep every other out, for hours.
        await sql`set local idle_in_transaction_session_timeout = ${sql.lit(STORE_TIMEOUT_MS)}`.execute(held);
        return work(held);
      });
  try {
    await transact(async (held) => {
      await lockSchema(held);
      await migrate(held);
    });
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return {
    read: (work) => work(db),
    // Waiting out the turn lets the requests that arrived together share a statement.
    write: (work, isAtomic) => setImmediate().then(() => (isAtomic ? transact(work) : work(db))),
    transact,
    addIndexes: (indexes) => addIndexes(url, indexes),
    close: () => db.destroy(),
  };
}

/** Writes go on meanwhile. One process builds, and the others leave it to that one. */
async function addIndexes(url: string, indexes: readonly Index[]): Promise<void> {
  const db = connectPostgres(url, INDEX_TIMEOUT_MS);
  const build = async (held: Database) => {
    // A statement with parameters would leave a snapshot open, for which the build would wait.
    const lock = await sql<{ got: boolean }>`select pg_try_advisory_xact_lock(${sql.lit(INDEX_LOCK)}) got`.execute(
      held,
    );
    for (const { name, table, on } of lock.rows[0]?.got ? indexes : []) {
      const index = `${SCHEMA}.${name}`;
      const valid = await sql`select from pg_index where indisvalid and indexrelid = to_regclass(${index})`.execute(db);
      if (valid.rows.length > 0) continue;
      // A build that was cut off leaves an index that no query uses.
      await sql.raw(`drop index concurrently if exists ${index}`).execute(db);
      await sql.raw(`create index concurrently ${name} on ${SCHEMA}.${table} ${on}`).execute(db);
    }
  };
  await db
    .transaction()
    .setIsolationLevel('read committed')
    .execute(build)
    .finally(() => db.destroy());
}

/** Makes toolc's schema if need be, and keeps other processes from migrating it until the transaction ends. */
export async function lockSchema(held: Database): Promise<void> {
  await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(held);
  // Even "if not exists" needs the right to create schemas, which a role that was given this one need not have.
  const { rows } = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(held);
  if (rows.length === 0) await held.schema.createSchema(SCHEMA).execute();
}
