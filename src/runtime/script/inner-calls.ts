import type { Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import { MAX_UNSPLIT_LENGTH, outlineOf, parseInPieces } from '../../base/json-pieces.js';
import type { Tool } from '../../catalog/model.js';
import type { Lease } from '../../limits/lease.js';
import { CANCELLED, type Call, cancel, innerCallOf, type Outcome } from '../call.js';
import type { Caller } from '../caller.js';
import type { Surface } from '../gate.js';
import { keyInArguments } from '../keyed-call.js';
import { leaseOf } from '../scheduling.js';
import { MAX_CONCURRENT_CALLS } from './limits.js';

export interface Tools {
  find(caller: Caller, name: string, surface: Surface): Eventually<Tool | Failure>;
  invoke(call: Call): Promise<Outcome>;
}

export interface InnerCall {
  number: number;
  /** `[name, arguments]` in JSON. */
  request: string;
  /** Missing if the caller has no tool of that name. */
  tool?: Tool;
  /** Set once it is started. */
  call?: Call;
}

/** Reads JSON from the sandbox. Other callers are served between the pieces of a long text. */
export function parseFromScript(json: string, lease: Lease | undefined): Eventually<unknown> {
  if (json.length <= MAX_UNSPLIT_LENGTH) return JSON.parse(json);
  return parseInPieces(json, outlineOf(json), JSON.parse, () => lease?.pause());
}

/** The calls that a script makes. They start in order, a few at a time, each as a call of the script's own caller. */
export class InnerCalls {
  readonly underWay = new Set<InnerCall>();
  readonly #queued: InnerCall[] = [];
  #isClosed = false;
  #onIdle = () => {};

  constructor(
    private readonly tools: Tools,
    private readonly outer: Call,
    /** What the keys of tools that require one are made from, if the run has a key itself. */
    private readonly keyPrefix: string | undefined,
    private readonly onOutcome: (inner: InnerCall, outcome: Outcome) => void,
  ) {}

  add(inner: InnerCall): void {
    this.#queued.push(inner);
    this.#start();
  }

  /** No call starts after this. Resolves once those under way have ended. */
  close(): Promise<void> {
    this.#isClosed = true;
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.#start();
    });
  }

  /** A write is left to end, since cancelling it would leave its outcome unknown. */
  cancelReads(): void {
    for (const { tool, call } of this.underWay) if (call && tool?.class === 'read') cancel(call);
  }

  #start(): void {
    while (!this.#isClosed && this.#queued.length > 0 && this.underWay.size < MAX_CONCURRENT_CALLS) {
      const inner = this.#queued.shift() as InnerCall;
      const end = (outcome: Outcome) => {
        this.underWay.delete(inner);
        this.onOutcome(inner, outcome);
        this.#start();
      };
      this.underWay.add(inner);
      this.#make(inner).then(end, () => end(UNREADABLE));
    }
    if (this.underWay.size === 0) this.#onIdle();
  }

  async #make(inner: InnerCall): Promise<Outcome> {
    const { caller, surface } = this.outer;
    const [named, args] = (await parseFromScript(inner.request, leaseOf(this.outer))) as unknown[];
    const name = String(named);
    const found = await this.tools.find(caller, name, surface);
    if (this.#isClosed) return CANCELLED;
    inner.tool = found instanceof Failure ? undefined : found;
    inner.call = innerCallOf(this.outer, name, args);
    // The run's key already keeps each write from running twice, so only a tool that insists is given one.
    if (this.keyPrefix && inner.tool?.idempotency === 'required' && !keyInArguments(args))
      inner.call.idempotencyKey = `${this.keyPrefix} ${inner.number}`;
    return this.tools.invoke(inner.call);
  }
}

const UNREADABLE = new Failure('service_unavailable', 'The call could not be started. Nothing ran.');
