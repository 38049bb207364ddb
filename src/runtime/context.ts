import { Failure } from '../base/failures.js';
import { toJsonData } from '../base/json-data.js';
import { lazy } from '../base/lazy.js';
import { Cancellation, callEnded } from '../limits/cancellation.js';
import type { Lease } from '../limits/lease.js';
import type { Actor } from '../outbound/actor.js';
import type { Effects } from '../outbound/effects.js';
import { type AskingCall, type InputKind, supports } from './asking/asker.js';
import type { Answer, FormSchema, Question, Root, Sample, SampleRequest } from './asking/types.js';
import type { Caller } from './caller.js';
import { refuseScopes } from './gate.js';
import { type Log, withFields } from './log.js';
import type { ArgumentsOf, OutputOf } from './tool-types.js';

/** The application's services. A project without `tools/_setup.ts` types them by adding to this interface. */
// biome-ignore lint/suspicious/noEmptyInterface: it is there to be merged with
export interface Services {}

/** The type of the `services` that a setup module exports, by name or in its default export. */
export type ServicesOf<Setup> = Setup extends { services: infer S } | { default: { services: infer S } } ? S : Services;

/** As the global `fetch`, but it also takes a path. */
export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** What a handler is given beside its input. `Tools` are those that it may call. */
// biome-ignore lint/suspicious/noExplicitAny: a context that names no tools must pass for one that does, and the reverse
export interface Context<S = Services, Scope extends string = string, Tools = any, Api extends string = string> {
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
  /** Runs another tool as the same caller, and gives its result. It rejects with a `CallError`. */
  call<Name extends keyof Tools & string>(
    name: Name,
    ...args: ArgumentsOf<Tools[Name]>
  ): Promise<OutputOf<Tools[Name]>>;
  /** A `fetch` with the address and the credentials of one of the project's APIs. */
  api(name: Api): Fetch;
  /**
   * Asks the user to fill in a form. Until there is an answer it rejects: let that through, and the handler runs again
   * from its start once the user has answered. So ask before any effect.
   */
  ask<const Schema extends FormSchema>(question: Question<Schema>): Promise<Answer<Schema>>;
  /** Asks the client's model for a message, in the same way as `ask`. */
  sample(request: SampleRequest): Promise<Sample>;
  /** Asks for the folders that the client works in, in the same way as `ask`. */
  roots(options?: { key?: string }): Promise<Root[]>;
  /** Whether this caller can answer `ask`, or with `sampling` or `roots` the other two. */
  canAsk(kind?: InputKind): boolean;
}

/** What a handler sets going through `call` and `api`. */
export interface InnerWork {
  call(name: string, args: unknown): Promise<unknown>;
  fetch(api: string, ...request: Parameters<Fetch>): Promise<Response>;
  /** For when the handler has ended: stops what only reads, and waits for what changes something. */
  close(): Promise<void>;
  /** The handler's failure, with a verdict that counts this work. */
  judge(thrown: Failure): Promise<Failure>;
}

/** What a context needs of its `Call`. */
interface CallInfo extends AskingCall {
  caller: Caller;
  name: string;
  requestId: string;
  onProgress?: (done: number, total?: number, outside?: string) => void;
  via?: { readonly lease?: Lease };
}

/** One promise for all, so that questions which are asked together are put together. */
const asking = lazy(() => import('./asking/questions.js'));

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
  readonly #startWork: (context: CallContext) => Promise<InnerWork>;
  #work: Promise<InnerWork> | undefined;
  #isClosed = false;

  constructor(
    call: CallInfo,
    readonly services: unknown,
    serverLog: Log,
    idempotencyKey: string | undefined,
    startWork: (context: CallContext) => Promise<InnerWork>,
  ) {
    this.#startWork = startWork;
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

  /** For `callOf`, which has the whole type: this module cannot import that. */
  static infoOf(context: CallContext): CallInfo {
    return context.#call;
  }

  /** Nothing if the handler has used neither `call` nor `api`. */
  static workOf(context: CallContext): Promise<InnerWork> | undefined {
    return context.#work;
  }

  /** The handler has ended, and can start nothing more. */
  static close(context: CallContext): Promise<void> | undefined {
    context.#isClosed = true;
    return context.#work?.then((work) => work.close());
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

  // These are getters so that a handler may destructure them.
  get requireScope(): (scope: string) => void {
    return (scope) => {
      const refusal = refuseScopes(this.caller, [scope]);
      if (refusal) throw new Failure(refusal.code, refusal.message, { ...refusal.details, verdict: 'not_done' });
    };
  }

  get progress(): (done: number, total?: number) => void {
    return (done, total) => this.#call.onProgress?.(done, total);
  }

  get call(): (name: string, args?: unknown) => Promise<never> {
    const call = async (name: string, args: unknown = {}) => {
      // The handler may change its object meanwhile, and the tool that is called changes what it is given.
      const sent = JSON.parse(JSON.stringify(toJsonData(args)));
      return (await this.#openWork()).call(String(name), sent) as Promise<never>;
    };
    return (name, args) => handled(call(name, args));
  }

  get api(): (name: string) => Fetch {
    const fetch = async (...args: Parameters<InnerWork['fetch']>) => (await this.#openWork()).fetch(...args);
    return (name) => (input, init) => handled(fetch(name, input, init));
  }

  get ask(): Context['ask'] {
    return (question) => this.#question('elicitation', question);
  }

  get sample(): Context['sample'] {
    return (request) => this.#question('sampling', request);
  }

  get roots(): Context['roots'] {
    return (options = {}) => this.#question('roots', options);
  }

  get canAsk(): Context['canAsk'] {
    return (kind = 'elicitation') => supports(this.#call.asker?.capabilities, kind);
  }

  #question(kind: InputKind, given: object): Promise<never> {
    const ask = async () => {
      this.#ensureOpen();
      return (await asking()).ask(kind, given, this.#call, this.signal) as Promise<never>;
    };
    return handled(ask());
  }

  #ensureOpen(): void {
    if (this.#isClosed) throw callEnded();
  }

  #openWork(): Promise<InnerWork> {
    this.#ensureOpen();
    this.#work ??= this.#startWork(this);
    return this.#work;
  }
}

/** toolc stops what a handler leaves unawaited, and that rejection must not end an application's process. */
function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
