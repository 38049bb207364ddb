import { randomUUID } from 'node:crypto';
import { type IncomingHttpHeaders, type IncomingMessage, STATUS_CODES } from 'node:http';
import { performance } from 'node:perf_hooks';
import { Failure } from '../../base/failures.js';
import type { Lease } from '../../limits/lease.js';
import { isPublicAddress } from '../../outbound/addresses.js';
import type { Caller } from '../../runtime/caller.js';
import type { ServerOptions } from '../options.js';
import { delegate, type FetchHandler } from './delegate.js';
import { LOOPBACK_HOST } from './origin.js';

/** Where a server's routes are. */
export interface RouteLocation {
  readonly basePath: string;
  readonly publicUrl: URL | undefined;
  readonly options?: Pick<ServerOptions, 'clientAddress'>;
}

type ChallengeParameters = Record<string, string | undefined>;

/** One request and its answer, on any host. Each adapter supplies the abstract members. */
export abstract class Exchange {
  readonly id: string = randomUUID();
  readonly began = performance.now();
  /** Those of the answer. Names and values in turn: the form that Node writes without building a table of them first. */
  readonly headers: string[] = ['x-request-id', this.id];
  /** The parts of the URL: the path that toolc is served under, the path below that, and what follows the `?`. */
  readonly base: string;
  readonly path: string;
  readonly query: string;
  /** Whether an application's own routes stand beside toolc's, and get the requests that toolc leaves. */
  isShared = false;
  /** Once the credential has been read. */
  caller: Caller | undefined;
  /** Once the caller has been admitted. */
  lease: Lease | undefined;
  /** Says where a client can get a token. */
  challengeParameters: ((exchange: Exchange) => ChallengeParameters) | undefined;
  readonly #placement: RouteLocation;
  readonly #isMountKnown: boolean;

  /** `target` is the whole path and query, and `mount` the start of it at which the application has put toolc, if known. */
  constructor(
    placement: RouteLocation,
    readonly method: string,
    target: string,
    mount: string | undefined,
  ) {
    const { basePath } = placement;
    const mark = target.indexOf('?');
    const path = mark < 0 ? target : target.slice(0, mark);
    // The base path may repeat the path that toolc is mounted at, or lie below it.
    this.base = mount && path.startsWith(`${mount}${basePath}/`) ? mount + basePath : basePath;
    this.path = path.startsWith(this.base) ? path.slice(this.base.length) : wellKnownPath(path, this.base);
    this.query = mark < 0 ? '' : target.slice(mark + 1);
    this.#placement = placement;
    this.#isMountKnown = mount !== undefined;
  }

  /** One of the request's headers, by its name in lower case. */
  abstract header(name: string): string | undefined;
  abstract get requestHeaders(): IncomingHttpHeaders;
  /** The name and port that the client asked for. */
  abstract get host(): string;
  /** The other end of the connection, if the host tells. */
  protected abstract get peerAddress(): string | undefined;
  /** Whether the server may be one that only its own machine can reach. */
  abstract get mayBeLocal(): boolean;
  /** What the application's `authenticate` and `authenticatePerson` are given. */
  abstract get native(): [request: IncomingMessage, frameworkRequest?: unknown];

  /** The parsed body, `undefined` for an empty one, or a `Failure`. A body can be read once. */
  abstract readJson(limit: number): Promise<unknown>;
  abstract readBytes(limit: number): Promise<Buffer | Failure>;

  /** Whether the status has been sent. */
  abstract get hasBegun(): boolean;
  /** Whether the application has set this header of the answer. */
  abstract hasHeader(name: string): boolean;
  /** Adds to a header that can have many values, of which the application may have set some. */
  abstract appendHeader(name: string, value: string): void;
  /** Answers whole, with these headers besides. */
  abstract send(status: number, body?: string | Buffer, ...headers: string[]): void;
  abstract json(status: number, body: string | Buffer): void;
  /** Answers with prepared bytes inside a JSON envelope. */
  abstract jsonAround(before: string, bytes: Buffer, after: string): void;
  /** Begins an answer that comes in parts. */
  abstract stream(status: number, ...headers: string[]): AnswerStream;
  /** Breaks off an answer that has begun. */
  protected abstract destroy(): void;

