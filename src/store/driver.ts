import type { Kysely } from 'kysely';
import type { Tables } from './tables.js';

export type Database = Kysely<Tables>;
export type Work<T> = (db: Database) => Promise<T>;

/** A database that does not answer, or stays locked, must fail a request and not hold it. */
export const STORE_TIMEOUT_MS = 5000;

/** An open database at this release's version. All that differs between SQLite and PostgreSQL is behind this. */
export interface Driver {
  read<T>(work: Work<T>): Promise<T>;
  /** Resolves once what `work` wrote is durable. Its statements take effect together only with `isAtomic`. */
  write<T>(work: Work<T>, isAtomic?: boolean): Promise<T>;
  /** As an atomic `write`, in a commit of its own, so that its failure is no other write's. */
  transact<T>(work: Work<T>): Promise<T>;
  /** Makes those that are missing. */
  addIndexes(indexes: readonly Index[]): Promise<void>;
  close(): Promise<void>;
}

/** `on` is its columns in brackets, and any condition, in SQL that both databases read. */
export interface Index {
  name: string;
  table: keyof Tables;
  on: string;
}
