import { Failure } from '../../base/failures.js';
import { canonicalJson, type JsonObject } from '../../base/json.js';
import { shorten } from '../../base/words.js';
import type { Tool } from '../../catalog/model.js';
import { type ApprovalRow, changeApproval, deciderOf } from '../../store/approvals.js';
import { clockOf } from '../../store/clock.js';
import type { Call, Outcome } from '../call.js';
import type { RuntimeParts } from '../parts.js';
import type { ServedTool } from '../served-tool.js';
import type { Approval, ApprovalStatus, Approver, Decision } from './approval.js';
import { approvedCall, endOf } from './execution.js';
import { KEPT_MS, MAX_REASON_LENGTH, refuseSize, TO_DECIDE_MS, TO_RECORD_MS, TO_REPEAT_MS } from './limits.js';
import type { Records } from './records.js';

/** A person who may decide on `approval`, which is `row` opened. */
export interface Deciding {
  row: ApprovalRow;
  approval: Approval;
  person: Approver;
  requestId: string;
  /** The server's address, for a link. */
  site?: string;
}

/** What a decision needs of the runtime. */
export interface Invoker {
  readonly isDraining: boolean;
  invoke(call: Call): Promise<Outcome>;
  refuseUnconnected(call: Call, tool: Tool): Promise<Failure | undefined>;
}

/** The row after a decision, or nothing if another change came first. */
export type Decided = ApprovalRow | Failure | undefined;

const UNRECORDED = new Failure(
  'internal_error',
  'The call was approved and started, but its outcome could not be stored. It will not run again: check what happened.',
);
const NOT_EDITABLE = new Failure('unprocessable', 'Only the arguments of a proposal can be edited.');
const STOPPING = new Failure('service_unavailable', 'The server is stopping. Nothing was decided: try again.');

/** Each decision takes effect only if the row is still as it was read, and is on record only then. */
export class Decisions {
  constructor(
    private readonly parts: RuntimeParts,
    private readonly records: Records,
    private readonly runtime: Invoker,
  ) {}

  async approve(deciding: Deciding, edit: unknown): Promise<Decided> {
    const { row, approval, person, requestId } = deciding;
    if (approval.kind === 'confirmation')
      return edit === undefined ? this.#decide(deciding, 'approved', TO_REPEAT_MS) : NOT_EDITABLE;
    const served = this.records.tools.get(approval.tool) as ServedTool;
    const edited = edit === undefined ? undefined : await readEdit(served, edit, approval.input);
    if (edited instanceof Failure) return edited;
    // A handler may change its input, and the page still needs the edit.
    const given = {
      arguments: structuredClone(edited ?? approval.input),
      bound: (await this.records.open(row, 'asked'))?.fixed,
    };
    const call = { ...approvedCall(approval, given, person, requestId), via: { site: deciding.site } };
    // The proposal stays pending while its approver connects.
    const unconnected = await this.runtime.refuseUnconnected(call, served.definition);
    if (unconnected) return unconnected;
    if (this.runtime.isDraining) return STOPPING;
    // A server that is stopping keeps its store open until the end is on record.
    this.parts.observer.inFlight++;
    try {
      const running = await this.#decide(deciding, 'running', served.definition.timeoutMs + TO_RECORD_MS, { edited });
      return running && (await this.#run(running, call));
    } finally {
      this.parts.observer.inFlight--;
    }
  }

  /** Whether approving with `edit` would have run the arguments that were approved. */
  async isApprovedAs({ tool, input, edited }: Approval, edit: unknown): Promise<boolean> {
    const served = this.records.tools.get(tool);
    const chosen = edit === undefined || !served ? undefined : await readEdit(served, edit, input);
    return !(chosen instanceof Failure) && canonicalJson(chosen ?? input) === canonicalJson(edited ?? input);
  }

  refuse(deciding: Deciding, status: 'refused' | 'withdrawn', given = ''): Promise<Decided> {
    const reason = shorten(given.trim(), MAX_REASON_LENGTH) || undefined;
    return this.#decide(deciding, status, TO_DECIDE_MS.confirmation, { reason });
  }

  async #decide(
    { row, person, requestId }: Deciding,
    status: ApprovalStatus,
    lastsMs: number,
    details?: Omit<Decision, 'decidedBy'>,
  ): Promise<ApprovalRow | undefined> {
    const { store, observer } = this.parts;
    const { account, org, subject, name } = person;
    const decision = await this.records.seal(row, 'decision', { decidedBy: { account, subject, name }, ...details });
    const clock = clockOf(store);
    const times = { decided_at: clock.now(), ends_at: clock.latest() + lastsMs };
    const decided = await changeApproval(store, row, { status, decision, decider: deciderOf(account), ...times });
    if (!decided) return undefined;
    this.#count(row, decision);
    const verb = status === 'running' ? (details?.edited ? 'edited and approved' : 'approved') : status;
    const caller = { org, subject, credentialId: row.credential_id };
    observer.changed({ requestId, route: 'confirm', caller, tool: `${verb} ${row.tool}` }, 0);
    return decided;
  }

  async #run(row: ApprovalRow, call: Call): Promise<Decided> {
    const { store, catalog, log } = this.parts;
    const outcome = await this.runtime.invoke(call);
    try {
      const { status, ending } = endOf(outcome, catalog.schemas);
      const sealed = await this.records.seal(row, 'ending', ending);
      this.#count(row, sealed);
      return await changeApproval(store, row, { status, ending: sealed });
    } catch (error) {
      // The usual answer for a store that is down says that nothing ran.
      log.error('The outcome of a proposal could not be stored', { request_id: call.requestId, error });
      return UNRECORDED;
    }
  }

  /** No quota holds a person's decision back, but what it stores is counted. */
  #count({ org, kind }: ApprovalRow, stored: string): void {
    this.parts.observer.quotas.of(org).kept.add(Buffer.byteLength(stored), KEPT_MS[kind]);
  }
}

/** Gives nothing for an edit that changes nothing. */
async function readEdit(served: ServedTool, edit: unknown, proposed: JsonObject) {
  const read = await served.read(edit, 'approval');
  if (read instanceof Failure) return read;
  return canonicalJson(read.input) === canonicalJson(proposed) ? undefined : (refuseSize(read.input) ?? read.input);
}
