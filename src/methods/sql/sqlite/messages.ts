import type { Failure } from '../../../base/failures.js';
import type { Query } from '../driver.js';
import type { Result } from '../rows.js';

/** A write waits, with its transaction open, to be told to commit. */
export type Order = (Query & { file: string; values: unknown[] }) | 'commit';

/** After a failure, no transaction is open. */
export type Reply = { result?: Result } | { failure: Pick<Failure, 'code' | 'message' | 'details'> };
