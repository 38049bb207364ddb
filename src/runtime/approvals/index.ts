import { Failure } from '../../base/failures.js';
import { type ApprovalRow, decidedApprovals, type Position, waitingApprovals } from '../../store/approvals.js';
import { clockOf } from '../../store/clock.js';
import type { RuntimeParts } from '../parts.js';
import type { ServedTool } from '../served-tool.js';
import type { Approval, ApprovalStatus, Approver } from './approval.js';
import { Confirmations } from './confirmations.js';
import { type Decided, type Deciding, Decisions, type Invoker } from './decisions.js';
import { Proposals } from './proposals.js';
import { isId, mayDecide, Records } from './records.js';
import { Requests } from './requests.js';

export { mayDecide };

/** Who decides, and in which request. */
export type DecidedBy = Pick<Deciding, 'person' | 'requestId' | 'site'>;

export interface ListOptions {
  /** `waiting` gives the first to expire first, and `decided` the last to be decided. */
  show?: 'waiting' | 'decided';
  /** The `next` of the page before. */
  cursor?: string;
  limit?: number;
}

const NO_SUCH = new Failure('not_found', 'There is nothing to approve at this address.');
const NOT_THEIRS = new Failure('forbidden', 'The call is for another organization, or your role does not cover it.');

/**
 * The calls that wait for a person. A decision gives the approval as it stands afterwards, so one that comes second
 * changes nothing and shows what the first did. Only pages that have signed a person in may decide.
 */
export class Approvals {
  readonly confirmations: Confirmations;
  readonly proposals: Proposals;
  readonly #records: Records;
  readonly #decisions: Decisions;

  constructor(
    private readonly parts: RuntimeParts,
    tools: ReadonlyMap<string, ServedTool>,
    runtime: Invoker,
  ) {
    this.#records = new Records(parts, tools);
    const requests = new Requests(parts, this.#records);
    this.confirmations = new Confirmations(parts, this.#records, requests);
    this.proposals = new Proposals(parts, this.#records, requests);
    this.#decisions = new Decisions(parts, this.#records, runtime);
  }

  /** Ask `mayDecide` before showing it. */
  async find(id: string): Promise<Approval | undefined> {
    const row = await this.#rowOf(id);
    return row && this.#records.read(row);
  }

  /** A page of those that the person may decide on. */
  async list(person: Approver, options: ListOptions = {}): Promise<{ items: Approval[]; next?: string }> {
    const { show = 'waiting', cursor, limit = 25 } = options;
    const { store } = this.parts;
    const { org } = person;
    const tools = this.#records.offered
      .filter(({ scopes }) => mayDecide(person, { org, scopes }))
      .map(({ name }) => name);
    if (tools.length === 0) return { items: [] };
    const query = { org, tools, after: positionOf(cursor), limit: limit + 1 };
    const isWaiting = show === 'waiting';
    const rows = await (isWaiting
      ? waitingApprovals(store, query, clockOf(store).now())
      : decidedApprovals(store, query));
    const page = rows.slice(0, limit);
    const items = await Promise.all(page.map((row) => this.#records.readCurrent(row)));
    // Reading them has moved these to where they belong, and others take their places.
    if (items.some(({ status }) => (status === 'pending') !== isWaiting)) return this.list(person, options);
    const last = rows.length > limit ? page.at(-1) : undefined;
    return { items, next: last && `${isWaiting ? last.ends_at : last.decided_at}.${last.id}` };
  }

  /** A proposal is run, with `edit` in place of its input if that is given. An edit that is refused leaves it pending. */
  approve(id: string, by: DecidedBy, edit?: unknown): Promise<Approval | Failure> {
    return this.#decide(id, by, 'pending', (it) => this.#decisions.approve(it, edit));
  }

  /** Tells a repeated approval from one that another tab's, with other values, came before. */
  isApprovedAs(approval: Approval, edit?: unknown): Promise<boolean> {
    return this.#decisions.isApprovedAs(approval, edit);
  }

  refuse(id: string, by: DecidedBy, reason?: string): Promise<Approval | Failure> {
    return this.#decide(id, by, 'pending', (it) => this.#decisions.refuse(it, 'refused', reason));
  }

  /** Takes back the approval of a confirmation that has not been used. To the caller, that is a refusal. */
  withdraw(id: string, by: DecidedBy, reason?: string): Promise<Approval | Failure> {
    return this.#decide(id, by, 'approved', (it) => this.#decisions.refuse(it, 'withdrawn', reason));
  }

  async #decide(
    id: string,
    by: DecidedBy,
    from: ApprovalStatus,
    decide: (deciding: Deciding) => Promise<Decided>,
  ): Promise<Approval | Failure> {
    const row = await this.#rowOf(id);
    if (!row) return NO_SUCH;
    const approval = await this.#records.read(row);
    if (!mayDecide(by.person, approval)) return NOT_THEIRS;
    if (approval.status !== from) return approval;
    const decided = (await decide({ row, approval, ...by })) ?? (await this.#rowOf(id)) ?? NO_SUCH;
    return decided instanceof Failure ? decided : this.#records.read(decided);
  }

  async #rowOf(id: string): Promise<ApprovalRow | undefined> {
    if (!isId(id)) return undefined;
    await this.confirmations.adopt(id);
    return this.#records.current('id', id);
  }
}

function positionOf(cursor = ''): Position | undefined {
  const [, time, id] = /^(\d{1,15})\.([\w-]+)$/.exec(cursor) ?? [];
  return id ? [Number(time), id] : undefined;
}
