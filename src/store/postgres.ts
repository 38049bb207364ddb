import { setImmediate } from 'node:timers/promises';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { SetupError } from '../catalog/setup-error.js';
import type { Database, Driver } from './driver.js';
import { migrate } from './migrations.js';

const SCHEMA = 'toolc';
/** Any number that is toolc's alone: these are the letters "toolc". */
const MIGRATION_LOCK = 0x74_6f_6f_6c_63;
/** A database that does not answer must fail a request, and not hold it. */
const PATIENCE_MS = 5000;
/** A serialization failure, where a database's default isolation is strict, and a deadlock. Neither changed anything. */
const LOST_RACE = ['40001', '40P01'];
const MOST_ATTEMPTS = 20;

export async function openPostgres(url: string): Promise<Driver> {
  checkUrl(url);
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'toolc',
    connectionTimeoutMillis: PATIENCE_MS,
    query_timeout: PATIENCE_MS,
    keepAlive: true,
    allowExitOnIdle: true,
    types,
  });
  // A broken connection fails the query that needs it. Unheard, its event would also end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const db: Database = new Kysely<never>({
    dialect: new PostgresDialect({ pool: guarded(pool) }),
  }).withSchema(SCHEMA);
  // At a stricter level, a process that waited for a lock would not see what the one before it did.
  const transact: Driver['transact'] = (work) =>
    db
      .transaction()
      .setIsolationLevel('read committed')
      .execute(async (held) => {
        // A process that is cut off here would otherwise hold its locks, and keep every other out, for hours.
        await sql`set local idle_in_transaction_session_timeout = ${sql.lit(PATIENCE_MS)}`.execute(held);
        return work(held);
      });
  try {
    await transact(prepare);
  } catch (error) {
    await db.destroy();
    throw error;
  }
  // Waiting out the turn lets the requests that arrived together share a statement.
  return { db, write: (work) => setImmediate().then(() => work(db)), transact };
}

/** No message repeats any of the URL, which holds a password. */
function checkUrl(url: string): void {
  const advice = 'In its user and password, write / ? # @ and % as %2F %3F %23 %40 and %25.';
  const malformed = new SetupError(`TOOLC_DATABASE_URL is not a valid URL. ${advice}`);
  // An @ beyond the host means that part of the password would be taken for a host or a database, and be logged.
  if (/^\w+:\/\/[^/?#]*[/?#][^=]*@/.test(url)) throw malformed;
  try {
    new pg.Client(url);
  } catch (error) {
    throw error instanceof TypeError || error instanceof URIError ? malformed : error;
  }
}

async function prepare(held: Database): Promise<void> {
  await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(held);
  // Even "if not exists" needs the right to create schemas, which a role that was given this one need not have.
  const { rows } = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(held);
  if (rows.length === 0) await held.schema.createSchema(SCHEMA).execute();
  await migrate(held);
}

/**
 * Repeats a statement that lost a race, and gives up a connection whose query got no answer: it is still waiting for
 * that, and would hold up whoever used it next.
 */
function guarded(pool: pg.Pool) {
  return {
    end: () => pool.end(),
    async connect() {
      const client = await pool.connect();
      let broken: Error | undefined;
      async function query(text: string, values: unknown[]): Promise<pg.QueryResult> {
        for (let attempt = 1; broken === undefined; attempt++) {
          try {
            return await client.query(text, values);
          } catch (error) {
            if (!(error instanceof pg.DatabaseError)) broken = error as Error;
            else if (!LOST_RACE.includes(error.code ?? '') || attempt === MOST_ATTEMPTS) throw error;
          }
        }
        throw broken;
      }
      return { query: query as never, release: () => client.release(broken) };
    },
  };
}
