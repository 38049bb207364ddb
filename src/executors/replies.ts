import { parseKeepingDigits } from '../catalog/json-text.js';
import { Bytes, ExecutionError } from './execution.js';
import type { Reply } from './outbound/client.js';

const utf8 = new TextDecoder();
const PASSING = [502, 503, 504];

function mediaTypeOf(reply: Reply): string {
  return /^[^;\s]*/.exec(String(reply.headers['content-type'] ?? ''))?.[0].toLowerCase() ?? '';
}

export function textOf(reply: Reply): string {
  const charset = /charset="?([\w-]+)/i.exec(String(reply.headers['content-type']))?.[1];
  try {
    return (charset && !/^utf-?8$/i.test(charset) ? new TextDecoder(charset) : utf8).decode(reply.body);
  } catch {
    // The status of a failure matters more than its exact words.
    if (reply.status >= 300) return utf8.decode(reply.body);
    throw new ExecutionError('upstream_error', 'The reply is in an unknown character set.');
  }
}

/** A 4xx is a refusal that the model may act on. Any other status that is not a success is the service's failure. */
export function refuseStatus(reply: Reply): void {
  const { status } = reply;
  if (status >= 200 && status < 300) return;
  const outside = reply.body.length > 0 ? textOf(reply) : undefined;
  if (status >= 400 && status < 500)
    throw new ExecutionError('unprocessable', `The service refused the request with status ${status}.`, { outside });
  throw new ExecutionError('upstream_error', `The service failed with status ${status}.`, {
    outside,
    isPassing: PASSING.includes(status),
  });
}

/** An integer beyond 2^53 becomes a string of its digits. */
export function jsonOf(reply: Reply): unknown {
  const text = textOf(reply);
  try {
    return parseKeepingDigits(text);
  } catch {
    throw new ExecutionError('upstream_error', 'The reply is not JSON, or was cut off.', { outside: text });
  }
}

/** JSON, text or bytes, by the reply's media type. No body is null. */
export function contentOf(reply: Reply): unknown {
  if (reply.body.length === 0) return null;
  const type = mediaTypeOf(reply);
  if (/[/+]json$/.test(type)) return jsonOf(reply);
  if (!/^$|^text\/|xml$|yaml$|json|javascript|urlencoded/.test(type)) return new Bytes(reply.body, type);
  if (type !== '') return textOf(reply);
  try {
    return jsonOf(reply);
  } catch {
    return textOf(reply);
  }
}
