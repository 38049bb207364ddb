// What one caller may hold of a server. docs/limits.md states each of these.
import { Failure } from '../base/failures.js';

const MB = 2 ** 20;

/** Less than this is not counted: a connection's own buffers hold as much. */
export const SMALL_BYTES = 16 * 1024;
export const MAX_BATCH_ANSWER_BYTES = 32 * MB;
/** Objects, arrays and members in a body. They, and not its bytes, are what makes it slow to parse. */
export const MAX_VALUES = 500_000;
/** Members of one object, in a body or a reply. V8 sorts them each time that they are listed. */
export const MAX_MEMBERS = 100_000;
/** Objects and arrays in a service's reply. */
export const MAX_CONTAINERS = 1_000_000;
/** A body's limits are for each 4 MB that it may take. */
export const bodyScale = (bodyLimit: number): number => Math.max(1, Math.round(bodyLimit / (4 * MB)));
/** Requests that have not been answered. Each message of a batch is one. */
export const MAX_OPEN_REQUESTS = 2500;

/** Past one of these, a caller's further work waits for its earlier work. */
export const BUDGETS = {
  /** Of requests that have not been answered. */
  bodies: 32 * MB,
  /** The same bodies as objects, which can take twenty times their text. */
  parsed: 64 * MB,
  /** What the calls under way are expected to return, by their tools' last results. */
  expected: 64 * MB,
  /** Of services, while they arrive. */
  replies: 32 * MB,
  /** That the client has yet to read. */
  answers: 24 * MB,
};
/** All callers together may fill a budget this many times. Beyond that, each has one large thing at a time. */
export const FULL_BUDGETS = 2;

/** How many calls of a tool start before its first result is known, and how soon twice as many may. */
export const FIRST_CALLS = 32;
export const FIRST_CALLS_MS = 100;

/** What one owner's `code` calls may grow by together. Beyond it, only the largest grows. */
export const SANDBOX_GROWTH = 64 * MB;

/** How long a call waits for room. */
export const QUEUE_TIMEOUT_MS = 30_000;
/** The same for a result, while so many wait that they are a load themselves. */
export const CROWDED_QUEUE_TIMEOUT_MS = 1000;

export const TOO_MANY = new Failure(
  'rate_limit_exceeded',
  `This caller has ${MAX_OPEN_REQUESTS} requests under way. Nothing ran: wait for their answers.`,
);
export const NO_ROOM = new Failure(
  'rate_limit_exceeded',
  "This caller's earlier requests and unread answers fill its share of the server's memory. Nothing ran: read those answers, and try again.",
);
