// What the suite needs to know of each store. Its tests are the same for both.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { program, query, ScratchPostgres } from '../../../scripts/postgres.js';

export function sqlite() {
  async function createDatabase() {
    const dir = mkdtempSync(join(tmpdir(), 'toolc-state-'));
    onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
    const file = join(dir, 'toolc.db');
    function using(work) {
      const connection = new Sqlite(file, { timeout: 30_000 });
      try {
        return work(connection);
      } finally {
        connection.close();
      }
    }
    const rows = async (text) => using((it) => it.prepare(text).all());
    return {
      env: { TOOLC_STATE_DIR: dir },
      rows,
      execute: async (text) => void using((it) => it.exec(text)),
      structure: async () =>
        (await rows('select name, sql from sqlite_master order by name')).map(
          ({ name, sql }) => `${name} ${sql?.toLowerCase().replace(/["\s]/g, '')}`,
        ),
      content: async () => readFileSync(file).toString('base64'),
      /** Makes claims wait, until the function that it gives is called. */
      async holdClaims() {
        const connection = new Sqlite(file, { timeout: 30_000 }).exec('begin immediate');
        return async () => void connection.close();
      },
    };
  }
  return { name: 'sqlite', createDatabase };
}

/** Its cluster lasts for the file or `describe` block that asks for it. */
export function postgres() {
  const store = { name: 'postgres', cluster: undefined, createDatabase };
  beforeAll(async () => {
    store.cluster = await ScratchPostgres.create();
  });
  afterAll(() => store.cluster?.remove());

  async function createDatabase() {
    const url = await store.cluster.createDatabase();
    const rows = (text) => query(url, `set search_path = toolc; ${text}`);
    // Newer releases of pg_dump put a random token on lines that start with a backslash.
    const dump = (...options) =>
      execFileSync(program('pg_dump'), [...options, url], { encoding: 'utf8' }).replace(/^\\.*$/gm, '');
    return {
      url,
      env: { TOOLC_DATABASE_URL: url },
      rows,
      execute: rows,
      structure: async () => dump('--schema-only'),
      content: async () => dump(),
      async holdClaims() {
        const client = new pg.Client(url);
        await client.connect();
        await client.query('begin; lock table toolc.claims in exclusive mode');
        return () => client.end();
      },
    };
  }
  return store;
}
