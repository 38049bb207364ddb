import type { MethodCall } from '../execution.js';
import type { Result } from './rows.js';
import type { Statement } from './statement.js';

/** For a connection, and in SQLite for a lock. */
export const WAIT_MS = 5000;

export interface Query extends Omit<Statement, 'tokens'> {
  isRead: boolean;
  maxRows: number;
  /** The arguments that are declared as strings. */
  strings: string[];
}

/**
 * One database. A write is committed in a step of its own, once its result is in hand. Only that step is recorded as an
 * effect, so whatever fails before it is known to have changed nothing.
 */
export interface Driver {
  /** The function takes a value for each of the query's parameters. */
  prepare(query: Query): (values: unknown[], call: MethodCall) => Promise<Result>;
  close(): unknown;
}
