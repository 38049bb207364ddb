// What a handler throws, which `asFailure` reads. They are native errors, since applications extend, clone and report them.
import { type Failure, type FailureCode, type FailureDetails, MARK, type Verdict } from '../base/failures.js';
import { quote } from './fence.js';
import { asHandlerFailure, verdictOf } from './verdict.js';

/** A refusal that the model may read and act on (422). Pass outside text in its message through `quote`. */
export class ToolError extends Error {
  override name = 'ToolError';
  readonly [MARK] = true;
  readonly code: FailureCode = 'unprocessable';
  readonly details: FailureDetails = { verdict: 'not_done', isRefusal: true };
}

/** A service that the tool depends on has failed (502). `text` may be its own words: it is shortened and fenced. */
export class UpstreamError extends Error {
  override name = 'UpstreamError';
  readonly [MARK] = true;
  readonly code: FailureCode = 'upstream_error';
  readonly details: FailureDetails = {};

  constructor(text = '', options?: ErrorOptions) {
    super(`A service that the tool depends on failed.${text ? quote(String(text)) : ''}`, options);
  }
}

/** What `context.call` and `callTool` reject with. A handler that does not catch it fails in the same way. */
export class CallError extends Error {
  override name = 'CallError';
  readonly code: FailureCode;
  /** The HTTP status of `code`. */
  readonly status: number;
  /** Whether the tool that was called had its effect. */
  readonly verdict: Verdict;
  readonly details: FailureDetails;

  constructor(
    readonly tool: string,
    failure: Failure,
    options?: ErrorOptions,
  ) {
    const { code, status, message, details } = asHandlerFailure(failure);
    super(`The call of ${tool} failed: ${message}`, options);
    this.code = code;
    this.status = status;
    this.verdict = verdictOf(failure);
    this.details = details;
    // The name of a hidden tool is for the log, and a 404 would tell the caller that the outer tool is missing.
    if (code !== 'not_found') Object.defineProperty(this, MARK, { value: true });
  }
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
