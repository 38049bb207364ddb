import type { Call } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { RequestId } from './json-rpc.js';

/**
 * The calls that are under way in this process, for `notifications/cancelled` to find. They are kept in reused slots:
 * a Map that changes this often leaves a chain of old tables behind, which holds finished calls until a full collection.
 */
export class RunningCalls {
  readonly #slots: ({ call: Call; id: RequestId } | undefined)[] = [];
  readonly #free: number[] = [];

  /** Gives the slot, for `release`. */
  add(call: Call, id: RequestId): number {
    const slot = this.#free.pop() ?? this.#slots.length;
    this.#slots[slot] = { call, id };
    return slot;
  }

  release(slot: number): void {
    this.#slots[slot] = undefined;
    this.#free.push(slot);
  }

  /** Without sessions, two clients with one key may use one id. Neither's call is then cancelled on a guess. */
  find({ org, credentialId }: Caller, id: unknown): Call | undefined {
    const isCallers = ({ caller }: Call) => caller.org === org && caller.credentialId === credentialId;
    const matches = this.#slots.filter(
      (running) => running !== undefined && running.id === id && isCallers(running.call),
    );
    return matches.length === 1 ? matches[0]?.call : undefined;
  }
}
