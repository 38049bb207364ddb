import { randomUUID } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import type { Tool } from '../../catalog/model.js';
import type { Store } from '../../store/store.js';
import { CANCELLED, type Call, type CallTree, cancel, innerCallOf, type Outcome } from '../call.js';
import type { CallContext } from '../context.js';
import { CallError } from '../errors.js';
import { failureFromError } from '../internal-errors.js';
import { keyInArguments } from '../keyed-call.js';
import { CALLABLE } from '../tool-types.js';
import type { Ledger } from './ledger.js';

export interface Tools {
  store: Store;
  /** Of one of the project's own tools. */
  definitionOf(name: string): Tool | undefined;
  invoke(call: Call): Promise<Outcome>;
}

const MAX_DEPTH = 5;
/** For one request's call, over all depths. */
const MAX_CALLS = 100;

const TOO_DEEP = new Failure('unprocessable', `Tools may call one another at most ${MAX_DEPTH} deep.`);
const TOO_MANY = new Failure('unprocessable', `One call may lead to at most ${MAX_CALLS} calls of other tools.`);
const UNTRUSTED = new Failure(
  'forbidden',
  'A trusted tool can call only trusted tools, since its result is not fenced and may hold theirs.',
);

function refuseInnerCall(outer: Tool, inner: Tool): Failure | undefined {
  if (!CALLABLE[outer.class].some((it) => it === inner.class))
    return new Failure('forbidden', `A tool of the class ${outer.class} cannot call one of the class ${inner.class}.`);
  return outer.trusted && !inner.trusted ? UNTRUSTED : undefined;
}

/** The calls that one run of a handler makes. */
export class Calls {
  readonly #reads = new Set<Call>();
  readonly #writes = new Map<Call, Promise<Outcome>>();
  readonly #tree: CallTree;

  constructor(
    private readonly tools: Tools,
    private readonly outer: Call,
    private readonly tool: Tool,
    private readonly context: CallContext,
    private readonly ledger: Ledger,
  ) {
    this.#tree = outer.outer?.tree ?? { root: outer, calls: 0, hasEnded: false };
    context.cancellation.addEventListener('abort', () => this.#stop([...this.#reads, ...this.#writes.keys()]));
  }

  async make(name: string, args: unknown): Promise<unknown> {
    if (this.context.cancellation.aborted) throw new CallError(name, CANCELLED);
    // These are not audited one by one, or a loop would fill the audit.
    if (++this.#tree.calls > MAX_CALLS) throw new CallError(name, TOO_MANY);
    const call = this.#callOf(name, args);
    const tool = this.tools.definitionOf(name);
    const outcome = await (!tool || tool.class === 'read' ? this.#read(call) : this.#write(call, tool));
    if (outcome instanceof Failure) throw new CallError(name, outcome);
    return JSON.parse(outcome.json);
  }

  /** A write is left to end, since cancelling it would leave its outcome unknown. */
  async close(): Promise<void> {
    for (const call of this.#reads) cancel(call);
    await Promise.all(this.#writes.values());
    this.#stop([]);
  }

  #stop(calls: Call[]): void {
    if (this.#tree.root === this.outer) this.#tree.hasEnded = true;
    for (const call of calls) cancel(call);
  }

  #callOf(name: string, args: unknown): Call {
    const { outer, context } = this;
    const depth = (outer.outer?.depth ?? 0) + 1;
    const refuse = (inner: Tool) => refuseInnerCall(this.tool, inner) ?? (depth > MAX_DEPTH ? TOO_DEEP : undefined);
    const call: Call = {
      ...innerCallOf(outer, name, args),
      asker: outer.asker,
      outer: { tree: this.#tree, depth, deadline: context.deadline, refuse },
    };
    if (outer.caller.authType === 'approval') call.approval = outer.approval;
    if (outer.surface !== 'approval') return call;
    // What was approved is one call. On that surface others would run unchecked, and as if they had been approved too.
    return { ...call, surface: 'actions', caller: { ...outer.caller, canSend: false } };
  }

  #read(call: Call): Promise<Outcome> {
    this.#reads.add(call);
    return this.tools.invoke(call).finally(() => this.#reads.delete(call));
  }

  #write(call: Call, tool: Tool): Promise<Outcome> {
    const run = (key: string | undefined) => {
      // A proposal is never retried, so any key will do for a tool that requires one.
      const insisted = call.approval && tool.idempotency === 'required' ? randomUUID() : undefined;
      if (!keyInArguments(call.arguments)) call.idempotencyKey = key ?? insisted;
      return this.tools.invoke(call);
    };
    const outcome = this.ledger
      .record(call, run)
      .catch((error) => failureFromError(error, call.requestId, this.context.log))
      .finally(() => this.#writes.delete(call));
    this.#writes.set(call, outcome);
    return outcome;
  }
}
