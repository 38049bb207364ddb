import { hash } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import { canonicalJson, type JsonObject } from '../../base/json.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { type ApprovalRow, changeApproval } from '../../store/approvals.js';
import { clockOf } from '../../store/clock.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { projectPatterns } from '../../workers/patterns/runner.js';
import { type Call, linkText } from '../call.js';
import { quote } from '../fence.js';
import type { RuntimeParts } from '../parts.js';
import type { ServedTool } from '../served-tool.js';
import { refuseRate } from '../tool-rate.js';
import { refuseSize } from './limits.js';
import type { Records } from './records.js';
import { type Request, type Requests, urlOf } from './requests.js';

/** A confirmation as databases of version 4 or less keep it. */
type Older = Request['caller'] & { tool: string; askedAt: number; input?: JsonObject; sealed?: string };

const hashOf = (parts: unknown[]) => hash('sha256', canonicalJson(parts), 'base64url');

/** An approval is for one caller's call of one tool with exactly these arguments, and lets it run once. */
export class Confirmations {
  readonly #conditions = new WeakMap<SchemaObject, Validator>();

  constructor(
    private readonly parts: RuntimeParts,
    private readonly records: Records,
    private readonly requests: Requests,
  ) {}

  /** Uses up the call's approval if it needs one, or else says why it cannot run. */
  async spend(call: Call, served: ServedTool, input: JsonObject): Promise<Failure | undefined> {
    const { store } = this.parts;
    const { caller } = call;
    const tool = served.definition;
    const bound = await served.boundFor(caller);
    const isNeeded = typeof tool.confirm !== 'object' || (await this.#fits(tool.confirm.when, { ...input, ...bound }));
    if (isNeeded !== true) return isNeeded || undefined;
    const tooLarge = refuseSize(input);
    if (tooLarge) return tooLarge;
    const request: Request = { kind: 'confirmation', caller, tool, input, bound };
    const callHash = this.#hashOf(request);
    const earlier = !call.outer && (await call.asker?.takeApproval?.(callHash, tool.class !== 'read'));
    if (earlier) {
      call.approval = earlier;
      return undefined;
    }
    const refusal = await refuseRate(store, caller, tool);
    if (refusal) return refusal;

    await this.adopt(hashOf([caller.org, caller.credentialId, tool.name, input]));
    // Each further round follows a change that another request has made.
    for (;;) {
      const row = await this.records.current('call_hash', callHash);
      if (!row) {
        const id = await this.requests.add(call, request, callHash);
        if (id) return id instanceof Failure ? id : askFor(call, id);
      } else if (row.status === 'pending') {
        return askFor(call, row.id);
      } else if (row.status === 'approved') {
        const approvedBy = (await this.records.open(row, 'decision'))?.decidedBy.subject;
        if (!(await changeApproval(store, row, { status: 'used', call_hash: null }))) continue;
        call.approval = { askedBy: caller.subject, approvedBy };
        return undefined;
      } else if (await this.#isRefused(row)) {
        return refusalOf((await this.records.open(row, 'decision'))?.reason);
      } else {
        await changeApproval(store, row, { call_hash: null });
      }
    }
  }

  /** Moves in a confirmation from before the upgrade. No migration can: its id is stored only as a hash. */
  async adopt(id: string): Promise<void> {
    const { store } = this.parts;
    const older = new ExpiringRecords<Older>(store, 'Confirmation');
    const found = await older.find(id);
    const served = found && this.records.tools.get(found.content.tool);
    if (!found || !served) return;
    const { sealed, input: clear, askedAt, tool: _, ...caller } = found.content;
    const input = (sealed === undefined ? clear : await store.secret.open(sealed, id)) as JsonObject;
    const bound = await served.boundFor(caller);
    const request: Request = { kind: 'confirmation', caller, tool: served.definition, input, bound };
    const { row } = await this.requests.rowOf(id, request, this.#hashOf(request));
    // A server that has not been upgraded yet could spend the same approval.
    const isApproved = await older.takeMarked(id);
    if (found.markedAt !== null && !isApproved) return;
    const status = isApproved ? 'approved' : 'pending';
    const times = { asked_at: askedAt, decided_at: found.markedAt, ends_at: found.expiresAt };
    await this.requests.insert({ ...row, ...times, status });
    await older.delete(id);
  }

  #hashOf({ caller: { org, subject, credentialId }, tool, input, bound }: Request): string {
    return hashOf([org, subject, credentialId, this.records.digestOf(tool), input, bound]);
  }

  async #fits(when: SchemaObject, input: JsonObject): Promise<boolean | Failure> {
    const validator = this.#conditions.get(when) ?? new Validator(when);
    this.#conditions.set(when, validator);
    return projectPatterns.run(input, (it) => validator.accepts(it));
  }

  async #isRefused({ status, ends_at }: ApprovalRow): Promise<boolean> {
    return (status === 'refused' || status === 'withdrawn') && !(await clockOf(this.parts.store).hasPassed(ends_at));
  }
}

function askFor(call: Call, id: string): Failure {
  const confirmUrl = urlOf(call, id);
  const where = linkText(confirmUrl, call.via);
  const message = `A person must confirm this call. Ask them to open ${where} and approve it, then repeat the same call.`;
  return new Failure('reauth_required', message, { confirmUrl });
}

function refusalOf(reason: string | undefined): Failure {
  const message = 'A person refused this call. Nothing ran. Do not repeat it or try another way: tell the user.';
  return new Failure('confirmation_refused', reason ? `${message} Their reason:${quote(reason)}` : message);
}
