import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { type ProposalStatus, returnedPart } from '../../catalog/proposals.js';
import { type Call, callOf } from '../call.js';
import { failureFromError } from '../internal-errors.js';
import type { RuntimeParts } from '../parts.js';
import type { Loaded, ServedTool } from '../served-tool.js';
import type { ApprovalStatus } from './approval.js';
import { refuseSize } from './limits.js';
import { isId, type Records } from './records.js';
import { type Requests, urlOf } from './requests.js';

const NO_SUCH = new Failure('unprocessable', 'This credential has no proposal with that id.');

/** toolc's own words. A tool's error may hold a secret, as its result may. */
const REASONS: Partial<Record<ApprovalStatus, string>> = {
  outdated: 'The tool has changed or gone since this was proposed, so it did not run.',
  failed: 'It was approved, but the tool failed and nothing was done. The person who approved it can see why.',
  unknown: 'It was approved and started, but it is not known whether it took effect. It will not run again.',
};

/** What `propose_NAME` and `get_proposal` do. */
export class Proposals {
  constructor(
    private readonly parts: RuntimeParts,
    private readonly records: Records,
    private readonly requests: Requests,
  ) {}

  load({ proposes }: Tool): Loaded {
    const work = (call: Call, input: JsonObject) =>
      proposes ? this.#propose(call, proposes, input) : this.#get(call, input.proposal_id as string);
    return {
      // Nothing runs, so no failure leaves a doubt.
      recordsEffects: true,
      run: (input, context) =>
        work(callOf(context), input).catch((error) => {
          throw failureFromError(error, context.requestId, this.parts.log);
        }),
    };
  }

  /** `all` has had the proposer's bound arguments added, as any handler's input has. */
  async #propose(call: Call, name: string, all: JsonObject): Promise<JsonObject> {
    const tool = (this.records.tools.get(name) as ServedTool).definition;
    const part = (isBound: boolean) =>
      Object.fromEntries(Object.entries(all).filter(([key]) => !!getOwn(tool.bind ?? {}, key) === isBound));
    const request = { kind: 'proposal', caller: call.caller, tool, input: part(false), bound: part(true) } as const;
    const id = refuseSize(request.input) ?? (await this.requests.add(call, request, null));
    if (typeof id !== 'string') throw id;
    return { proposal_id: id, status: 'pending', review_url: urlOf(call, id) };
  }

  async #get(call: Call, id: string): Promise<JsonObject> {
    const { org, subject, credentialId } = call.caller;
    const row = isId(id) ? await this.records.current('id', id) : undefined;
    if (row?.kind !== 'proposal' || row.org !== org || row.subject !== subject || row.credential_id !== credentialId)
      throw NO_SUCH;
    const { status, reason, edited, result, error, decidedAt } = await this.records.read(row);
    const tool = this.records.tools.get(row.tool)?.definition;
    return {
      proposal_id: id,
      tool: row.tool,
      status: status === 'outdated' ? 'expired' : (status as ProposalStatus),
      review_url: urlOf(call, id),
      reason: reason ?? REASONS[status],
      edited: decidedAt === undefined || status === 'refused' ? undefined : edited !== undefined,
      // `returns` may have been narrowed since the result was stored.
      result: tool && result !== undefined ? returnedPart(tool, result, this.parts.catalog.schemas) : undefined,
      error: error && status !== 'done' ? { code: error.code, message: REASONS[status] } : undefined,
    };
  }
}
