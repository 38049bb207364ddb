import type { Call } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { RequestId } from './json-rpc.js';

/** The calls that are under way in this process, for `notifications/cancelled` to find. */
export class RunningCalls {
  readonly #ids = new Map<Call, RequestId>();

  add(call: Call, id: RequestId): void {
    this.#ids.set(call, id);
  }

  delete(call: Call): void {
    this.#ids.delete(call);
  }

  /** Without sessions, two clients with one key may use one id. Neither's call is then cancelled on a guess. */
  find(caller: Caller, id: unknown): Call | undefined {
    const isMeant = ([{ caller: its }, itsId]: [Call, RequestId]) =>
      itsId === id && its.credentialId === caller.credentialId && its.org === caller.org;
    const matches = [...this.#ids].filter(isMeant);
    return matches.length === 1 ? matches[0]?.[0] : undefined;
  }
}
