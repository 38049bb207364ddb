import { randomUUID } from 'node:crypto';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { Failure } from '../catalog/failures.js';
import { DEEPEST_ARGUMENT, findExcess, parseJson } from '../catalog/json-text.js';
import type { Caller } from '../runtime/caller.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Gives `undefined` for no text at all. */
export function parseBody(bytes: Uint8Array | string): unknown {
  try {
    const text = typeof bytes === 'string' ? bytes : utf8.decode(bytes);
    return text.trim() === '' ? undefined : parseJson(text);
  } catch (error) {
    return new Failure('bad_request', `The body is not JSON: ${(error as Error).message}`);
  }
}

export function tooLarge(limit: number): Failure {
  return new Failure('payload_too_large', `The body is larger than ${limit} bytes.`);
}

/** A request with what Express and the Fastify plugin add to it. */
export interface Incoming extends IncomingMessage {
  body?: unknown;
  originalUrl?: string;
  /** The path that the application has mounted toolc at. */
  baseUrl?: string;
  fastify?: unknown;
}

/** A body that a framework has read. It goes through the same parser, which also leaves the application's copy alone. */
function reparse({ body, headers }: Incoming, limit: number): unknown {
  if (body === undefined && (headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > 0)) {
    throw new Error("The request's body was read before toolc got it. In Fastify, use app.register(tools.fastify).");
  }
  if (findExcess(body, DEEPEST_ARGUMENT + 10)) return body;
  const text = typeof body === 'string' || body instanceof Uint8Array ? body : (JSON.stringify(body) ?? '');
  return Buffer.byteLength(text) > limit ? tooLarge(limit) : parseBody(text);
}

/** One request and its answer. */
export class Exchange {
  readonly id: string = randomUUID();
  /** Names and values in turn: the form that Node writes without building a table of them first. */
  readonly headers: string[] = ['x-request-id', this.id];
  /** Once the credential has been read. */
  caller: Caller | undefined;

  constructor(
    readonly request: Incoming,
    readonly response: ServerResponse,
    /** The parts of the URL: the path that toolc is served under, the path below that, and what follows the `?`. */
    readonly base: string,
    readonly path: string,
    readonly query: string,
  ) {}

  get idempotencyKey(): string | Failure | undefined {
    const key = this.request.headers['idempotency-key'];
    if (key === undefined || (typeof key === 'string' && /^[!-~]{1,255}$/.test(key))) return key;
    return new Failure('bad_request', 'Idempotency-Key must be 1 to 255 visible ASCII characters.');
  }

  markReplayed(): void {
    this.headers.push('x-idempotent-replayed', 'true');
  }

  setHeader(name: string, value: string): void {
    const index = this.headers.indexOf(name);
    if (index < 0) this.headers.push(name, value);
    else this.headers[index + 1] = value;
  }

  /** The parsed body, `undefined` for an empty one, or a `Failure`. */
  readJson(limit: number): Promise<unknown> {
    const { request } = this;
    return new Promise((resolve) => {
      if (Number(request.headers['content-length']) > limit) return resolve(tooLarge(limit));
      if (request.readableEnded) return resolve(reparse(request, limit));
      const chunks: Buffer[] = [];
      let size = 0;
      request.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= limit) chunks.push(chunk);
        else resolve(tooLarge(limit));
      });
      request.on(
        'end',
        () => size <= limit && resolve(parseBody(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks))),
      );
      request.on('error', () => resolve(new Failure('bad_request', 'The body was cut short.')));
    });
  }

  json(status: number, body: string | Buffer): void {
    this.headers.push('content-type', 'application/json', 'content-length', String(Buffer.byteLength(body)));
    this.response.writeHead(status, this.headers).end(body);
  }

  /** Answers with prepared bytes inside a JSON envelope, without copying them. */
  jsonAround(before: string, bytes: Buffer, after: string): void {
    const length = Buffer.byteLength(before) + bytes.length + Buffer.byteLength(after);
    this.headers.push('content-type', 'application/json', 'content-length', String(length));
    this.response.writeHead(200, this.headers).cork();
    this.response.write(before);
    this.response.write(bytes);
    this.response.end(after);
  }

  fail({ status, message, code }: Failure): void {
    this.json(status, JSON.stringify({ error: STATUS_CODES[status], message, code, request_id: this.id }));
  }
}
