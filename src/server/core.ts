import { SetupError } from '../base/setup-error.js';
import { type Catalog, openCatalog } from '../catalog/model.js';
import { Runtime } from '../runtime/invoke.js';
import { createLog, type Log } from '../runtime/log.js';
import { Observer } from '../runtime/observe/observer.js';
import { RateLimiter } from '../runtime/rate-limit.js';
import type { Store } from '../store/store.js';
import { Authenticator } from './auth/authenticator.js';
import type { Mode, ServerContext } from './context.js';
import type { Extension, Hooks } from './extension.js';
import { Lists } from './lists.js';
import { Dispatcher } from './mcp/dispatch.js';
import { mcpHandler, mcpStreamRoute } from './mcp/http.js';
import type { ServerOptions, ToolSource } from './options.js';
import { healthHandlers } from './rest/health.js';
import { restHandlers } from './rest/routes.js';
import { coreRoutes } from './routes/core-routes.js';
import { RouteTable } from './routes/table.js';
import { StoreMonitor } from './store-monitor.js';
import { projectOnly, type Tenants } from './tenants.js';

const DEFAULT_BODY_LIMIT = 4 * 1024 * 1024;

/** Puts one server together, for a host to run. Routes and extensions know it only as a `ServerContext`. */
export class Core implements ServerContext {
  readonly catalog: Catalog;
  readonly publicUrl = publicUrl();
  readonly basePath: string;
  readonly bodyLimit: number;
  readonly log: Log;
  readonly observer: Observer;
  readonly limiter: RateLimiter;
  readonly runtime: Runtime;
  readonly tenants: Tenants;
  readonly authenticator: Authenticator;
  readonly mcp: Dispatcher;
  readonly routes: RouteTable;
  readonly #monitor: StoreMonitor;
  /** Fails /readyz. */
  isStopping = false;

  constructor(
    source: ToolSource,
    readonly options: ServerOptions,
    readonly store: Store,
    extensions: readonly Extension[],
    readonly mode: Mode = {},
  ) {
    const catalog = openCatalog(source.catalog);
    const log = options.log ?? createLog();
    this.catalog = catalog;
    this.log = log;
    this.basePath = (options.basePath ?? '').replace(/^\/*/, '/').replace(/\/+$/, '');
    this.bodyLimit = options.bodyLimit ?? DEFAULT_BODY_LIMIT;
    this.observer = new Observer(catalog.audit, store, log, mode.isDev);
    this.#monitor = new StoreMonitor(store, catalog.audit.retentionMs, log);
    this.limiter = new RateLimiter(store);
    this.runtime = new Runtime({
      catalog,
      handlers: source.handlers,
      services: options.services ?? {},
      log,
      store,
      observer: this.observer,
      limiter: this.limiter,
      options,
      findPerson: async (account) => hooks.find((it) => it.findPerson)?.findPerson?.(account),
      searcher: () => lists.searches(),
      storedTool: async (org, name) => (await this.tenants.of(org).snapshot()).named(name),
    });

    const hooks: Hooks[] = extensions.filter((it) => it.isOn(catalog, mode)).map((it) => it.start(this));
    this.tenants = hooks.find((it) => it.tenants)?.tenants ?? projectOnly(catalog);
    this.authenticator = new Authenticator(this, hooks);
    const lists: Lists = new Lists(this.tenants, hooks);
    this.mcp = new Dispatcher(
      this,
      lists,
      hooks.flatMap((it) => it.mcp ?? []),
    );
    this.routes = new RouteTable([
      ...coreRoutes({
        mcp: mcpHandler(this, this.mcp),
        ...restHandlers(this, lists),
        ...healthHandlers(this.#monitor, () => this.isStopping),
      }),
      mcpStreamRoute(this, this.mcp),
      ...hooks.flatMap((it) => it.routes ?? []),
    ]);
  }

  /** Takes no more calls, waits for those under way, and lets go of the store. */
  async close(): Promise<void> {
    this.isStopping = true;
    await Promise.all([this.runtime.drain(), this.mcp.changes.close()]);
    await Promise.all([this.#monitor.stop(), this.observer.trail.flush()]);
    await this.store.close();
  }
}

function publicUrl(): URL | undefined {
  const text = process.env.TOOLC_PUBLIC_URL;
  if (!text) return undefined;
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  throw new SetupError('TOOLC_PUBLIC_URL must be a URL such as https://tools.example.com.');
}
