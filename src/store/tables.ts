/** Column types are those that SQLite and PostgreSQL read alike: text, and numbers. Times are milliseconds since 1970. */
export interface Tables {
  schema_version: { version: number };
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
  };
  claims: {
    /** A hash of the organization and the credential, and then the idempotency key as JSON. */
    id: string;
    /** A hash of the tool's name and the arguments. */
    fingerprint: string;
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
  audit: {
    at: number;
    request_id: string;
    org: string | null;
    subject: string | null;
    credential_id: string | null;
    route: string;
    tool: string | null;
    /** `ok`, `replayed` or an error's code. */
    outcome: string;
    duration_ms: number;
    /** How many like requests the record stands for. */
    count: number;
    arguments: string | null;
  };
}
