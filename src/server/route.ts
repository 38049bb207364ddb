import type { Failure } from '../catalog/failures.js';
import type { Caller } from '../runtime/caller.js';
import type { Exchange } from './exchange.js';
import type { Host } from './host.js';

/** A route is reached only with a valid credential that is within its rate. */
export interface Route {
  method: 'GET' | 'POST';
  /** What it captures is passed on as `parameter`. */
  path: RegExp;
  /** Refuses a request before its credential is looked at. */
  guard?(exchange: Exchange, host: Host): Failure | undefined;
  answer(exchange: Exchange, caller: Caller, host: Host, parameter?: string): void | Promise<void>;
}
