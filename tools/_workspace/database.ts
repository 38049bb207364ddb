import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Caller } from 'toolc/runtime';
import { SAMPLE_DATA } from './sample-data.js';
import { stateDir } from './state-dir.js';
import { TABLES } from './tables.js';

type Values = Record<string, string | number | null>;

/** Runs SQL for one organization. `@org` is always the caller's, so no argument can name another tenant. */
export interface Workspace {
  get<Row>(sql: string, values?: Values): Row | undefined;
  all<Row>(sql: string, values?: Values): Row[];
  run(sql: string, values?: Values): void;
  /** Does all of `work` or none of it, while no other process writes. */
  transaction<Result>(work: () => Result): Result;
}

let database: Database.Database | undefined;
const statements = new Map<string, Database.Statement>();

/** The caller's workspace. An organization gets its own copy of the sample data on first use. */
export function workspaceOf({ org }: Caller): Workspace {
  const workspace: Workspace = {
    get: <Row>(sql: string, values?: Values) => prepared(sql).get({ ...values, org }) as Row | undefined,
    all: <Row>(sql: string, values?: Values) => prepared(sql).all({ ...values, org }) as Row[],
    run: (sql, values) => void prepared(sql).run({ ...values, org }),
    transaction: (work) => connection().transaction(work).immediate(),
  };
  if (!workspace.get('select 1 from organizations where org = @org')) addSampleData(workspace);
  return workspace;
}

function addSampleData(workspace: Workspace): void {
  workspace.transaction(() => {
    // Another process may have got here first.
    const isNew = workspace.get('insert or ignore into organizations values (@org) returning org');
    if (isNew) for (const sql of SAMPLE_DATA) workspace.run(sql);
  });
}

/** Preparing a statement costs more than running it, so each is prepared once. */
function prepared(sql: string): Database.Statement {
  let statement = statements.get(sql);
  if (!statement) {
    statement = connection().prepare(sql);
    statements.set(sql, statement);
  }
  return statement;
}

/** Opened by the first call, so that importing a handler touches no file. */
function connection(): Database.Database {
  if (database) return database;
  mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
  const opened = new Database(join(stateDir(), 'inbox.db'));
  opened.pragma('journal_mode = WAL');
  opened.exec(TABLES);
  database = opened;
  return opened;
}
