/** The client's own codes, for when no answer came and when one came from something else, such as a proxy. */
export const CONNECTION_FAILED = 'connection_failed';
export const UNEXPECTED_RESPONSE = 'unexpected_response';

/** The codes that a program is likely to act on. A server may give others. */
export type ErrorCode =
  | 'bad_request'
  | 'toolset_unknown'
  | 'unauthorized'
  | 'forbidden'
  | 'reauth_required'
  | 'connect_required'
  | 'confirmation_refused'
  | 'not_found'
  | 'idempotency_key_reused'
  | 'tool_call_in_progress'
  | 'idempotency_outcome_unknown'
  | 'payload_too_large'
  | 'unprocessable'
  | 'idempotency_key_required'
  | 'input_required'
  | 'rate_limit_exceeded'
  | 'quota_exceeded'
  | 'upstream_rate_limited'
  | 'internal_error'
  | 'not_implemented'
  | 'upstream_error'
  | 'service_unavailable'
  | 'timeout'
  | 'cancelled'
  | typeof CONNECTION_FAILED
  | typeof UNEXPECTED_RESPONSE
  | (string & {});

interface Details {
  status: number;
  code: string;
  requestId?: string;
  retryAfterMs?: number;
  confirmUrl?: string;
  connectUrl?: string;
  limitedTool?: string;
  taskId?: string;
  cause?: unknown;
}

/** A request that did not succeed. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  /** The HTTP status, or 0 if the connection failed. */
  readonly status: number;
  /** The server's stable code, or `connection_failed` or `unexpected_response`. */
  readonly code: ErrorCode;
  readonly requestId: string | undefined;
  /** How long `Retry-After` said to wait. */
  readonly retryAfterMs: number | undefined;
  /** For `reauth_required`, where a person confirms the call. */
  readonly confirmUrl: string | undefined;
  /** For `connect_required`, where a person connects the account. */
  readonly connectUrl: string | undefined;
  /** For `rate_limit_exceeded`, the tool whose own rate was met. Other tools can still be called. */
  readonly limitedTool: string | undefined;
  /** Set if the call had become a task. */
  readonly taskId: string | undefined;
  /** If it cut a model's turn short, the messages for the calls before it. Those calls have run. */
  answered: unknown[] = [];

  constructor(message: string, details: Details) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined);
    this.status = details.status;
    this.code = details.code;
    this.requestId = details.requestId;
    this.retryAfterMs = details.retryAfterMs;
    this.confirmUrl = details.confirmUrl;
    this.connectUrl = details.connectUrl;
    this.limitedTool = details.limitedTool;
    this.taskId = details.taskId;
  }
}
