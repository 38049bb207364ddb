// The calls and requests that a handler makes through `context.call` and `context.api`. A handler that uses neither never loads this.
import { Failure } from '../../base/failures.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../../catalog/model.js';
import { rootOf } from '../asking/asker.js';
import { type Call, callOf } from '../call.js';
import { CallContext, type Fetch, type InnerWork } from '../context.js';
import { Calls, type Tools } from './calls.js';
import { Ledger } from './ledger.js';
import { type Apis, Requests } from './requests.js';

const NEEDS_PERSON = ['reauth_required', 'connect_required', 'input_required'];

const RESUME_HINT = ` Send the same ${IDEMPOTENCY_ARGUMENT}, and it goes on without repeating a write.`;
const CANNOT_RESUME = new Failure(
  'upstream_error',
  'The tool stopped part of the way, at a step that needs a confirmation, a connection or an answer, and cannot go on from there.',
);

/** One run of a handler. */
export class HandlerWork implements InnerWork {
  readonly #call: Call;
  readonly #ledger: Ledger;
  readonly #calls: Calls;
  readonly #requests: Requests;

  constructor(
    runtime: Tools & Apis,
    private readonly context: CallContext,
  ) {
    const call = callOf(context);
    const tool = runtime.definitionOf(call.name) as Tool;
    // A proposal runs only once, so nothing of it is kept for a retry.
    const key = call.surface === 'approval' ? undefined : CallContext.keyOf(context);
    this.#call = call;
    this.#ledger = new Ledger(runtime.store, call, key);
    this.#calls = new Calls(runtime, call, tool, context, this.#ledger);
    this.#requests = new Requests(runtime, tool, context);
  }

  call(name: string, args: unknown): Promise<unknown> {
    return this.#calls.make(name, args);
  }

  fetch(api: string, ...request: Parameters<Fetch>): Promise<Response> {
    return this.#requests.make(api, ...request);
  }

  async close(): Promise<void> {
    await Promise.all([this.#calls.close(), this.#requests.close()]);
  }

  async judge(thrown: Failure): Promise<Failure> {
    const ledger = this.#ledger;
    const { hasActed } = this.#requests;
    // A repeat may fail before it comes to the writes that were made the first time.
    await ledger
      .load()
      .catch((error) => this.context.log.error("A tool's earlier writes could not be read", { error }));
    if (!hasActed && ledger.isEmpty) return thrown;
    const needsPerson = NEEDS_PERSON.includes(thrown.code);
    const unkept = (error: unknown) => this.context.log.error("A tool's writes could not be noted", { error });
    const { isKeyHidden } = rootOf(this.#call);
    const { isOpen, isMisanswered } = thrown.details.question ?? {};
    // After any other stop the caller starts afresh, and toolc would make another key.
    const keepsKey = !isKeyHidden || isOpen || isMisanswered;
    // A script notes only calls that have ended, and may start again under other keys.
    const canGoOn = needsPerson && keepsKey && !hasActed && !this.#call.indirect?.isScript;
    if (canGoOn && (await ledger.keep().catch(unkept))) {
      if (this.#call.outer) this.#call.outer.hasWritten = true;
      // This verdict frees the key for the repeat, in which the writes are replayed.
      const details = { ...thrown.details, verdict: 'not_done' } as const;
      return new Failure(thrown.code, thrown.message + (isKeyHidden ? '' : RESUME_HINT) + ledger.report(), details);
    }
    const { code, message } = needsPerson ? CANNOT_RESUME : thrown;
    const sent = hasActed && ledger.hasDone ? '\nIt also sent requests that may have taken effect.' : '';
    return new Failure(code, message + sent + ledger.report(), { verdict: ledger.hasDone ? 'partial' : 'unknown' });
  }
}
