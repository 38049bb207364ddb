import type { JsonObject } from '../base/json.js';
import type { Catalog } from '../catalog/model.js';
import type { Approver } from '../runtime/approvals/approval.js';
import type { Identity } from '../runtime/credentials.js';
import type { Grant } from '../runtime/gate.js';
import type { Mode, ServerContext } from './context.js';
import type { Exchange } from './http/exchange.js';
import type { McpFeature } from './mcp/feature.js';
import type { Route } from './routes/route.js';
import type { Tenants } from './tenants.js';

/** What plugs into a server. Every server loads a descriptor, so it imports its heavy parts when they are first needed. */
export interface Extension {
  /** Its folder in `platform/`. */
  name: string;
  /** `toolc build` leaves out one that is off. What depends on the server's options is for `start` to decide. */
  isOn(catalog: Catalog, mode: Mode): boolean;
  /** Is called once for each server. `context.tenants` can be used once all have started. */
  start(context: ServerContext): Hooks;
}

/** What an extension adds to one server. */
export interface Hooks {
  routes?: readonly Route[];
  mcp?: McpFeature;
  /** Who holds a bearer token that is not one of toolc's keys. The first extension that knows it says. */
  identityOf?(secret: string): Promise<Identity | undefined>;
  /** How a person who approved a call stands now; nothing if they have been removed. One extension at most has this. */
  findPerson?(account: string): Promise<Approver | undefined>;
  /** Parameters for `WWW-Authenticate`, which tell a client where to get such a token. */
  challenge?(exchange: Exchange): Record<string, string | undefined>;
  /** The tools that organizations have stored, for calls and for lists. One extension at most has this. */
  tenants?: Tenants;
  /** Loads what adds the extension's routes to `/openapi.json`. */
  loadOpenApi?(): Promise<(document: JsonObject, grant: Grant) => void>;
}
