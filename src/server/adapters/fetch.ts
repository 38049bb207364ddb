import type { IncomingHttpHeaders } from 'node:http';
import { atEndOfRound } from '../../base/end-of-round.js';
import { Failure } from '../../base/failures.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import { parseBody } from '../http/body.js';
import { type AnswerStream, Exchange, type RouteLocation } from '../http/exchange.js';
import { AnswerBody } from './fetch-answer.js';
import { readBody } from './fetch-body.js';
import { type HostInfo, mayBeLocal, peerAddressOf } from './fetch-hosts.js';

/** Shows `Headers` as a record. Copying them would have Hono's server parse them all. */
const AS_RECORD: ProxyHandler<{ headers: Headers }> = {
  get: ({ headers }, name) => (typeof name === 'string' ? headers.get(name) : null) ?? undefined,
  ownKeys: ({ headers }) => [...new Set(headers.keys())],
  getOwnPropertyDescriptor: ({ headers }, name) =>
    typeof name === 'string' && headers.has(name)
      ? { value: headers.get(name), enumerable: true, configurable: true }
      : undefined,
};

/** What a fetch handler was called with, and where in the application that is. */
export interface FetchArguments {
  request: Request;
  info: HostInfo;
  /** As for `Exchange`. */
  target: string;
  mount: string | undefined;
}

/** A `Request`, and the `Response` to it. */
export class FetchExchange extends Exchange {
  readonly #request: Request;
  readonly #info: HostInfo;
  readonly #respond: (response: Response) => void;
  #appended: [string, string][] | undefined;
  #body: AnswerBody | undefined;
  #hasBegun = false;
  #isWhole = false;
  #isOver = false;
  #onEnd: (() => void) | undefined;
  #onAbort: (() => void) | undefined;

  constructor(
    placement: RouteLocation,
    { request, info, target, mount }: FetchArguments,
    respond: (response: Response) => void,
  ) {
    super(placement, request.method, target, mount);
    this.#request = request;
    this.#info = info;
    this.#respond = respond;
  }

  header(name: string): string | undefined {
    return this.#request.headers.get(name) ?? undefined;
  }

  get requestHeaders(): IncomingHttpHeaders {
    return new Proxy({ headers: this.#request.headers }, AS_RECORD) as object as IncomingHttpHeaders;
  }

  get host(): string {
    return this.header('host') ?? URL.parse(this.#request.url)?.host ?? '';
  }

  protected get peerAddress(): string | undefined {
    return peerAddressOf(this.#request, this.#info);
  }

  get mayBeLocal(): boolean {
    return mayBeLocal(this.#request, this.#info);
  }

  get native(): [never, unknown] {
    return [this.#request as never, this.#info];
  }

  async readJson(limit: number): Promise<unknown> {
    const bytes = await readBody(this.#request, limit, this.lease);
    return bytes instanceof Failure ? bytes : parseBody(bytes, limit, this.lease);
  }

  readBytes(limit: number): Promise<Buffer | Failure> {
    return readBody(this.#request, limit, this.lease);
  }

  get hasBegun(): boolean {
    return this.#hasBegun;
  }

  hasHeader(name: string): boolean {
    return this.#appended?.some(([it]) => it === name) ?? false;
  }

  appendHeader(name: string, value: string): void {
    this.#appended ??= [];
    this.#appended.push([name, value]);
  }

  send(status: number, body?: string | Buffer, ...headers: string[]): void {
    this.headers.push(...headers);
    const bytes = body === undefined ? 0 : Buffer.byteLength(body);
    if (body !== undefined) this.setHeader('content-length', String(bytes));
    if (bytes >= SMALL_BYTES) return void this.#sendLong(status, bytes, body);
    this.#begin(status, bytes > 0 ? body : undefined);
    this.#isWhole = true;
    this.#end();
  }

  json(status: number, body: string | Buffer): void {
    if (typeof body === 'string' && body.length >= SMALL_BYTES) this.lease?.holdAnswer(Buffer.byteLength(body));
    this.send(status, body, 'content-type', 'application/json');
  }

  jsonAround(before: string, bytes: Buffer, after: string): void {
    if (bytes.length < SMALL_BYTES) return void this.json(200, before + bytes + after);
    this.headers.push('content-type', 'application/json');
    this.#sendLong(200, Buffer.byteLength(before) + bytes.length + Buffer.byteLength(after), before, bytes, after);
  }

  stream(status: number, ...headers: string[]): AnswerStream {
    this.headers.push(...headers);
    const body = this.#beginInParts(status);
    return {
      offer: (text) => body.offer(text),
      end: (text) => {
        this.#isWhole = true;
        body.end(text);
      },
    };
  }

  protected destroy(): void {
    this.#body?.destroy();
  }

  onEnd(listener: () => void): void {
    this.#onEnd = listener;
    // A quick call is answered within this turn, and hosts make a signal only when it is asked for.
    atEndOfRound(() => this.#isOver || this.#watch());
  }

  onAbort(listener: () => void): void {
    this.#onAbort = listener;
    if (this.#isOver) listener();
  }

  queued(): undefined {
    return undefined;
  }

  #watch(): void {
    const request = this.#request;
    if (request.signal.aborted) this.#leave();
    else request.signal.addEventListener('abort', () => this.#leave(), { once: true });
  }

  #leave(): void {
    this.#body?.destroy();
    this.#end();
  }

  #end(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    if (!this.#isWhole) this.#onAbort?.();
    this.#onEnd?.();
  }

  #sendLong(status: number, length: number, ...parts: (string | Buffer | undefined)[]): void {
    this.setHeader('content-length', String(length));
    this.#isWhole = true;
    const body = this.#beginInParts(status);
    if (this.method === 'HEAD') body.destroy();
    else body.end(...parts);
  }

  #beginInParts(status: number): AnswerBody {
    this.#body = new AnswerBody(() => this.#end());
    // An answer to a client that has gone would wait in memory, on nobody's account.
    if (this.#isOver) this.#body.destroy();
    this.#begin(status, this.#isOver ? undefined : this.#body.stream);
    return this.#body;
  }

  #begin(status: number, body: string | Buffer | ReadableStream | undefined): void {
    const { headers: flat } = this;
    // Hono's server writes a plain object as it is.
    const named: Record<string, string> = {};
    for (let i = 0; i < flat.length; i += 2) named[flat[i] as string] = flat[i + 1] as string;
    const headers = this.#appended ? [...Object.entries(named), ...this.#appended] : named;
    const response = new Response(this.method === 'HEAD' ? null : body, { status, headers });
    // The host then writes this round's answers back to back, which keeps each part's code in the processor's caches.
    atEndOfRound(() => this.#respond(response));
    this.#hasBegun = true;
  }
}
