import { Failure } from '../base/failures.js';
import { MAX_UNSPLIT_LENGTH, outlineOf, parseInPieces } from '../base/json-pieces.js';
import { JsonReadError, parseKeepingDigits } from '../base/json-text.js';
import { essenceOf } from '../base/media-types.js';
import type { Lease } from '../limits/lease.js';
import { MAX_CONTAINERS, MAX_MEMBERS } from '../limits/limits.js';
import { charsetOf, decode } from './charsets.js';
import type { Reply } from './messages.js';

/** A result that is not text. */
export class Bytes {
  constructor(
    readonly bytes: Uint8Array,
    readonly mimeType: string,
  ) {}
}

const charsetIn = ({ body, headers }: Reply) => charsetOf(body, String(headers['content-type']));

/** The reply's text, unless its bytes are not text in its character set. */
export function exactTextOf(reply: Reply): string | undefined {
  return decode(reply.body, charsetIn(reply));
}

export function textOf(reply: Reply): string {
  const text = exactTextOf(reply);
  if (text !== undefined) return text;
  // The status of a failure matters more than its exact words.
  if (reply.status >= 300) return reply.body.toString();
  throw new Failure('upstream_error', 'The reply is not valid in its character set, or that set is unknown.');
}

/** A number that a double would change becomes a string of its digits. Other callers go on while a long reply is read. */
export function jsonOf(reply: Reply): Promise<unknown> {
  return parseReply(textOf(reply), reply.lease);
}

export async function parseReply(text: string, lease: Lease | undefined): Promise<unknown> {
  try {
    if (text.length <= MAX_UNSPLIT_LENGTH) return parseKeepingDigits(text);
    const outline = outlineOf(text);
    if (outline.containers > MAX_CONTAINERS)
      throw new JsonReadError(`holds more than ${MAX_CONTAINERS} objects and arrays`);
    if (outline.widest > MAX_MEMBERS) throw new JsonReadError(`holds an object of more than ${MAX_MEMBERS} members`);
    return await parseInPieces(text, outline, parseKeepingDigits, () => lease?.pause());
  } catch (error) {
    const flaw = error instanceof JsonReadError ? error.flaw : 'is not JSON, or was cut off';
    throw new Failure('upstream_error', `The reply ${flaw}.`, { outside: text });
  }
}

/** JSON, text or bytes, by the reply's media type. No body is null. */
export async function contentOf(reply: Reply): Promise<unknown> {
  if (reply.body.length === 0) return null;
  const type = essenceOf(String(reply.headers['content-type'] ?? ''));
  if (/[/+-]json(-[\d.]+)?$/.test(type)) return await jsonOf(reply);
  if (!/^$|^text\/|xml$|yaml$|json|javascript|urlencoded/.test(type)) return new Bytes(reply.body, type);
  if (type !== '') return textOf(reply);
  try {
    return await jsonOf(reply);
  } catch {
    return exactTextOf(reply) ?? new Bytes(reply.body, 'application/octet-stream');
  }
}
