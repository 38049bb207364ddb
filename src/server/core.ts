import { andThen, type Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import { SetupError } from '../base/setup-error.js';
import { type Catalog, openCatalog } from '../catalog/model.js';
import { tokenHolder } from '../platform/oauth/access-tokens.js';
import { Tenants } from '../platform/tools-api/tenants/tenants.js';
import type { Caller } from '../runtime/caller.js';
import { Credentials, type Holder, keyHolder, toCaller } from '../runtime/credentials.js';
import { Runtime } from '../runtime/invoke.js';
import { createLog, type Log } from '../runtime/log.js';
import { Observer } from '../runtime/observe/observer.js';
import { RateLimiter } from '../runtime/rate-limit.js';
import type { Store } from '../store/store.js';
import { enter } from './admission.js';
import type { Incoming } from './body.js';
import type { Mode, ServerContext } from './context.js';
import type { Exchange } from './exchange.js';
import { Lists } from './lists.js';
import { Dispatcher } from './mcp/dispatch.js';
import type { ServerOptions, ToolSource } from './options.js';
import { charge } from './rate.js';
import { StoreKeeper } from './store-keeper.js';

const DEFAULT_BODY_LIMIT = 4 * 1024 * 1024;

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

export const UNAUTHORIZED = new Failure('unauthorized', 'The credential is unknown, expired or revoked.');

/** What the routes of one server share. */
export class Core implements ServerContext {
  readonly catalog: Catalog;
  readonly runtime: Runtime;
  readonly tenants: Tenants;
  readonly lists: Lists;
  readonly log: Log;
  readonly credentials = new Credentials((secret) => this.#holderOf(secret));
  /** Who issues the OAuth tokens that are accepted, if any are. */
  readonly issuer: 'toolc' | 'outside' | undefined;
  readonly limiter: RateLimiter;
  readonly observer: Observer;
  readonly keeper: StoreKeeper;
  readonly bodyLimit: number;
  readonly basePath: string;
  readonly publicUrl = publicUrl();
  readonly mcp: Dispatcher;
  /** Fails /readyz. */
  isStopping = false;

  constructor(
    source: ToolSource,
    readonly options: ServerOptions,
    readonly store: Store,
    readonly mode: Mode = {},
  ) {
    this.catalog = openCatalog(source.catalog);
    this.log = options.log ?? createLog();
    this.observer = new Observer(this.catalog.audit, store, this.log, mode.isDev);
    this.keeper = new StoreKeeper(store, this.catalog.audit.retentionMs, this.log);
    this.limiter = new RateLimiter(store);
    this.tenants = new Tenants(this.catalog, store, this.log, mode.standIn);
    this.runtime = new Runtime({
      catalog: this.catalog,
      handlers: source.handlers,
      services: options.services ?? {},
      log: this.log,
      store,
      observer: this.observer,
      storedTool: async (org, name) => (await this.tenants.of(org).snapshot()).named(name),
    });
    this.basePath = (options.basePath ?? '').replace(/^\/*/, '/').replace(/\/+$/, '');
    this.lists = new Lists(this.tenants);
    this.mcp = new Dispatcher(this.catalog, this.runtime, this.lists);
    const signsPeopleIn = !options.authenticate || options.authenticatePerson;
    this.issuer = this.catalog.oauth?.issuer ? 'outside' : signsPeopleIn ? 'toolc' : undefined;
    this.bodyLimit = options.bodyLimit ?? DEFAULT_BODY_LIMIT;
  }

  /** The caller of a request that has a valid credential and is within its rate and its share. */
  admit(exchange: Exchange): Eventually<Caller | Failure> {
    return andThen(this.#identify(exchange.request), (caller): Eventually<Caller | Failure> => {
      exchange.caller = caller;
      if (caller)
        return andThen(
          this.charge(exchange, caller, 1),
          (refusal) => refusal ?? andThen(enter(exchange, caller), (refusal) => refusal ?? caller),
        );
      const hasCredential = exchange.request.headers.authorization !== undefined;
      exchange.challenge({ error: hasCredential ? 'invalid_token' : undefined }, this.issuer !== undefined);
      return hasCredential
        ? UNAUTHORIZED
        : new Failure('unauthorized', 'Send a credential as "Authorization: Bearer <key>".');
    });
  }

  charge(exchange: Exchange, caller: Caller, requests: number): Eventually<Failure | undefined> {
    return charge(this.limiter, exchange, caller, requests);
  }

  /** Takes no more calls, waits for those under way, and lets go of the store. */
  async close(): Promise<void> {
    this.isStopping = true;
    await this.runtime.drain();
    await Promise.all([this.keeper.stop(), this.observer.trail.flush()]);
    await this.store.close();
  }

  #identify(request: Incoming): Eventually<Caller | undefined> {
    const secret = bearerOf(request);
    const { authenticate } = this.options;
    if (!authenticate) return secret === undefined ? undefined : this.credentials.identify(secret);
    const ofApplication = async () => {
      const claims = await authenticate.call(this.options, request, request.fastify);
      return claims ? toCaller(claims) : undefined;
    };
    return secret && this.issuer
      ? andThen(this.credentials.identify(secret), (caller) => caller ?? ofApplication())
      : ofApplication();
  }

  async #holderOf(secret: string): Promise<Holder | undefined> {
    const key = this.options.authenticate ? undefined : await keyHolder(this.store, secret);
    if (key || this.issuer === 'toolc') return key ?? tokenHolder(this, secret);
    return this.issuer && JWT.test(secret)
      ? (await import('../platform/oauth/outside-tokens.js')).jwtHolder(this, secret)
      : undefined;
  }
}

export function bearerOf(request: Incoming): string | undefined {
  return /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

function publicUrl(): URL | undefined {
  const text = process.env.TOOLC_PUBLIC_URL;
  if (!text) return undefined;
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  throw new SetupError('TOOLC_PUBLIC_URL must be a URL such as https://tools.example.com.');
}
