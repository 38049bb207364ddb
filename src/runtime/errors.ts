import { Failure } from '../base/failures.js';

/** A refusal that the model may read and act on (422). Pass outside text in its message through `quote`. */
export class ToolError extends Failure {
  override name = 'ToolError';
  declare readonly stack?: string;
  declare readonly cause?: unknown;

  constructor(message: string, options?: ErrorOptions) {
    super('unprocessable', message, { verdict: 'not_done', isRefusal: true });
    if (options && 'cause' in options) this.cause = options.cause;
    Error.captureStackTrace(this, new.target);
  }
}

/** What a stub throws until it is written (501). */
export class NotImplemented extends Failure {
  override name = 'NotImplemented';

  constructor(message = 'This tool is not implemented yet.') {
    super('not_implemented', message, { verdict: 'not_done' });
  }
}
