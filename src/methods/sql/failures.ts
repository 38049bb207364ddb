import { Failure, type FailureCode, type FailureDetails } from '../../base/failures.js';
import type { SetupError } from '../../base/setup-error.js';
import { notSetUp } from '../../outbound/failures.js';

const FAULTS = {
  constraint: ['unprocessable', 'The database refused the change, which breaks a constraint.', { isRefusal: true }],
  value: ['unprocessable', 'The database refused a value.', { isRefusal: true }],
  raised: ['unprocessable', 'The database refused the call.', { isRefusal: true }],
  privilege: ['unprocessable', "The database does not allow this to the server's role."],
  readOnly: ['upstream_error', 'The statement tried to change data, in a read tool or a read-only database.'],
  busy: ['upstream_error', 'The database is busy.', { isRetryable: true }],
  unreachable: ['upstream_error', 'The database could not be reached.', { isRetryable: true }],
  lost: ['upstream_error', 'The connection to the database was lost.', { isRetryable: true }],
  login: ['upstream_error', 'The database refused the connection.'],
  cancelled: ['timeout', 'The database cancelled the statement.'],
  other: ['upstream_error', 'The database could not run the statement.'],
} satisfies Record<string, [FailureCode, string, FailureDetails?]>;

export type Fault = keyof typeof FAULTS;

export const failureOfSetup = ({ message }: SetupError): Failure => notSetUp(message.replace(/\.$/, ''));

/** `outside` is the database's own message. */
export function failureOf(fault: Fault, outside?: string): Failure {
  const [code, message, details]: [FailureCode, string, FailureDetails?] = FAULTS[fault];
  return new Failure(code, message, { ...details, outside });
}
