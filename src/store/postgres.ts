import { setImmediate } from 'node:timers/promises';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Database, Driver } from './driver.js';
import { migrate } from './migrations.js';

const SCHEMA = 'toolc';
/** Any number that is toolc's alone: these are the letters "toolc". */
const MIGRATION_LOCK = 0x74_6f_6f_6c_63;
/** A database that does not answer must fail a request, and not hold it. */
const PATIENCE_MS = 5000;

export async function openPostgres(url: string): Promise<Driver> {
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
    dialect: new PostgresDialect({ pool: discardingAfterTimeout(pool) }),
  }).withSchema(SCHEMA);
  try {
    await db.transaction().execute(async (held) => {
      await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(held);
      // Even "if not exists" needs the right to create schemas, which a role that was given this one need not have.
      const { rows } = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(held);
      if (rows.length === 0) await held.schema.createSchema(SCHEMA).execute();
      await migrate(held);
    });
  } catch (error) {
    await db.destroy();
    throw error;
  }
  // Waiting out the turn lets the requests that arrived together share a statement.
  return { db, write: (work) => setImmediate().then(() => work(db)) };
}

/** A connection whose query got no answer is still waiting for it, and would hold up whoever took it next. */
function discardingAfterTimeout(pool: pg.Pool) {
  return {
    end: () => pool.end(),
    async connect() {
      const client = await pool.connect();
      let isBroken = false;
      const query = (text: string, values: unknown[]) =>
        client.query(text, values).catch((error) => {
          isBroken ||= !(error instanceof pg.DatabaseError);
          throw error;
        });
      return { query: query as never, release: () => client.release(isBroken) };
    },
  };
}
