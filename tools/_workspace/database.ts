import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Caller } from 'toolc/runtime';
import { SAMPLE_BATCHES } from './sample-data.js';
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
  if (batchesLoaded(workspace) < SAMPLE_BATCHES.length) addSampleData(workspace);
  return workspace;
}

function addSampleData(workspace: Workspace): void {
  workspace.transaction(() => {
    // Counted again, since another process may have got here first.
    for (const sql of SAMPLE_BATCHES.slice(batchesLoaded(workspace)).flat()) workspace.run(sql);
    workspace.run('insert or ignore into organizations values (@org)');
    workspace.run('replace into sample_batches values (@org, @loaded)', { loaded: SAMPLE_BATCHES.length });
  });
}

/** An organization from before batches were counted has the first. */
function batchesLoaded(workspace: Workspace): number {
  const counted = workspace.get<{ loaded: number }>('select loaded from sample_batches where org = @org');
  return counted?.loaded ?? (workspace.get('select 1 from organizations where org = @org') ? 1 : 0);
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
