import type { Catalog } from '../catalog/model.js';
import type { Runtime } from '../runtime/invoke.js';
import type { Log } from '../runtime/log.js';
import type { Observer } from '../runtime/observe/observer.js';
import type { RateLimiter } from '../runtime/rate-limit.js';
import type { Store } from '../store/store.js';
import type { Reply } from './mcp/json-rpc.js';
import type { Peer } from './mcp/peer.js';
import type { ServerOptions } from './options.js';
import type { MockFactory, Tenants } from './tenants.js';

/** How the command line runs a server, where that is not as it is deployed. */
export interface Mode {
  /** Under `toolc dev` the console is on, and a link signs the developer in to it. */
  isDev?: boolean;
  /** Under `toolc dev`, what keeps the project on disk from being served, as the terminal has it. */
  problems?: () => string[];
  /** Under `serve --mock`, stored tools run by this. */
  mockFor?: MockFactory;
}

/** What a server lends to its routes and extensions. Each names the part that it needs with `Pick`. */
export interface ServerContext {
  readonly catalog: Catalog;
  readonly options: ServerOptions;
  readonly mode: Mode;
  /** `TOOLC_PUBLIC_URL`. */
  readonly publicUrl: URL | undefined;
  readonly bodyLimit: number;
  readonly store: Store;
  readonly log: Log;
  readonly observer: Observer;
  readonly limiter: RateLimiter;
  readonly runtime: Runtime;
  readonly tenants: Tenants;
  readonly mcp: { answer(body: unknown, peer: Peer): Promise<Reply | undefined> | Reply | undefined };
  readonly isStopping: boolean;
}
