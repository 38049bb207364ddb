import { Failure } from '../base/failures.js';
import { rateLimited } from './failures.js';
import type { RawReply, Reply } from './messages.js';
import { textOf } from './replies.js';
import { retryAfterMsOf } from './retry-after.js';

const RETRYABLE = [408, 502, 503, 504];
const DEAD_TOKEN = /"error":\s*"(invalid_(auth|token)|token_(revoked|expired))"/;
const TEMPORARY = [401, 403, 407, 408, 423, 425];

/** Whether the status says that the request was not acted on. A proxy also gives a bare 503 when it loses a service in mid-call. */
export function isDeclined({ status, headers }: RawReply): boolean {
  return (status >= 400 && status < 500) || (status === 503 && headers['retry-after'] !== undefined);
}

/** Whether the service is over a limit or overloaded, whatever the body says. Some give a 403 for their rate limit. */
export function asksToWait({ status, headers }: RawReply): boolean {
  return status === 429 || ((status === 403 || status === 503) && retryAfterMsOf(headers) !== undefined);
}

/** Whether the answer is about the credential or the moment, so that the same request may succeed later. */
export function isTemporary(answer: RawReply): boolean {
  return (
    TEMPORARY.includes(answer.status) || asksToWait(answer) || (isDeclined(answer) && 'retry-after' in answer.headers)
  );
}

/** Some services, such as Slack, refuse a token in a short reply with status 200. */
export function reportsInvalidToken({ status, body }: RawReply): boolean {
  return status === 200 && body.length < 500 && DEAD_TOKEN.test(body.toString());
}

/** A 4xx is a refusal that the model may act on. Any other status that is not a success is the service's failure. */
export function failureOfStatus(reply: Reply): Failure | undefined {
  const { status } = reply;
  if (status >= 200 && status < 300) return undefined;
  const outside = reply.body.length > 0 ? textOf(reply) : undefined;
  const isRetryable = RETRYABLE.includes(status);
  if (status < 400 || status >= 500 || status === 408)
    return new Failure('upstream_error', `The service failed with status ${status}.`, {
      outside,
      isRetryable,
      retryAfterMs: isRetryable ? retryAfterMsOf(reply.headers) : undefined,
    });
  if (asksToWait(reply)) return rateLimited(retryAfterMsOf(reply.headers), outside);
  return new Failure('unprocessable', `The service refused the request with status ${status}.`, {
    outside,
    isRefusal: !isTemporary(reply),
    retryAfterMs: 'retry-after' in reply.headers ? retryAfterMsOf(reply.headers) : undefined,
  });
}

export function refuseStatus(reply: Reply): void {
  const failure = failureOfStatus(reply);
  if (failure) throw failure;
}
