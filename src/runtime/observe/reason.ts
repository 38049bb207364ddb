import { type Failure, type FailureCode, INVALID_ARGUMENTS } from '../../base/failures.js';

/** Their messages are toolc's, about the credential, the key or the server. */
const OWN_CODES = new Set<FailureCode>([
  'unauthorized',
  'rate_limit_exceeded',
  'quota_exceeded',
  'idempotency_key_required',
  'idempotency_key_reused',
  'timeout',
]);

/** The message, unless a tool, a service or a script may have written it: theirs can quote arguments and results. */
export function auditableMessage({ code, message, details }: Failure): string | undefined {
  const isOwn = OWN_CODES.has(code) || details.needs || message.startsWith(INVALID_ARGUMENTS);
  // Further lines hold a schema, a script's calls or text from outside.
  return isOwn ? message.split('\n', 1)[0] : undefined;
}
