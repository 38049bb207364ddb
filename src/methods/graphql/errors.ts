import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { rateLimited } from '../../outbound/failures.js';

/** GraphQL defines no codes. These are the ones that the common servers give. */
const RATE_LIMITED = /^(THROTTLED|RATE_?LIMIT(ED|_EXCEEDED)?|TOO_MANY_REQUESTS)$/i;
const SERVERS_FAULT =
  /^(INTERNAL(_SERVER)?_?ERROR|INTERNAL|SERVICE_UNAVAILABLE|UNAVAILABLE|TIMEOUT|DOWNSTREAM_SERVICE_ERROR|UNEXPECTED)$/i;
/** Some servers give no code, and no `data` either, when they break down in the middle of an operation. */
const WORDS_OF_FAULT = /^(something went wrong|internal (server )?error|(an )?unexpected error)|\btimed out\b/i;
const OF_CREDENTIAL = /^(UNAUTHENTICATED|UNAUTHORIZED|FORBIDDEN|ACCESS_DENIED|PERMISSION_DENIED)$/i;
const OF_REQUEST =
  /^(BAD_USER_INPUT|BAD_REQUEST|NOT_FOUND|UNPROCESSABLE|GRAPHQL_(PARSE|VALIDATION)_FAILED|ValidationError)$/i;

function hasCode(error: unknown, codes: RegExp): boolean {
  const places = [['extensions', 'code'], ['extensions', 'classification'], ['extensions', 'errorType'], ['type']];
  return places.some((place) => codes.test(String(valueAt(error, place))));
}

function isServersFault(error: unknown): boolean {
  return hasCode(error, SERVERS_FAULT) || WORDS_OF_FAULT.test(String(valueAt(error, ['message'])));
}

export function hasValue(data: unknown): data is JsonObject {
  return isObject(data) && Object.values(data).some((it) => it !== null);
}

export function messagesOf(errors: unknown[]): string {
  return errors.map((it) => valueAt(it, ['message']) ?? JSON.stringify(it)).join('; ');
}

/**
 * Whether no field can have been carried out. A reply without `data` was never executed. A null may stand for a field
 * that was done and whose result then failed, unless the error is at that very field and its code turns the request down.
 */
function wasNotExecuted(data: unknown, errors: unknown[]): boolean {
  const depthOf = (error: unknown) => [valueAt(error, ['path']) ?? []].flat().length;
  const isTurnedDown = (error: unknown) =>
    depthOf(error) <= 1 && [RATE_LIMITED, OF_CREDENTIAL, OF_REQUEST].some((codes) => hasCode(error, codes));
  const isOfRequest = (error: unknown) => data === undefined && depthOf(error) === 0 && !isServersFault(error);
  return !hasValue(data) && errors.every((error) => isOfRequest(error) || isTurnedDown(error));
}

/** The failure of an operation that has errors and no result to give, and whether it is known to have done nothing. */
export function failureOfErrors(
  data: unknown,
  errors: unknown[],
  outside: string,
  waitMs: number | undefined,
): [Failure, boolean] {
  const some = (codes: RegExp) => errors.some((error) => hasCode(error, codes));
  const didNothing = wasNotExecuted(data, errors);
  if (!hasValue(data) && some(RATE_LIMITED)) return [rateLimited(waitMs, outside), didNothing];
  const message = `The service answered ${hasValue(data) ? 'in part, ' : ''}with errors.`;
  const code = !hasValue(data) && !didNothing && errors.some(isServersFault) ? 'upstream_error' : 'unprocessable';
  return [new Failure(code, message, { outside, isRefusal: didNothing && !some(OF_CREDENTIAL) }), didNothing];
}
