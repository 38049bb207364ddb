import type { IncomingMessage } from 'node:http';
import { stringify } from 'node:querystring';
import { Failure } from '../../base/failures.js';
import type { Lease } from '../../limits/lease.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import { CUT_SHORT, parseBody, TOO_DEEP, tooLarge } from '../http/body.js';

/** A request with what Express and the Fastify plugin add to it. */
export interface Incoming extends IncomingMessage {
  body?: unknown;
  /** The path that the application has mounted toolc at. */
  baseUrl?: string;
  fastify?: unknown;
}

const FORM = /^(application\/x-www-form-urlencoded|multipart\/)/i;
/** An integer that `parseJson` refuses, and that `JSON.stringify` writes in digits. */
const INEXACT = 2 ** 53;

/** A body that a framework has read. It goes through the same parser, which also leaves the application's copy alone. */
export function reparse({ body, headers, readableDidRead }: Incoming, limit: number, lease?: Lease): unknown {
  if (body === undefined && readableDidRead) {
    throw new Error(
      "The request's body was read before toolc got it. Pass it as the third argument, or in Fastify use app.register(tools.fastify).",
    );
  }
  if (typeof body === 'string' || body instanceof Uint8Array)
    return Buffer.byteLength(body) > limit ? tooLarge(limit) : parseBody(body, limit, lease);
  if (readableDidRead && FORM.test(headers['content-type'] ?? ''))
    return new Failure('bad_request', 'The body was read as a form. Send it with "Content-Type: application/json".');
  try {
    const text = JSON.stringify(body, markInexact) ?? '';
    return Buffer.byteLength(text) > limit ? tooLarge(limit) : parseBody(text, limit, lease);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return TOO_DEEP;
  }
}

/** The bytes of a body that a framework has read, as near as they can be had. */
export function rewrite({ body = '', headers }: Incoming, limit: number): Buffer | Failure {
  const write = FORM.test(headers['content-type'] ?? '') ? stringify : JSON.stringify;
  const bytes = Buffer.from(typeof body === 'string' || body instanceof Uint8Array ? body : write(body as never));
  return bytes.length > limit ? tooLarge(limit) : bytes;
}

/** The digits that were sent are gone, so any number that may have been rounded is taken to have been. */
function markInexact(_key: string, value: unknown): unknown {
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  const size = Math.abs(Number(value));
  // From 2^46 a double cannot hold cents.
  return size < (Number.isInteger(size) ? INEXACT : 2 ** 46) ? Number(value) : INEXACT;
}

/** Reads a body once its caller has room for it, and parses it in the caller's turn. `ifRead` is for one that a framework has read. */
export function readBody<T>(
  request: Incoming,
  limit: number,
  lease: Lease | undefined,
  parse: (bytes: Buffer, limit: number, lease?: Lease) => T,
  ifRead: (request: Incoming, limit: number, lease?: Lease) => T,
): Promise<T | Failure> {
  const declared = Number(request.headers['content-length']);
  if (declared > limit) return Promise.resolve(tooLarge(limit));
  // What is left of a body that something else has begun to read could pass for an empty one.
  if (request.readableEnded || request.readableDidRead) {
    const turn = declared < SMALL_BYTES ? undefined : lease?.turn();
    return Promise.resolve(turn).then((refusal) => refusal ?? ifRead(request, limit, lease));
  }
  return new Promise((resolve) => {
    if (request.destroyed) return resolve(CUT_SHORT);
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    const refuse = (failure: Failure) => {
      chunks = undefined;
      resolve(failure);
    };
    const finish = (refusal?: Failure) => {
      if (refusal || !chunks) return refuse(refusal ?? CUT_SHORT);
      const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      chunks = undefined;
      resolve(parse(bytes, limit, lease));
    };
    request.on('data', (data: Buffer | string) => {
      if (!chunks) return;
      const chunk = typeof data === 'string' ? Buffer.from(data, request.readableEncoding ?? 'utf8') : data;
      const wasSmall = size < SMALL_BYTES;
      size += chunk.length;
      if (size > limit) return refuse(tooLarge(limit));
      chunks.push(chunk);
      // Room is taken for all of it at once: bodies that each held a part could only end one at a time.
      const room = wasSmall && size >= SMALL_BYTES && lease?.roomForBody(declared || limit);
      if (!room) return;
      request.pause();
      void room.then((refusal) => {
        if (refusal) refuse(refusal);
        request.resume();
      });
    });
    request.on('end', () => {
      // HTTP/2 ends the body of a stream that was reset, as if that were all of it.
      if (request.aborted) return refuse(CUT_SHORT);
      const turn = chunks && size >= SMALL_BYTES && lease?.turnToParse(chunks);
      if (turn) void turn.then(finish);
      else finish();
    });
    request.on('error', () => refuse(CUT_SHORT));
    if (request.isPaused()) request.resume();
  });
}
