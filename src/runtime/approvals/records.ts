import { canonicalJson, getOwn, type JsonObject } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { standalone } from '../../schema/references.js';
import { type ApprovalRow, changeApproval, findApproval, UNDECIDED } from '../../store/approvals.js';
import { SecretUnavailable } from '../../store/cipher.js';
import { clockOf } from '../../store/clock.js';
import { refuseScopes } from '../gate.js';
import { digest } from '../keyed-call.js';
import type { RuntimeParts } from '../parts.js';
import type { ServedTool } from '../served-tool.js';
import type { Approval, Approver, Asked, Decision, Ending } from './approval.js';

interface Sealed {
  /** `fixed` holds the bound arguments that a proposal is to run with. */
  asked: Asked & { fixed?: JsonObject };
  decision: Decision;
  ending: Ending;
}

type Identity = Pick<ApprovalRow, 'id' | 'kind'>;

/** Any other text is kept from the store, since PostgreSQL fails on a NUL. */
export const isId = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

/** Whether a person is of the approval's organization, with a role that covers its tool. */
export function mayDecide(person: Approver, { org, scopes }: Pick<Approval, 'org' | 'scopes'>): boolean {
  return person.org === org && !refuseScopes({ scopes: person.scopes, limits: {}, canSend: false }, scopes);
}

/** Reads approvals as they stand now, and seals what they hold. */
export class Records {
  /** The tools whose calls can wait for a person. */
  readonly offered: Tool[];
  readonly #digests = new WeakMap<Tool, string>();

  constructor(
    private readonly parts: RuntimeParts,
    readonly tools: ReadonlyMap<string, ServedTool>,
  ) {
    this.offered = parts.catalog.tools.filter(({ propose, confirm }) => propose || confirm);
  }

  /** Differs once a tool's definition has changed in what a person is shown or in what a call does. */
  digestOf(tool: Tool): string {
    const known = this.#digests.get(tool);
    if (known) return known;
    const { schemas, apis = {} } = this.parts.catalog;
    const { examples, keywords, pinned, toolsets, deprecated, maxResultChars, rate, scopes, propose, ...rest } = tool;
    const definition = { ...rest, input: standalone(tool.input, schemas), api: tool.api && getOwn(apis, tool.api) };
    const made = digest(canonicalJson(JSON.parse(JSON.stringify(definition))));
    this.#digests.set(tool, made);
    return made;
  }

  /** Without a secret, only a confirmation's parts are kept in the clear: they were before there were proposals. */
  async seal<Part extends keyof Sealed>({ id, kind }: Identity, part: Part, value: Sealed[Part]): Promise<string> {
    const { secret } = this.parts.store;
    if (kind === 'proposal') return secret.seal(value, `${part} ${id}`);
    return (await secret.sealIfPossible(value, `${part} ${id}`)) ?? JSON.stringify(value);
  }

  /** Gives nothing for what was sealed before `toolc secret reset`. */
  async open<Part extends keyof Sealed>(row: ApprovalRow, part: Part): Promise<Sealed[Part] | undefined> {
    const text = row[part];
    if (text === null) return undefined;
    if (text.startsWith('{')) return JSON.parse(text);
    const { secret } = this.parts.store;
    try {
      return (await secret.open(text, `${part} ${row.id}`)) as Sealed[Part];
    } catch (error) {
      if (error instanceof SecretUnavailable && (await secret.check())) return undefined;
      throw error;
    }
  }

  /** An expiry or a changed tool is stored before it is reported, so that neither a decision nor a rollback can undo it. */
  async current(by: 'id' | 'call_hash', value: string): Promise<ApprovalRow | undefined> {
    for (;;) {
      const row = await findApproval(this.parts.store, by, value);
      const changes = row && (await this.#overtaken(row));
      if (!row || !changes) return row;
      await changeApproval(this.parts.store, row, changes);
    }
  }

  async read(row: ApprovalRow): Promise<Approval> {
    const { id, kind, org, subject, tool } = row;
    const { input, bound, askedBy } = (await this.open(row, 'asked')) ?? { input: {}, bound: {}, askedBy: {} };
    // It is not stored, so that a run that was only slow can still record its end.
    const isLost = row.status === 'running' && (await clockOf(this.parts.store).hasPassed(row.ends_at));
    return {
      ...{ id, kind, org, subject, tool, input, bound, askedBy },
      ...(await this.open(row, 'decision')),
      ...(await this.open(row, 'ending')),
      status: isLost ? 'unknown' : row.status,
      credentialId: row.credential_id,
      scopes: this.tools.get(tool)?.definition.scopes ?? JSON.parse(row.scopes),
      askedAt: row.asked_at,
      decidedAt: row.decided_at ?? undefined,
      expiresAt: row.ends_at,
    };
  }

  /** For a list: a row is read again only if it has gone stale. */
  async readCurrent(row: ApprovalRow): Promise<Approval> {
    return this.read(((await this.#overtaken(row)) && (await this.current('id', row.id))) || row);
  }

  async #overtaken(row: ApprovalRow): Promise<Partial<ApprovalRow> | undefined> {
    if (row.status !== 'pending' && row.status !== 'approved') return undefined;
    if (await clockOf(this.parts.store).hasPassed(row.ends_at)) return { status: 'expired' };
    const tool = this.tools.get(row.tool)?.definition;
    const isOffered = row.kind === 'proposal' ? tool?.propose : tool?.confirm;
    if (!tool || !isOffered || this.digestOf(tool) !== row.tool_digest || !(await this.open(row, 'asked')))
      return { status: 'outdated' };
    // One from a database of version 4 or less does not say who approved it.
    if (row.status === 'pending' || row.decider === null) return undefined;
    const decision = await this.open(row, 'decision');
    const approver = decision && (await this.parts.findPerson(decision.decidedBy.account));
    return approver && mayDecide(approver, { org: row.org, scopes: tool.scopes }) ? undefined : UNDECIDED;
  }
}
