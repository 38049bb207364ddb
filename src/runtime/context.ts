import { Failure } from '../base/failures.js';
import { Cancellation } from '../limits/cancellation.js';
import type { Lease } from '../limits/lease.js';
import type { Actor } from '../outbound/actor.js';
import type { Effects } from '../outbound/effects.js';
import type { Caller } from './caller.js';
import { refuseScopes } from './gate.js';
import { type Log, withFields } from './log.js';

/** The application's services. A project without `tools/_setup.ts` types them by adding to this interface. */
// biome-ignore lint/suspicious/noEmptyInterface: it is there to be merged with
export interface Services {}

/** The type of the `services` that a setup module exports, by name or in its default export. */
export type ServicesOf<Setup> = Setup extends { services: infer S } | { default: { services: infer S } } ? S : Services;

/** What a handler is given beside its input. */
export interface Context<S = Services, Scope extends string = string> {
  readonly caller: Caller;
  readonly services: S;
  readonly requestId: string;
  /** Aborts when the call times out or is cancelled. */
  readonly signal: AbortSignal;
  readonly log: Log;
  /** Ends the call with a 403 unless the caller holds `scope`. Call it before any effect. */
  requireScope(scope: Scope): void;
  /** Tells a caller who asked for it how far the work has come. */
  progress(done: number, total?: number): void;
}

/** What a context needs of its `Call`. */
interface CallInfo {
  caller: Caller;
  name: string;
  requestId: string;
  onProgress?: (done: number, total?: number, outside?: string) => void;
  via?: { readonly lease?: Lease };
}

/** Its parts are made when a handler first asks for them: an `AbortController` alone costs a fifth of a quick call. */
export class CallContext implements Context<unknown> {
  readonly caller: Caller;
  readonly requestId: string;
  /** A read has none. */
  effects: Effects | undefined;
  /** Set once the call uses an API whose token depends on the caller. */
  actor: Actor | undefined;
  /** When the call times out. */
  deadline = 0;
  readonly #call: CallInfo;
  readonly #key: string | undefined;
  readonly #serverLog: Log;
  #controller: AbortController | undefined;
  #cancellation: Cancellation | undefined;

  constructor(
    call: CallInfo,
    readonly services: unknown,
    serverLog: Log,
    idempotencyKey?: string,
  ) {
    this.#key = idempotencyKey;
    this.caller = call.caller;
    this.requestId = call.requestId;
    this.#call = call;
    this.#serverLog = serverLog;
  }

  static abort(context: CallContext, reason: Error): void {
    context.#controller ??= new AbortController();
    context.#controller.abort(reason);
    context.cancellation.abort(reason);
  }

  /** The idempotency key that the caller sent, if the tool takes one. */
  static keyOf(context: CallContext): string | undefined {
    return context.#key;
  }

  /** The call that it was made for. */
  static callOf(context: CallContext): unknown {
    return context.#call;
  }

  /** For execution methods. */
  get cancellation(): Cancellation {
    this.#cancellation ??= new Cancellation(this.#call.via?.lease);
    return this.#cancellation;
  }

  /** For execution methods, which ask a service for progress only if the caller listens. */
  get onProgress(): CallInfo['onProgress'] {
    return this.#call.onProgress;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get log(): Log {
    return withFields(this.#serverLog, { request_id: this.requestId, tool: this.#call.name });
  }

  // These two are getters so that a handler may destructure them.
  get requireScope(): (scope: string) => void {
    return (scope) => {
      const refusal = refuseScopes(this.caller, [scope]);
      if (refusal) throw new Failure(refusal.code, refusal.message, { ...refusal.details, verdict: 'not_done' });
    };
  }

  get progress(): (done: number, total?: number) => void {
    return (done, total) => this.#call.onProgress?.(done, total);
  }
}
