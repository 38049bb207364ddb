// A process that runs one SQLite statement at a time. A thread would not do: nothing can stop one that is inside SQLite.
import { Worker } from 'node:worker_threads';
import type Sqlite from 'better-sqlite3';
import { Failure } from '../../../base/failures.js';
import { SetupError } from '../../../base/setup-error.js';
import { WAIT_MS } from '../driver.js';
import { type Fault, failureOf, failureOfSetup } from '../failures.js';
import { type Result, Rows } from '../rows.js';
import type { Order, Reply } from './messages.js';
import { openSqlite } from './open.js';

const FAULTS: [RegExp, Fault][] = [
  [/^SQLITE_CONSTRAINT_TRIGGER/, 'raised'],
  [/^SQLITE_CONSTRAINT/, 'constraint'],
  [/^SQLITE_(MISMATCH|TOOBIG)/, 'value'],
  [/^SQLITE_READONLY/, 'readOnly'],
  [/^SQLITE_(BUSY|LOCKED)/, 'busy'],
];

/** Each call opens the file anew, so it inherits nothing, and finds a file that was replaced. */
let connection: Sqlite.Database | undefined;

function run({ file, text, values, isRead, maxRows }: Exclude<Order, 'commit'>): Result {
  connection = openSqlite(file, { timeout: WAIT_MS });
  // A connection that is opened read-only could not undo the journal of a write that was stopped.
  connection.exec(isRead ? 'pragma query_only = on; begin' : 'begin immediate');
  const statement = connection.prepare(text).safeIntegers();
  const bound = Object.fromEntries(values.map((value, index) => [index + 1, encode(value)]));
  const rows = new Rows<unknown>(statement.reader ? statement.columns().map(({ name }) => name) : [], maxRows);
  try {
    if (!statement.reader) statement.run(bound);
    else
      for (const row of statement.raw().iterate(bound) as Iterable<unknown[]>) {
        rows.add(
          row,
          row.map(sizeOf).reduce((sum, size) => sum + size, 0),
        );
        if (isRead && rows.isTruncated) break;
      }
  } catch (error) {
    // Once a statement is prepared, the general code is a function's word on a value, such as malformed JSON.
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === 'SQLITE_ERROR' ? failureOf('value', message) : error;
  }
  const changed = statement.readonly ? undefined : connection.prepare('select changes()').pluck().get();
  return rows.toResult(decode, changed as number | undefined);
}

function encode(value: unknown): unknown {
  // A number would be bound as a real, which a text column stores as "1.0".
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}

function decode(cell: unknown): unknown {
  if (typeof cell === 'bigint') return Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
  if (typeof cell === 'number') return Number.isFinite(cell) ? cell : String(cell);
  return Buffer.isBuffer(cell) ? cell.toString('base64') : cell;
}

const sizeOf = (cell: unknown): number =>
  typeof cell === 'string' || Buffer.isBuffer(cell) ? Buffer.byteLength(cell) : 8;

function failureOfError(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof SetupError) return failureOfSetup(error);
  const { code = '', message } = error as NodeJS.ErrnoException;
  return failureOf(FAULTS.find(([pattern]) => pattern.test(code))?.[1] ?? 'other', message);
}

/** Closing rolls back. */
function answer(order: Order): Reply {
  try {
    if (order === 'commit') {
      connection?.exec('commit').close();
      return {};
    }
    const result = run(order);
    if (order.isRead) connection?.close();
    return { result };
  } catch (error) {
    connection?.close();
    return { failure: { ...failureOfError(error) } };
  }
}

process.on('message', (order: Order) => process.send?.(answer(order)));
// These reach a whole group of processes, and the server lets its calls end first.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
// If the server is killed, an endless statement would run on. It may be gone already, so it passes its own id.
const WATCH = `setInterval(() => process.ppid === ${process.argv[2]} || process.kill(process.pid, 'SIGKILL'), 1000)`;
new Worker(WATCH, { eval: true }).unref();
