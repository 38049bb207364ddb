/** Every way in which a request can fail: its HTTP status, and when it is given. */
export const FAILURES = {
  bad_request: [400, 'The request is malformed'],
  toolset_unknown: [400, 'The toolset does not exist'],
  unauthorized: [401, 'The credential is missing, unknown, expired or revoked'],
  forbidden: [403, 'The credential lacks a scope'],
  reauth_required: [403, 'A person must confirm the call'],
  connect_required: [403, 'A person must connect an account first; nothing ran'],
  confirmation_refused: [403, 'A person refused this call'],
  not_found: [404, 'There is no such tool or route'],
  method_not_allowed: [405, 'The route does not take this method'],
  conflict: [409, 'The Tools API cannot make the change as things stand'],
  idempotency_key_reused: [409, 'The key was used for another tool or other arguments'],
  tool_call_in_progress: [409, 'The first call with this key has not ended'],
  idempotency_outcome_unknown: [409, 'The first call with this key may have taken effect, and will not run again'],
  cancelled: [409, 'The task was cancelled'],
  payload_too_large: [413, 'The body is too large or too deeply nested'],
  unprocessable: [422, 'The arguments are wrong, or the tool refused'],
  idempotency_key_required: [422, 'The tool does not run without an idempotency key'],
  input_required: [422, 'The tool needs an answer from the user, which this client cannot give or gave wrongly'],
  rate_limit_exceeded: [429, "The credential is over its rate, or the tool's; nothing ran"],
  quota_exceeded: [429, 'The organization has used its quota in the store; nothing ran'],
  upstream_rate_limited: [429, 'A service that the tool depends on asks for a wait; nothing was done'],
  internal_error: [500, 'The tool failed'],
  not_implemented: [501, 'The tool has no implementation yet'],
  upstream_error: [502, 'A service that the tool depends on failed'],
  service_unavailable: [503, 'The store cannot be reached, or the server is stopping; nothing ran'],
  timeout: [504, 'The tool did not finish in time'],
} as const;

export type FailureCode = keyof typeof FAILURES | `api_key_${string}_limited`;

/** How the message starts if it is the schema that refuses, and not the tool. The two share a code and a status. */
export const INVALID_ARGUMENTS = 'Invalid arguments: ';

/** Whether a call had its effect. Only what calls other tools can be `partial`, and its failure lists what it did. */
export type Verdict = 'done' | 'not_done' | 'unknown' | 'partial';

export interface FailureDetails {
  /** A failure without one came before the tool was started, or is a read's. */
  verdict?: Verdict;
  /** The tool or its service has judged these arguments, said no and done nothing, which stays the answer to a retry. */
  isRefusal?: boolean;
  /** Another try may go better. Only a read gets one. */
  isRetryable?: boolean;
  /** How long to wait before repeating the call. */
  retryAfterMs?: number;
  /** Text from outside. It never goes in a message as it is: `runtime/methods.ts` scrubs, shortens and fences it. */
  outside?: string;
  /** The message without the piece of the request that it quotes, for a request that may hold a secret. */
  unquoted?: string;
  /** The scopes that would have let the caller through: all of a list, or any of `anyOf`. */
  needs?: string[] | { anyOf: string[] };
  /** Whose the revoked or expired key is. It is for the audit alone. */
  holder?: { org: string; subject: string; credentialId: string };
  /** Where a person can confirm the call. */
  confirmUrl?: string;
  /** Where a person can connect the account that the call needs. */
  connectUrl?: string;
  /** Why a question has no answer: it is yet to be put, the client lacks a capability, or its answer was wrong. */
  question?: { isOpen?: true; lacks?: string; isMisanswered?: true };
  /** What the schema found wrong with the arguments, for a form to show at its fields. */
  problems?: readonly { path: readonly (string | number)[]; message: string }[];
  /** The tool whose own rate was met. The caller's other tools still answer. */
  limitedTool?: string;
  /** The tool runs only as a task, and the client cannot poll for one. */
  needsTask?: boolean;
}

/** Marks a failure where `instanceof` would miss it: a handler may throw one from a second copy of toolc. */
export const MARK = Symbol.for('toolc.answer');

/**
 * A request that did not succeed, as its caller is told. Return it, or throw it where unwinding is simpler.
 * It is an `Error` to libraries and logs, but never calls that constructor, so it costs no stack trace.
 */
export class Failure implements Error {
  declare name: string;

  static {
    Object.setPrototypeOf(Failure.prototype, Error.prototype);
    Object.assign(Failure.prototype, { name: 'Failure', [MARK]: true });
  }

  constructor(
    readonly code: FailureCode,
    readonly message: string,
    readonly details: FailureDetails = {},
  ) {}

  get status(): number {
    return this.code.startsWith('api_key_') ? 403 : FAILURES[this.code as keyof typeof FAILURES][0];
  }

  /** The wait in whole seconds, as `Retry-After` gives it. */
  get retryAfter(): number | undefined {
    const { retryAfterMs } = this.details;
    return retryAfterMs === undefined ? undefined : Math.max(1, Math.ceil(retryAfterMs / 1000));
  }
}

/** What was thrown, if the caller may be told it. Any other error is for the log, and so is a failure that nobody has scrubbed. */
export function asFailure(thrown: unknown): Failure | undefined {
  if (typeof thrown !== 'object' || thrown === null || !(MARK in thrown)) return undefined;
  const { code, message, details } = thrown as unknown as Failure;
  return details.outside === undefined ? new Failure(code, message, details) : undefined;
}
