/** The client's own codes, for when no answer came and when one came from something else, such as a proxy. */
export const CONNECTION_FAILED = 'connection_failed';
export const UNEXPECTED_RESPONSE = 'unexpected_response';

interface Details {
  status: number;
  code: string;
  requestId?: string;
  retryAfterMs?: number;
  confirmUrl?: string;
  cause?: unknown;
}

/** A request that did not succeed. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  /** The HTTP status, or 0 if the connection failed. */
  readonly status: number;
  /** The server's stable code, or `connection_failed` or `unexpected_response`. */
  readonly code: string;
  readonly requestId: string | undefined;
  /** How long `Retry-After` said to wait. */
  readonly retryAfterMs: number | undefined;
  /** For `reauth_required`, where a person confirms the call. */
  readonly confirmUrl: string | undefined;
  /** If it cut a model's turn short, the messages for the calls before it. Those calls have run. */
  answered: unknown[] = [];

  constructor(message: string, details: Details) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined);
    this.status = details.status;
    this.code = details.code;
    this.requestId = details.requestId;
    this.retryAfterMs = details.retryAfterMs;
    this.confirmUrl = details.confirmUrl;
  }
}
