import { asFailure, Failure } from '../base/failures.js';
import { SetupError } from '../base/setup-error.js';
import { SecretUnavailable } from '../store/cipher.js';
import { StoreUnavailable } from '../store/store.js';
import type { Log } from './log.js';

export const INTERNAL_ERROR = new Failure('internal_error', 'The server could not complete the request.');
const UNAVAILABLE = new Failure(
  'service_unavailable',
  'The server cannot reach its store. Nothing ran: try again shortly.',
);

/** Logs what toolc itself threw while answering, and gives what the caller may be told of it. */
export function failureFromError(error: unknown, requestId: string, log: Log): Failure {
  const failure = asFailure(error);
  if (failure) return failure;
  if (error instanceof SecretUnavailable) return new Failure('service_unavailable', error.message);
  const isOfStore = error instanceof StoreUnavailable || error instanceof SetupError;
  log.error('The request failed', { request_id: requestId, error: isOfStore ? error.message : error });
  return isOfStore ? UNAVAILABLE : INTERNAL_ERROR;
}

/** Rethrows an error from sealing or opening a service's credentials. A missing or wrong secret becomes the call's failure. */
export function explainSecret(error: unknown): never {
  throw error instanceof SecretUnavailable ? new Failure('upstream_error', error.message) : error;
}
