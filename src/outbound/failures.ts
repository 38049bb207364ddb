import { Failure } from '../base/failures.js';

/** An argument that cannot be put in its place. */
export function unsendable(name: string, reason: string): Failure {
  return new Failure('unprocessable', `${name} cannot be sent: ${reason}.`);
}

/** A fault in the server's own settings, found before anything is sent. */
export function notSetUp(reason: string): Failure {
  return new Failure('upstream_error', `The server is not set up for this tool: ${reason}.`);
}

/** A service that names no wait is not asked again: that would only spend more of its limit. */
export function rateLimited(retryAfterMs: number | undefined, outside?: string): Failure {
  const details = { outside, retryAfterMs, isRetryable: retryAfterMs !== undefined };
  return new Failure('upstream_rate_limited', 'The service is over its rate limit or quota.', details);
}

export const MAX_REPLY_BYTES = 10 * 1024 * 1024;

export function tooLarge(largest = MAX_REPLY_BYTES): Failure {
  return new Failure('upstream_error', `The reply is larger than ${largest / 2 ** 20} MB. Ask for less.`);
}