  /** Tells, perhaps more than once, that the answer has left or the client has gone. It takes one listener. */
  abstract onEnd(listener: () => void): void;
  /** Tells if the client goes before the answer is whole. It takes one listener. */
  abstract onAbort(listener: () => void): void;
  /** If earlier answers have the connection, waits for them, and says whether the client is still there. */
  abstract queued(): Promise<boolean> | undefined;

  /** The address that toolc's routes are below, as clients see it. Any `Host` but a loopback one could be made up. */
  get site(): string | undefined {
    const { base } = this;
    const { publicUrl } = this.#placement;
    if (publicUrl) return publicUrl.origin + (publicUrl.pathname.replace(/\/+$/, '') || base);
    if (!this.#isMountKnown) return undefined;
    const { host } = this;
    const site = `http://${host.toLowerCase()}${base}`;
    return LOOPBACK_HOST.test(host) && /^[!#-[\]-~]*$/.test(base) && URL.canParse(site) ? site : undefined;
  }

  /** Whom sign-in limits count against. Behind a proxy, that is what it added last to X-Forwarded-For: anyone can write the rest. */
  get clientAddress(): string {
    const { publicUrl, options } = this.#placement;
    const given = options?.clientAddress?.(...this.native);
    const peer = this.peerAddress;
    if (given || peer === undefined) return given ?? '';
    const forwarded = publicUrl && !isPublicAddress(peer) ? this.header('x-forwarded-for') : undefined;
    return forwarded?.split(',').at(-1)?.trim().slice(0, 60) || peer;
  }

  /** Says what credential is wanted (RFC 6750). */
  challenge(parameters: ChallengeParameters): void {
    const given = Object.entries({ ...this.challengeParameters?.(this), ...parameters }).filter(([, value]) => value);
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
    const key = this.header('idempotency-key');
    if (key === undefined || /^[!-~]{1,255}$/.test(key)) return key;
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

  /**
   * Answers with what `handler` makes of the request, whose URL has the path below `base`. The body is read only when
   * the handler asks for it, and one of more than `bodyLimit` bytes then throws its `Failure`.
   */
  delegate(handler: FetchHandler, bodyLimit = 64 * 1024): Promise<void> {
    return delegate(this, handler, bodyLimit);
  }

  fail(failure: Failure, errorOf?: (failure: Failure) => object): void {
    const { status } = failure;
    if (this.hasBegun) return void this.destroy();
    const scopes = this.scopesToAskFor(failure);
    if (scopes) this.challenge({ error: 'insufficient_scope', scope: scopes.join(' ') });
    const retryAfter = failure.retryAfter ?? (status === 429 ? 1 : undefined);
    if (retryAfter !== undefined && !this.headers.includes('retry-after'))
      this.headers.push('retry-after', String(retryAfter));
    this.json(status, JSON.stringify(errorOf?.(failure) ?? errorBodyOf(failure, this.id)));
  }
}

export function errorBodyOf({ status, message, code, details }: Failure, requestId: string): object {
  const { confirmUrl: confirm_url, connectUrl: connect_url, limitedTool: limited_tool } = details;
  return { error: STATUS_CODES[status], message, code, request_id: requestId, confirm_url, connect_url, limited_tool };
}

export interface AnswerStream {
  /** Sends a part, unless the client has yet to read what came before. */
  offer(text: string): void;
  end(text?: string): void;
}

/** RFC 8414 and RFC 9728 put a base path after the well-known name, and not before it. */
function wellKnownPath(path: string, base: string): string {
  const [, name = '', rest = ''] = /^(\/\.well-known\/[^/]+)(.*)$/.exec(path) ?? [];
  return `${rest}/`.startsWith(`${base}/`) ? name + rest.slice(base.length) : '';
}
