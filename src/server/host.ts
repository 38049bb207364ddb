import type { IncomingMessage } from 'node:http';
import { Failure } from '../catalog/failures.js';
import { type Catalog, openCatalog } from '../catalog/model.js';
import type { Caller } from '../runtime/caller.js';
import { KeyRing, toCaller } from '../runtime/credentials.js';
import { Runtime } from '../runtime/invoke.js';
import { createLog, type Log } from '../runtime/log.js';
import { RateLimiter } from '../runtime/rate-limit.js';
import type { Store } from '../store/store.js';
import type { Exchange } from './exchange.js';
import { Lists } from './lists.js';
import type { ServerOptions, ToolSource } from './options.js';

const DEFAULT_BODY_LIMIT = 4 * 1024 * 1024;

/** What the routes of one server share. */
export class Host {
  readonly catalog: Catalog;
  readonly runtime: Runtime;
  readonly lists: Lists;
  readonly log: Log;
  readonly keys: KeyRing;
  readonly limiter = new RateLimiter();
  readonly bodyLimit: number;
  readonly basePath: string;

  constructor(
    source: ToolSource,
    private readonly options: ServerOptions,
    readonly store: Store,
  ) {
    this.catalog = openCatalog(source.catalog);
    this.log = options.log ?? createLog();
    this.runtime = new Runtime({
      catalog: this.catalog,
      handlers: source.handlers,
      services: options.services ?? {},
      log: this.log,
    });
    this.basePath = (options.basePath ?? '').replace(/^\/*/, '/').replace(/\/+$/, '');
    this.lists = new Lists(this.catalog);
    this.keys = new KeyRing(store);
    this.bodyLimit = options.bodyLimit ?? DEFAULT_BODY_LIMIT;
  }

  /** The caller of a request that has a valid credential and is within its rate. */
  async admit(exchange: Exchange): Promise<Caller | Failure> {
    const caller = await this.#identify(exchange.request);
    if (caller) return (await this.charge(exchange, caller, 1)) ?? caller;
    const hasCredential = exchange.request.headers.authorization !== undefined;
    exchange.headers.push('www-authenticate', hasCredential ? 'Bearer error="invalid_token"' : 'Bearer');
    const message = hasCredential
      ? 'The credential is unknown, expired or revoked.'
      : 'Send a credential as "Authorization: Bearer <key>".';
    return new Failure('unauthorized', message);
  }

  /** Counts `requests` against the caller's rate, and says in the answer's headers how it stands. */
  async charge(exchange: Exchange, caller: Caller, requests: number): Promise<Failure | undefined> {
    const { isAllowed, remaining, resetsAt } = await this.limiter.take(caller, requests);
    exchange.headers.push('x-ratelimit-limit', String(caller.rate), 'x-ratelimit-remaining', String(remaining));
    if (isAllowed) return undefined;
    const seconds = Math.max(1, Math.ceil((resetsAt - Date.now()) / 1000));
    exchange.headers.push('retry-after', String(seconds));
    return new Failure(
      'rate_limit_exceeded',
      `This credential may make ${caller.rate} requests a minute. Nothing ran: try again in ${seconds} s.`,
    );
  }

  #identify(request: IncomingMessage): Promise<Caller | undefined> | undefined {
    if (this.options.authenticate) {
      return Promise.resolve(this.options.authenticate(request)).then((claims) =>
        claims ? toCaller(claims) : undefined,
      );
    }
    const secret = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    return secret === undefined ? undefined : this.keys.identify(secret);
  }
}
