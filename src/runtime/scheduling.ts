import type { Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import type { Tool } from '../catalog/model.js';
import type { Lease } from '../limits/lease.js';
import { NO_ROOM, QUEUE_TIMEOUT_MS, SMALL_BYTES } from '../limits/limits.js';
import type { ResultEstimate } from '../limits/result-estimate.js';
import { CANCELLED, type Call, type Outcome } from './call.js';
import type { Success } from './served-tool.js';
import { withVerdict } from './verdict.js';

const NO_TOOL = {};

export const leaseOf = (call: Call): Lease | undefined => call.via?.lease;

/** One call's use of its caller's share. It starts when that has time and room for it. */
export class ScheduledCall {
  readonly #estimate: ResultEstimate;

  /** `tool` is missing if there is none of the call's name. */
  constructor(
    private readonly call: Call,
    private readonly lease: Lease,
    tool: Tool | undefined,
  ) {
    this.#estimate = lease.share.estimateOf(tool ?? NO_TOOL);
  }

  /** Gives the reason why the call is not to start, if there is one. `end` follows either way. */
  begin(): Eventually<Failure | undefined> {
    this.lease.callBegan();
    const first = this.#estimate.begin();
    const wait = first || expectedOf(this.#estimate) > 0 ? this.#waitForRoom(first) : this.lease.turn();
    return wait ? wait.then((refusal) => refusal ?? this.#cancelled) : this.#cancelled;
  }

  async #waitForRoom(first: Promise<void> | undefined): Promise<Failure | undefined> {
    if (first) await first;
    // A script that held room for its own result could keep its calls from getting any.
    const size = this.call.metaTool ? 0 : expectedOf(this.#estimate);
    const room = size > 0 && this.lease.share.expected.take(this.#holder, size, QUEUE_TIMEOUT_MS);
    return room && !(await room) ? NO_ROOM : this.lease.turn();
  }

  /** A handler's calls add to the reservation of the request's own call. With separate ones, the two could deadlock. */
  get #holder(): Call {
    return this.call.outer?.tree.root ?? this.call;
  }

  get #cancelled(): Failure | undefined {
    return this.call.isCancelled && this.call.idempotencyKey === undefined ? CANCELLED : undefined;
  }

  /** The outcome as the caller is told it. */
  keep(outcome: Outcome): Outcome {
    if (outcome instanceof Failure) return outcome;
    const { answers } = this.lease.share;
    const size = sizeOf(outcome);
    this.#estimate.learn(size);
    // It has waited for room before it was serialised, and none came.
    return size >= SMALL_BYTES && answers.held > 2 * answers.limit && !answers.hasRoomFor(this.lease)
      ? resultOmitted(
          outcome.tool,
          "this caller's unread answers fill its share of the server's memory",
          'Read those first.',
        )
      : outcome;
  }

  end(): void {
    this.#estimate.end();
    const { outer } = this.call;
    // A task may last for hours, and must not keep its caller's room all that time.
    if (!outer || outer.tree.hasEnded || outer.tree.root.background) this.lease.share.expected.release(this.#holder);
    this.lease.callEnded();
  }
}

/** What is small is not counted. */
const expectedOf = ({ size = 0 }: ResultEstimate): number => (size < SMALL_BYTES ? 0 : size);

/** Results that arrive together are serialised one at a time, and as their client reads them. */
export function beforeResult(call: Call, tool: Tool): Promise<void> | undefined {
  const lease = leaseOf(call);
  if (!lease) return undefined;
  const estimate = lease.share.estimateOf(tool);
  return lease.turn(expectedOf(estimate))?.then(() => {
    // Writing out what would only be dropped keeps the results behind it in memory.
    const { whenFull } = lease;
    if (whenFull && tool.class === 'read' && expectedOf(estimate) > 0) throw whenFull;
  });
}

/** Lets other callers in while a large result is made ready. Calls that arrive meanwhile are expected to give as much. */
export function withinResult(call: Call, tool: Tool, size: number): Promise<void> | undefined {
  const lease = leaseOf(call);
  lease?.share.estimateOf(tool).learn(size);
  return lease?.pause();
}

function lengthOf(part: unknown): number {
  if (typeof part === 'string') return part.length;
  return Object.values(part ?? 0).reduce((sum: number, it) => sum + lengthOf(it), 0);
}

function sizeOf({ json, blocks }: Success): number {
  return json.length + (blocks ? lengthOf(blocks) : 0);
}

/** What a caller is told in place of a result that there is no room for. It never hides that a write was done. */
export function resultOmitted(tool: Pick<Tool, 'class'>, reason: string, advice: string): Failure {
  const message = `The result is left out: ${reason}.`;
  if (tool.class === 'read') return new Failure('rate_limit_exceeded', `${message} ${advice}`);
  return withVerdict(new Failure('internal_error', message), 'done');
}
