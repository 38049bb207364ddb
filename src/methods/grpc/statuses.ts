import { type Metadata, type ServiceError, status } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { Failure } from '../../base/failures.js';
import { count } from '../../base/words.js';
import { MAX_REPLY_BYTES, rateLimited, tooLarge } from '../../outbound/failures.js';
import { retryAfterMsOf } from '../../outbound/retry-after.js';
import { unreachable } from './channels.js';

/** The statuses that judge the request itself. */
const REFUSALS = [
  status.INVALID_ARGUMENT,
  status.NOT_FOUND,
  status.ALREADY_EXISTS,
  status.FAILED_PRECONDITION,
  status.OUT_OF_RANGE,
];
/** The other statuses that stand for an HTTP 4xx: the same request may succeed later. */
const TEMPORARY = [status.PERMISSION_DENIED, status.UNAUTHENTICATED, status.ABORTED];
/** gRPC's libraries also give `RESOURCE_EXHAUSTED` for a message that is too large, which may be the reply, and for a stream that was reset. */
const OF_TRANSPORT =
  /message (larger|too large|that decompresses|exceeds)|larger than max|exceeds maximum size|metadata size|^Bandwidth exhausted|ENHANCE_YOUR_CALM/i;

/** As much of `google.rpc.Status` and `google.rpc.RetryInfo` as holds a wait. */
const DETAILS = protobuf.parse(`syntax = "proto3";
  message Status { message Any { string type = 1; bytes value = 2; } repeated Any details = 3; }
  message RetryInfo { message Duration { uint32 seconds = 1; uint32 nanos = 2; } Duration delay = 1; }`).root;

function retryInfoIn(bytes: Buffer): number | undefined {
  try {
    const { details } = DETAILS.lookupType('Status').decode(bytes).toJSON();
    const { value } = details.find((it: { type: string }) => it.type.endsWith('/google.rpc.RetryInfo'));
    const { delay } = DETAILS.lookupType('RetryInfo').decode(Buffer.from(value, 'base64')).toJSON();
    return (delay.seconds ?? 0) * 1000 + (delay.nanos ?? 0) / 1e6;
  } catch {
    // The status stands without its details.
    return undefined;
  }
}

function waitOf(metadata: Metadata): number | undefined {
  const text = (name: string) => metadata.get(name).map(String);
  const [details] = metadata.get('grpc-status-details-bin');
  return (
    (details instanceof Buffer ? retryInfoIn(details) : undefined) ??
    retryAfterMsOf({ 'retry-after-ms': text('grpc-retry-pushback-ms'), 'retry-after': text('retry-after') })
  );
}

/** Whether the status says that the request was not acted on. */
export function isDeclined({ code, details, metadata }: ServiceError): boolean {
  if (code === status.RESOURCE_EXHAUSTED) return !OF_TRANSPORT.test(details);
  if (code === status.UNAVAILABLE) return waitOf(metadata) !== undefined;
  return code === status.UNIMPLEMENTED || REFUSALS.includes(code) || TEMPORARY.includes(code);
}

/** `received` is the number of messages that a stream gave first. */
export function failureOfStatus(error: ServiceError, received: number): Failure {
  const { code, details, metadata } = error;
  const outside = details || undefined;
  if (code === status.RESOURCE_EXHAUSTED) {
    if (!OF_TRANSPORT.test(details)) return rateLimited(waitOf(metadata), outside);
    if (details.startsWith('Received') && details.includes(String(MAX_REPLY_BYTES))) return tooLarge();
  }
  const isRetryable = code === status.UNAVAILABLE;
  // These details come from the library, and hold an internal address.
  if (isRetryable && /^(No connection established|Name resolution failed)/.test(details)) return unreachable();
  const isRefusal = REFUSALS.includes(code);
  const isCallers = isRefusal || TEMPORARY.includes(code);
  const what =
    received > 0
      ? `The stream was cut off after ${count(received, 'message')}`
      : `The service ${isCallers ? 'refused the request' : 'failed'}`;
  return new Failure(isCallers ? 'unprocessable' : 'upstream_error', `${what} with status ${status[code] ?? code}.`, {
    outside,
    isRefusal: isRefusal && received === 0,
    isRetryable,
    retryAfterMs: isRetryable ? waitOf(metadata) : undefined,
  });
}
