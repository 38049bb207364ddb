// What a handler throws, which `asFailure` reads. They are native errors, since applications extend, clone and report them.
import { type FailureCode, type FailureDetails, MARK } from '../base/failures.js';

/** A refusal that the model may read and act on (422). Pass outside text in its message through `quote`. */
export class ToolError extends Error {
  override name = 'ToolError';
  readonly [MARK] = true;
  readonly code: FailureCode = 'unprocessable';
  readonly details: FailureDetails = { verdict: 'not_done', isRefusal: true };
}

/** What a stub throws until it is written (501). */
export class NotImplemented extends Error {
  override name = 'NotImplemented';
  readonly [MARK] = true;
  readonly code: FailureCode = 'not_implemented';
  readonly details: FailureDetails = { verdict: 'not_done' };

  constructor(message = 'This tool is not implemented yet.') {
    super(message);
  }
}
