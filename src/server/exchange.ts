import { randomUUID } from 'node:crypto';
import { type IncomingMessage, ServerResponse, STATUS_CODES } from 'node:http';
import { stringify } from 'node:querystring';
import { Failure } from '../catalog/failures.js';
import { isObject } from '../catalog/json.js';
import { DEEPEST_ARGUMENT, parseJson } from '../catalog/json-text.js';
import type { Caller } from '../runtime/caller.js';
import { hostOf, LOOPBACK_HOST } from './origin.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });
const CUT_SHORT = new Failure('bad_request', 'The body was cut short.');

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
  /** The path that the application has mounted toolc at. */
  baseUrl?: string;
  fastify?: unknown;
}

const FORM = /^(application\/x-www-form-urlencoded|multipart\/)/i;
/** An integer that `parseJson` refuses, and that `JSON.stringify` writes in digits. */
const INEXACT = 2 ** 53;

/** A body that a framework has read. It goes through the same parser, which also leaves the application's copy alone. */
function reparse({ body, headers, readableDidRead }: Incoming, limit: number): unknown {
  if (body === undefined && readableDidRead) {
    throw new Error(
      "The request's body was read before toolc got it. Pass it as the third argument, or in Fastify use app.register(tools.fastify).",
    );
  }
  if (typeof body === 'string' || body instanceof Uint8Array)
    return Buffer.byteLength(body) > limit ? tooLarge(limit) : parseBody(body);
  if (readableDidRead && FORM.test(headers['content-type'] ?? ''))
    return new Failure('bad_request', 'The body was read as a form. Send it with "Content-Type: application/json".');
  try {
    const text = JSON.stringify(body, markInexact) ?? '';
    return Buffer.byteLength(text) > limit ? tooLarge(limit) : parseBody(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return new Failure('payload_too_large', `The body is nested deeper than ${DEEPEST_ARGUMENT} levels.`);
  }
}

/** The digits that were sent are gone, so any number that may have been rounded is taken to have been. */
function markInexact(_key: string, value: unknown): unknown {
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  return Math.abs(Number(value)) < INEXACT ? Number(value) : INEXACT;
}

/** One request and its answer. */
export class Exchange {
  readonly id: string = randomUUID();
  readonly began = performance.now();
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
    private readonly publicUrl: URL | undefined,
  ) {}

  /** The address that toolc's routes are below, as clients see it. Any `Host` but a loopback one could be made up. */
  get site(): string | undefined {
    const { publicUrl, base } = this;
    if (publicUrl) return publicUrl.origin + (publicUrl.pathname.replace(/\/+$/, '') || base);
    const host = hostOf(this.request.headers);
    const site = `http://${host.toLowerCase()}${base}`;
    return LOOPBACK_HOST.test(host) && /^[!#-[\]-~]*$/.test(base) && URL.canParse(site) ? site : undefined;
  }

  /** Says what credential is wanted (RFC 6750), and with `isOAuth` where a client learns how to get one (RFC 9728). */
  challenge(parameters: Record<string, string | undefined>, isOAuth = true): void {
    const resource = this.path.startsWith('/v1/mcp') ? '/v1/mcp' : '';
    const metadata = isOAuth && this.site ? `${this.site}/.well-known/oauth-protected-resource${resource}` : undefined;
    const given = Object.entries({ resource_metadata: metadata, ...parameters }).filter(([, value]) => value);
    this.headers.push(
      'www-authenticate',
      `Bearer ${given.map(([name, value]) => `${name}="${value}"`).join(', ')}`.trim(),
    );
  }

  /** The scopes that the caller's token must be granted afresh to get past `failure`, if it can be granted them. */
  scopesToAskFor({ particulars: { needs } }: Failure): string[] | undefined {
    const { scopes = [], grantable } = this.caller ?? {};
    if (!needs || !grantable) return undefined;
    const ways = Array.isArray(needs) ? [needs] : needs.anyOf.map((scope) => [scope]);
    const way = ways.find((it) => it.every((scope) => grantable.includes(scope)));
    return way && [...new Set([...scopes, ...way])];
  }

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
    return this.#read(limit, parseBody, reparse);
  }

  readForm(limit: number): Promise<URLSearchParams | Failure> {
    const parse = (body: unknown) =>
      new URLSearchParams(isObject(body) && !Buffer.isBuffer(body) ? stringify(body as never) : String(body));
    return this.#read(limit, parse, ({ body }) => parse(body));
  }

  #read<T>(
    limit: number,
    parse: (bytes: Buffer) => T,
    ifRead: (request: Incoming, limit: number) => T,
  ): Promise<T | Failure> {
    const { request } = this;
    return new Promise((resolve) => {
      if (Number(request.headers['content-length']) > limit) return resolve(tooLarge(limit));
      // What is left of a body that something else has begun to read could pass for an empty one.
      if (request.readableEnded || request.readableDidRead) return resolve(ifRead(request, limit));
      if (request.destroyed) return resolve(CUT_SHORT);
      const chunks: Buffer[] = [];
      let size = 0;
      request.on('data', (data: Buffer | string) => {
        const chunk = typeof data === 'string' ? Buffer.from(data, request.readableEncoding ?? 'utf8') : data;
        size += chunk.length;
        if (size <= limit) chunks.push(chunk);
        else resolve(tooLarge(limit));
      });
      request.on(
        'end',
        () => size <= limit && resolve(parse(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks))),
      );
      request.on('error', () => resolve(CUT_SHORT));
      if (request.isPaused()) request.resume();
    });
  }

  /** Sends the status and the headers. */
  begin(status: number, ...more: string[]): ServerResponse {
    const { response, headers } = this;
    headers.push(...more);
    if (response.writeHead === ServerResponse.prototype.writeHead) return response.writeHead(status, headers);
    // Middleware or an adapter has its own. Serverless adapters, older morgan and compression misread a flat list.
    for (let i = 0; i < headers.length; i += 2) response.setHeader(headers[i] as string, headers[i + 1] as string);
    response.writeHead(status);
    return response;
  }

  json(status: number, body: string | Buffer): void {
    this.headers.push('content-type', 'application/json', 'content-length', String(Buffer.byteLength(body)));
    const response = this.begin(status);
    // `end(body)` adds an empty chunk, and Node's path for several chunks costs a quick call a twelfth of its time.
    response.cork();
    response.write(body);
    response.uncork();
    response.end();
  }

  /** Answers with prepared bytes inside a JSON envelope, without copying them. */
  jsonAround(before: string, bytes: Buffer, after: string): void {
    const length = Buffer.byteLength(before) + bytes.length + Buffer.byteLength(after);
    this.headers.push('content-type', 'application/json', 'content-length', String(length));
    this.begin(200).cork();
    this.response.write(before);
    this.response.write(bytes);
    this.response.end(after);
  }

  fail(failure: Failure, errorOf?: (failure: Failure) => object): void {
    const { status, message, code, particulars } = failure;
    if (this.response.headersSent) return void this.response.destroy();
    const scopes = this.scopesToAskFor(failure);
    if (scopes) this.challenge({ error: 'insufficient_scope', scope: scopes.join(' ') });
    if (status === 429 && !this.headers.includes('retry-after')) this.headers.push('retry-after', '1');
    this.json(
      status,
      JSON.stringify(
        errorOf?.(failure) ?? {
          error: STATUS_CODES[status],
          message,
          code,
          request_id: this.id,
          confirm_url: particulars.confirmUrl,
        },
      ),
    );
  }
}
