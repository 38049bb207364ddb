import { randomUUID } from 'node:crypto';
import { ServerResponse, STATUS_CODES } from 'node:http';
import { performance } from 'node:perf_hooks';
import { stringify } from 'node:querystring';
import { Failure } from '../base/failures.js';
import { isObject } from '../base/json.js';
import type { Lease } from '../limits/lease.js';
import { SMALL } from '../limits/limits.js';
import type { Caller } from '../runtime/caller.js';
import { type Incoming, parseBody, readBody, reparse } from './body.js';
import { hostOf, LOOPBACK_HOST } from './origin.js';

/** One request and its answer. */
export class Exchange {
  readonly id: string = randomUUID();
  readonly began = performance.now();
  /** Names and values in turn: the form that Node writes without building a table of them first. */
  readonly headers: string[] = ['x-request-id', this.id];
  /** Once the credential has been read. */
  caller: Caller | undefined;
  /** Once the caller has been admitted. */
  lease: Lease | undefined;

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
  scopesToAskFor({ details: { needs } }: Failure): string[] | undefined {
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
    return readBody(this.request, limit, this.lease, parseBody, reparse);
  }

  readForm(limit: number): Promise<URLSearchParams | Failure> {
    const parse = (body: unknown) =>
      new URLSearchParams(isObject(body) && !Buffer.isBuffer(body) ? stringify(body as never) : String(body));
    return readBody(this.request, limit, this.lease, parse, ({ body }) => parse(body));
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
    // Node would keep a text that is not read beside its bytes.
    const sent = body.length < SMALL || typeof body !== 'string' ? body : Buffer.from(body);
    if (sent !== body) this.lease?.holdAnswer(sent.length);
    const bytes = Buffer.byteLength(sent);
    this.headers.push('content-type', 'application/json', 'content-length', String(bytes));
    const response = this.begin(status);
    // `end(body)` adds an empty chunk, and Node's path for several chunks costs a quick call a twelfth of its time.
    response.cork();
    // ASCII is the same in Latin-1, which is copied where UTF-8 is encoded.
    response.write(sent, bytes === sent.length ? 'latin1' : 'utf8');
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
    const { status, message, code, details } = failure;
    if (this.response.headersSent) return void this.response.destroy();
    const scopes = this.scopesToAskFor(failure);
    if (scopes) this.challenge({ error: 'insufficient_scope', scope: scopes.join(' ') });
    const retryAfter = details.retryAfter ?? (status === 429 ? 1 : undefined);
    if (retryAfter !== undefined && !this.headers.includes('retry-after'))
      this.headers.push('retry-after', String(retryAfter));
    this.json(
      status,
      JSON.stringify(
        errorOf?.(failure) ?? {
          error: STATUS_CODES[status],
          message,
          code,
          request_id: this.id,
          confirm_url: details.confirmUrl,
        },
      ),
    );
  }
}
