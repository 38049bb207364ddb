import type { Kysely } from 'kysely';
import type { Tables } from './tables.js';

export type Database = Kysely<Tables>;
export type Work<T> = (db: Database) => Promise<T>;

/** An open database at this release's version. All that differs between SQLite and PostgreSQL is behind this. */
export interface Driver {
  db: Database;
  /** Resolves once what `work` wrote is durable. Each statement is atomic, and several together need not be. */
  write<T>(work: Work<T>): Promise<T>;
  /** As `write`, with all the statements taking effect together or not at all. */
  transact<T>(work: Work<T>): Promise<T>;
}
