import type { FailureCode, FailureDetails } from '../base/failures.js';

/** Marks an error as meant for the caller. `instanceof` would miss one from a second copy of toolc. */
const ANSWER = Symbol.for('toolc.answer');

/** An error whose message the caller may read, unlike any other that a handler throws. */
export class AnswerError extends Error {
  readonly [ANSWER] = true;
  readonly details: FailureDetails;

  constructor(
    readonly code: FailureCode,
    message: string,
    options?: ErrorOptions & FailureDetails,
  ) {
    super(message, options);
    const { verdict, isRefusal, retryAfter, needs } = options ?? {};
    this.details = { verdict, isRefusal, retryAfter, needs };
  }
}

/** A refusal that the model may read and act on (422). Pass outside text in its message through `quote`. */
export class ToolError extends AnswerError {
  override name = 'ToolError';

  constructor(message: string, options?: ErrorOptions) {
    super('unprocessable', message, { ...options, verdict: 'not_done', isRefusal: true });
  }
}

/** What a stub throws until it is written (501). */
export class NotImplemented extends AnswerError {
  override name = 'NotImplemented';

  constructor(message = 'This tool is not implemented yet.') {
    super('not_implemented', message, { verdict: 'not_done' });
  }
}

export function isAnswerError(error: unknown): error is AnswerError {
  return typeof error === 'object' && error !== null && ANSWER in error;
}
