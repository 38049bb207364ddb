import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { summaryOf } from '../../catalog/summary.js';
import { type ApprovalRow, addApproval, UNDECIDED } from '../../store/approvals.js';
import { clockOf } from '../../store/clock.js';
import type { Call } from '../call.js';
import type { Caller } from '../caller.js';
import type { RuntimeParts } from '../parts.js';
import { ROW_BYTES } from '../quota.js';
import { type ApprovalRequest, type Asked, CONFIRM_PATH } from './approval.js';
import { KEPT_MS, MAX_WAITING, TO_DECIDE_MS } from './limits.js';
import { namesOf } from './names.js';
import type { Records } from './records.js';

export interface Request {
  kind: ApprovalRow['kind'];
  caller: Pick<Caller, 'org' | 'subject' | 'credentialId'>;
  tool: Tool;
  input: JsonObject;
  bound: JsonObject;
}

export const urlOf = ({ via }: Call, id: string): string => `${via?.site ?? ''}${CONFIRM_PATH}/${id}`;

function tooMany(holder: keyof typeof MAX_WAITING): Failure {
  const message = `This ${holder} has ${MAX_WAITING[holder]} calls waiting for a person, which is the most. Nothing ran. Ask someone to decide on those first.`;
  return new Failure('quota_exceeded', message, { retryAfterMs: 600_000 });
}

function shownOf({ bind = {} }: Tool, bound: JsonObject): JsonObject {
  const shown = Object.entries(bind).map(([name, { from }]) => [
    name,
    typeof from === 'object' && 'env' in from ? `(the server's ${from.env})` : bound[name],
  ]);
  return Object.fromEntries(shown);
}

/** Stores calls that are to wait for a person, and tells the application of each. */
export class Requests {
  constructor(
    private readonly parts: RuntimeParts,
    private readonly records: Records,
  ) {}

  /** Gives the new approval's id, or nothing if another request has just been made for `callHash`. */
  async add(call: Call, request: Request, callHash: string | null): Promise<string | undefined | Failure> {
    const { kind, caller, tool, input } = request;
    const quota = this.parts.observer.quotas.of(caller.org);
    const refusal = await quota.refuseKeeping();
    if (refusal) return refusal;
    const id = `${kind}_${randomBytes(16).toString('hex')}`;
    const { row, asked } = await this.rowOf(id, request, callHash);
    const outcome = await this.insert(row);
    if (outcome !== 'added') return outcome === 'exists' ? undefined : tooMany(outcome);
    quota.kept.add(2 * ROW_BYTES + Buffer.byteLength(row.asked), KEPT_MS[kind]);
    this.#tell(call, () => {
      const { org, subject, credentialId } = caller;
      const all = structuredClone({ ...input, ...asked.bound });
      return {
        ...{ id, kind, url: urlOf(call, id), org, subject, credentialId, askedBy: asked.askedBy, tool: tool.name },
        summary: summaryOf(tool, all, this.parts.catalog.schemas),
        arguments: all,
        expiresAt: new Date(row.ends_at),
      };
    });
    return id;
  }

  /** Calls of a tool that has gone are in nobody's list, so they do not count as waiting. */
  insert(row: ApprovalRow): ReturnType<typeof addApproval> {
    const tools = this.records.offered.map(({ name }) => name);
    return addApproval(this.parts.store, row, MAX_WAITING, [row.tool, ...tools]);
  }

  async rowOf(id: string, request: Request, callHash: string | null): Promise<{ row: ApprovalRow; asked: Asked }> {
    const { kind, caller, tool, input, bound } = request;
    const clock = clockOf(this.parts.store);
    await clock.ready();
    const asked = { input, bound: shownOf(tool, bound), askedBy: await namesOf(this.parts.store, caller) };
    const fixed = kind === 'proposal' ? bound : undefined;
    const row: ApprovalRow = {
      ...{ id, kind, revision: 0, org: caller.org, subject: caller.subject },
      credential_id: caller.credentialId,
      tool: tool.name,
      tool_digest: this.records.digestOf(tool),
      scopes: JSON.stringify(tool.scopes),
      call_hash: callHash,
      asked: await this.records.seal({ id, kind }, 'asked', { ...asked, fixed }),
      ...UNDECIDED,
      ending: null,
      asked_at: clock.now(),
      ends_at: clock.latest() + TO_DECIDE_MS[kind],
      expires_at: clock.latest() + KEPT_MS[kind],
    };
    return { row, asked };
  }

  /** The call does not wait for the application, and whatever that throws is only logged. */
  #tell({ requestId }: Call, describe: () => ApprovalRequest): void {
    const { options, log } = this.parts;
    if (!options.onApprovalNeeded) return;
    const report = (error: unknown) => log.error('onApprovalNeeded failed', { request_id: requestId, error });
    const told = setImmediate()
      .then(() => options.onApprovalNeeded?.(describe()))
      .catch(report);
    Promise.resolve()
      .then(() => options.waitUntil?.(told))
      .catch(report);
  }
}
