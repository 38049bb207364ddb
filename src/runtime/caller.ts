import type { Eventually } from '../base/eventually.js';

/** Who is calling, as a handler and the gate see it. */
export interface Caller {
  /** The organization, or tenant. */
  readonly org: string;
  /** The person or key on whose behalf the call is made. */
  readonly subject: string;
  /** Whether the subject is a person, who can connect accounts. */
  readonly isPerson?: boolean;
  /** What the rate limit and retry keys are bound to. */
  readonly credentialId: string;
  readonly scopes: readonly string[];
  /** For each limited resource, such as `mailbox`, the ids that the caller is confined to. */
  readonly limits: Readonly<Record<string, readonly string[]>>;
  /** Whatever else the application's `authenticate` says of the caller. */
  readonly claims: Readonly<Record<string, unknown>>;
  readonly authType: string;
  /** Whether `send` tools may be run, on the actions route. */
  readonly canSend: boolean;
  /** Requests a minute. */
  readonly rate: number;
  /** For an OAuth token, the scopes that signing in again could give it. */
  readonly grantable?: readonly string[];
}

/** What arguments can be bound to. */
export type Bindable = Pick<Caller, 'org' | 'subject'> & Partial<Pick<Caller, 'claims'>>;

/** What an application says of a caller. Only the organization, the scopes and one of the two ids are needed. */
export type CallerClaims = Partial<Caller> &
  Pick<Caller, 'org' | 'scopes'> &
  ({ subject: string } | { credentialId: string });

export type CredentialFor = (asked: { caller: Caller; api: string }) => Eventually<string | null | undefined>;
