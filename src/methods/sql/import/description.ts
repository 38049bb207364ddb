import { ImportError } from '../../../importers/imported.js';
import type { SchemaObject } from '../../../schema/schema.js';
import type { Statement } from '../statement.js';

export const TIMEOUT_MS = 10_000;

/** An integer beyond 2^53 is text, as is a float that JSON cannot spell. */
export const LONG: SchemaObject = { type: ['integer', 'string'], pattern: String.raw`^-?\d+$` };
export const FLOAT: SchemaObject = { type: ['number', 'string'], pattern: '^(NaN|-?Infinity)$' };

/** What a database says of a statement that it has not run. No schema has `null` among its types. */
export interface Description {
  /** By name. */
  parameters: Map<string, SchemaObject>;
  columns: { name: string; schema: SchemaObject; isNullable: boolean }[];
  /** Why a `select` may change something all the same, as a sentence. */
  sideEffect?: string;
  /** The schema of a `count(…)`, if the database gives expressions no type. */
  count?: SchemaObject;
}

export interface Describer {
  /** Throws a `StatementError` if the database refuses the statement. */
  describe(statement: Statement): Promise<Description>;
  close(): Promise<void>;
}

export class StatementError extends ImportError {
  constructor(
    message: string,
    /** In the statement, from 1. */
    readonly line = 1,
  ) {
    super(message);
  }
}
