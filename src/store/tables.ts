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
}
