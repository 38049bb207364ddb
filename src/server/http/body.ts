import { Failure } from '../../base/failures.js';
import { MAX_UNSPLIT_LENGTH, type Outline, outlineOf, parseInPieces } from '../../base/json-pieces.js';
import { JsonReadError, MAX_ARGUMENT_DEPTH, parseJson } from '../../base/json-text.js';
import type { Lease } from '../../limits/lease.js';
import { bodyScale, MAX_MEMBERS, MAX_VALUES } from '../../limits/limits.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });
export const CUT_SHORT = new Failure('bad_request', 'The body was cut short.');
export const TOO_DEEP = new Failure(
  'payload_too_large',
  `The body is nested deeper than ${MAX_ARGUMENT_DEPTH} levels.`,
);

const notJson = (error: unknown) =>
  new Failure('bad_request', `The body is not JSON: ${(error as Error).message}`, {
    unquoted: error instanceof JsonReadError ? `The body is not JSON: it ${error.flaw}.` : 'The body is not JSON.',
  });

/** Gives `undefined` for no text at all. With a `lease`, a long text gives a promise, and other callers go on meanwhile. */
export function parseBody(bytes: Uint8Array | string, limit: number, lease?: Lease): unknown {
  try {
    const text = typeof bytes === 'string' ? bytes : utf8.decode(bytes);
    if (text.trim() === '') return undefined;
    return text.length > MAX_UNSPLIT_LENGTH ? parseLong(text, limit, lease) : parseJson(text);
  } catch (error) {
    return notJson(error);
  }
}

function parseLong(text: string, limit: number, lease: Lease | undefined): unknown {
  let outline: Outline;
  try {
    outline = outlineOf(text);
  } catch (error) {
    return error instanceof JsonReadError ? TOO_DEEP : notJson(error);
  }
  const [values, members] = [MAX_VALUES * bodyScale(limit), MAX_MEMBERS * bodyScale(limit)];
  if (outline.containers + outline.members > values)
    return new Failure('payload_too_large', `The body holds more than ${values} objects, arrays and members.`);
  if (outline.widest > members)
    return new Failure('payload_too_large', `The body holds an object of more than ${members} members.`);
  if (!lease) return parseJson(text);
  return parseInPieces(text, outline, parseJson, () => lease.pause()).catch(notJson);
}

export function tooLarge(limit: number): Failure {
  return new Failure('payload_too_large', `The body is larger than ${limit} bytes.`);
}
