import type { Eventually } from '../../../base/eventually.js';
import type { JsonObject } from '../../../base/json.js';
import type { Caller } from '../../../runtime/caller.js';

/** A client of the older era, where the transport can send it requests. */
export interface Client {
  capabilities: JsonObject;
  /** The version that it proposed in its handshake. */
  version?: unknown;
  request(method: string, params: JsonObject, signal: AbortSignal): Promise<unknown>;
  /** Who holds the credential now, if it still works. */
  identify(): Eventually<Caller | undefined>;
}
