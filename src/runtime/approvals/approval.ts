// A proposal and a confirmation are both an approval: one call, which waits for a person's decision.
import type { JsonObject } from '../../base/json.js';
import type { ScopeRule } from '../../catalog/model.js';
import type { Tables } from '../../store/tables.js';

/** A person decides at this path, with the approval's id after it. */
export const CONFIRM_PATH = '/v1/confirm';

export type ApprovalStatus = Tables['approvals']['status'];

/** A person who has signed in, as they stand now. */
export interface Approver {
  /** What `findPerson` knows them by. */
  account: string;
  org: string;
  subject: string;
  name: string;
  scopes: readonly string[];
}

/** Who asked, as they were called at the time. */
export interface AskerNames {
  /** The person for whom the credential acts, if it acts for one whom toolc can name. */
  person?: string;
  application?: string;
  /** Empty for a key that has no name. */
  key?: string;
}

/** What is fixed when a call is asked for. */
export interface Asked {
  /** Valid, with defaults. */
  input: JsonObject;
  /** As they may be shown: one from the environment may be a secret, so the variable's name stands for it. */
  bound: JsonObject;
  askedBy: AskerNames;
}

export interface Decision {
  decidedBy: Pick<Approver, 'account' | 'subject' | 'name'>;
  reason?: string;
  /** What ran in place of `input`, if the person changed that. */
  edited?: JsonObject;
}

export interface Ending {
  /** Only the paths of `propose.returns`. */
  result?: unknown;
  /** Its message may hold a secret, so it is for people who may run the tool. */
  error?: { code: string; message: string };
}

export interface Approval extends Asked, Partial<Decision>, Ending {
  id: string;
  kind: 'proposal' | 'confirmation';
  status: ApprovalStatus;
  org: string;
  subject: string;
  credentialId: string;
  tool: string;
  /** What a role must cover: the tool's scopes, or those that it had if it is gone. */
  scopes: ScopeRule;
  askedAt: number;
  decidedAt?: number;
  /** When it expires if it is pending or approved, and when a confirmation's refusal lapses. */
  expiresAt: number;
}

/** What `onApprovalNeeded` is told. */
export interface ApprovalRequest {
  id: string;
  kind: 'proposal' | 'confirmation';
  /** The page on which a person decides. It is only a path if the server's address is not known. */
  url: string;
  org: string;
  subject: string;
  credentialId: string;
  askedBy: AskerNames;
  tool: string;
  /** The tool's `summary`, filled in. It holds a model's text, as `arguments` do. */
  summary?: string;
  /** With defaults, and with bound arguments as they are shown. */
  arguments: JsonObject;
  expiresAt: Date;
}
