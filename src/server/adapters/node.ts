import { type IncomingHttpHeaders, type IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import type { Failure } from '../../base/failures.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import { parseBody } from '../http/body.js';
import { type AnswerStream, Exchange, type RouteLocation } from '../http/exchange.js';
import { LOOPBACK_ADDRESS } from '../http/origin.js';
import { sendNow, sendWithOthers } from './held-answers.js';
import { type Incoming, readBody, reparse, rewrite } from './node-body.js';
import { isPipelined, untilFirst } from './pipelining.js';

/** Node's own request and response, also as Express and Fastify pass them on. */
export class NodeExchange extends Exchange {
  /** An application, unlike toolc's own server, may expect the answer to have ended once the handler resolves. */
  isOwnServer = false;

  constructor(
    placement: RouteLocation,
    private readonly request: Incoming,
    private readonly response: ServerResponse,
  ) {
    const mount = request.baseUrl ?? '';
    // Express takes the mount off the URL, and Fastify leaves it on. `originalUrl` would undo the application's rewrites.
    super(placement, request.method ?? '', (request.fastify ? '' : mount) + pathAndQuery(request.url ?? ''), mount);
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  get requestHeaders(): IncomingHttpHeaders {
    return this.request.headers;
  }

  /** HTTP/2, which an application that embeds toolc may speak, has its own name for the header. */
  get host(): string {
    return this.request.headers.host ?? this.header(':authority') ?? '';
  }

  protected get peerAddress(): string {
    return this.request.socket?.remoteAddress ?? '';
  }

  get mayBeLocal(): boolean {
    return LOOPBACK_ADDRESS.test(listeningAddressOf(this.request));
  }

  get native(): [IncomingMessage, unknown] {
    return [this.request, this.request.fastify];
  }

  readJson(limit: number): Promise<unknown> {
    return readBody(this.request, limit, this.lease, parseBody, reparse);
  }

  readBytes(limit: number): Promise<Buffer | Failure> {
    return readBody(this.request, limit, this.lease, (bytes) => bytes, rewrite);
  }

  get hasBegun(): boolean {
    return this.response.headersSent;
  }

  hasHeader(name: string): boolean {
    return this.response.hasHeader(name);
  }

  appendHeader(name: string, value: string): void {
    this.response.appendHeader(name, value);
  }

  send(status: number, body?: string | Buffer, ...headers: string[]): void {
    this.headers.push(...headers);
    if (body !== undefined) this.setHeader('content-length', String(Buffer.byteLength(body)));
    this.#begin(status).end(body ?? '');
  }

  json(status: number, body: string | Buffer): void {
    // Node would keep a text that is not read beside its bytes.
    const sent = body.length < SMALL_BYTES || typeof body !== 'string' ? body : Buffer.from(body);
    if (sent !== body) this.lease?.holdAnswer(sent.length);
    const bytes = Buffer.byteLength(sent);
    this.headers.push('content-type', 'application/json', 'content-length', String(bytes));
    const response = this.#begin(status);
    // `end(body)` adds an empty chunk, and Node's path for several chunks slows a quick call.
    response.cork();
    // ASCII is the same in Latin-1, which is copied where UTF-8 is encoded.
    response.write(sent, bytes === sent.length ? 'latin1' : 'utf8');
    if (this.isOwnServer && bytes < SMALL_BYTES) sendWithOthers(response);
    else sendNow(response);
  }

  jsonAround(before: string, bytes: Buffer, after: string): void {
    const length = Buffer.byteLength(before) + bytes.length + Buffer.byteLength(after);
    this.headers.push('content-type', 'application/json', 'content-length', String(length));
    this.#begin(200).cork();
    this.response.write(before);
    this.response.write(bytes);
    this.response.end(after);
  }

  stream(status: number, ...headers: string[]): AnswerStream {
    this.headers.push(...headers);
    const response = this.#begin(status);
    return {
      offer: (text) => response.writableNeedDrain || response.write(text),
      end: (text = '') => response.end(text),
    };
  }

  protected destroy(): void {
    this.response.destroy();
  }

  onEnd(listener: () => void): void {
    const { request, response } = this;
    // Serverless adapters' responses finish, and never close.
    response.on('finish', listener).on('close', listener);
    // An HTTP/2 response does not say that its stream has closed.
    if (response.destroyed || request.socket?.destroyed) listener();
  }

  onAbort(listener: () => void): void {
    const { response } = this;
    response.on('close', () => response.writableEnded || listener());
    if (response.destroyed && !response.writableEnded) listener();
  }

  queued(): Promise<boolean> | undefined {
    const { request, response } = this;
    return isPipelined(request.socket, response) ? untilFirst(request.socket, response) : undefined;
  }

  /** Sends the status and the headers. */
  #begin(status: number): ServerResponse {
    const { response, headers } = this;
    if (response.writeHead === ServerResponse.prototype.writeHead) return response.writeHead(status, headers);
    // Middleware or an adapter has its own. Serverless adapters, older morgan and compression misread a flat list.
    for (let i = 0; i < headers.length; i += 2) response.setHeader(headers[i] as string, headers[i + 1] as string);
    response.writeHead(status);
    return response;
  }
}

/** It is '' for a Unix socket, and under a serverless adapter. */
export function listeningAddressOf({ socket }: IncomingMessage): string {
  const listening = (socket as { server?: Server } | undefined)?.server?.address();
  return (listening as Partial<AddressInfo> | null | undefined)?.address ?? '';
}

/** HTTP lets a client name its target by a whole URL, as it would to a proxy. */
export function pathAndQuery(target: string): string {
  return target[0] === '/' ? target : target.replace(/^https?:\/\/[^/?]*/i, '');
}
