/** Column types are those that SQLite and PostgreSQL read alike: text, and numbers. Times are milliseconds since 1970. */
export interface Tables {
  schema_version: { version: number };
  /** What the processes that share the store must agree on. */
  settings: { name: string; value: string };
  /** One row: the store's time when it was last told, and for how long no server's own clock has agreed with it. */
  clock: { id: number; at: number; doubted_ms: number };
  /** How much of an organization's quota is taken until each time. `account` is a hash of it and the kind of record. */
  usage: { account: string; expires_at: number; bytes: number };
  api_keys: {
    id: string;
    hash: string;
    name: string;
    org: string;
    /** A JSON list. */
    scopes: string;
    /** A JSON mapping from a resource to its ids. */
    limits: string;
    can_send: number;
    rate: number;
    created_at: number;
    expires_at: number | null;
    revoked_at: number | null;
    /** The person for whom it acts. */
    user_id?: string | null;
  };
  claims: {
    /** A hash of the organization and the credential, and then the idempotency key as JSON. */
    id: string;
    /** A hash of the tool's name and the arguments. */
    fingerprint: string;
    /** The like hashes of the arguments as they were sent and before defaults, with spaces between. */
    aliases?: string | null;
    /** Tells one attempt's claim from another's. */
    owner: string;
    /** Null until the call has ended. */
    outcome: string | null;
    /** When the call times out. */
    deadline: number;
    expires_at: number;
  };
  rate_windows: { id: string; used: number; resets_at: number };
  /** An organization's revision rises with each change to its definitions. */
  organizations: { id: string; revision: number };
  /** The tools, APIs and providers that were made through the Tools API. */
  definitions: {
    id: string;
    org: string;
    /** The organization's revision when this was last written. */
    revision: number;
    /** JSON, in which a secret is sealed. */
    content: string;
  };
  /** The people who can sign in. */
  users: { id: string; email: string; org: string; role: string; password_hash: string; created_at: number };
  /** What is handed out for a while: OAuth's clients, codes, grants and tokens, and sessions. */
  tickets: {
    /** A hash of its kind and its name, which is often a secret. */
    id: string;
    /** The grant or person that it ends with. */
    owner: string | null;
    /** JSON. */
    content: string;
    /** When a code or token was used. */
    marked_at: number | null;
    expires_at: number;
  };
  /** People's and organizations' tokens for the project's APIs. */
  connections: {
    /** A hash of whose it is, and of the API's name. */
    id: string;
    /** A hash of the account that connected. */
    made_by: string;
    sealed: string;
    /** Changes with the tokens. */
    version: string;
    /** Set while a replica is refreshing them. */
    lease: string | null;
    created_at: number;
  };
  /** The calls that wait for a person, or did. */
  approvals: {
    id: string;
    kind: 'proposal' | 'confirmation';
    /**
     * Either kind goes from `pending` to `refused`, `expired`, or `outdated` if its tool has changed or gone. Once approved,
     * a confirmation is `approved` and then `used` or `withdrawn`; a proposal is `running` and then `done`, `failed` or `unknown`.
     */
    status:
      | 'pending'
      | 'refused'
      | 'expired'
      | 'outdated'
      | 'approved'
      | 'used'
      | 'withdrawn'
      | 'running'
      | 'done'
      | 'failed'
      | 'unknown';
    /** Rises with each change. */
    revision: number;
    org: string;
    subject: string;
    credential_id: string;
    tool: string;
    /** A hash of the tool's definition when the call was asked for. */
    tool_digest: string;
    /** The tool's at that time, as JSON. */
    scopes: string;
    /** What the repeat of a call finds its confirmation by, for as long as that answers it. */
    call_hash: string | null;
    /** Sealed, as `decision` and `ending` are. */
    asked: string;
    /** A hash of the account that decided. */
    decider: string | null;
    decision: string | null;
    ending: string | null;
    asked_at: number;
    decided_at: number | null;
    /** When its status lapses. */
    ends_at: number;
    /** When the row is deleted. */
    expires_at: number;
  };
  /** The calls that go on after their answer, or did. */
  tasks: {
    id: string;
    /** A hash of the organization. */
    org: string;
    /** A hash of the organization, the credential and the subject. */
    owner: string;
    tool: string;
    surface: string;
    /** How the result is to be shown. It is JSON, as the four after `status` are. */
    view: string;
    status: 'working' | 'completed' | 'failed' | 'cancelled';
    progress: string | null;
    /** What the handler waits for, by key. */
    questions: string;
    /** The responses that its process has not yet taken. */
    answers: string;
    outcome: string | null;
    created_at: number;
    updated_at: number;
    /** Its process puts this off while the handler runs. It is 0 afterwards. */
    lease_until: number;
    expires_at: number;
  };
  audit: {
    /** With `at`, finds the record of a write that has started, to give it its outcome. */
    id?: string | null;
    at: number;
    request_id: string;
    org: string | null;
    subject: string | null;
    credential_id: string | null;
    route: string;
    tool: string | null;
    /** `ok`, `replayed`, an error's code, or `unknown` for a write whose end is not on record. */
    outcome: string;
    duration_ms: number;
    /** How many like requests the record stands for. */
    count: number;
    arguments: string | null;
    /** Why the request failed. */
    reason?: string | null;
    /** The subjects of both parties to a call that a person approved. */
    asked_by?: string | null;
    approved_by?: string | null;
  };
}
