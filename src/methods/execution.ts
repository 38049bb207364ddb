import type { Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import type { MethodConfigs, MethodName } from '../catalog/config.js';
import type { Catalog, Tool } from '../catalog/model.js';
import type { Abortable } from '../limits/cancellation.js';
import type { Effects } from '../outbound/effects.js';
import type { Service } from '../outbound/service.js';
import type { SchemaObject } from '../schema/schema.js';
import type { Templates } from './templates.js';

/** What a method is given to prepare a tool with, on that tool's first call. */
export interface Surroundings {
  tool: Tool;
  catalog: Catalog;
  /** For parsing the configuration's templates, which have been checked. */
  templates: Templates;
  /** The tool's API, or else one with no address and no credentials. */
  service: Service;
  /** The service of a provider. */
  provider(id: string): Service;
  /** For holding a reply to a schema that a tenant wrote. */
  bounded?: Bounded;
}

/** Runs `check`, which holds `value` to `schema`, unless it would take too much of the server's time. */
export type Bounded = <T>(
  schema: SchemaObject,
  value: unknown,
  check: (value: unknown) => T,
) => T | Failure | Promise<T | Failure>;

/** What a method is told of the call that it runs. */
export interface Attempt {
  /** Both abort when the call times out or is cancelled. `signal` is for libraries, and is made when it is first read. */
  readonly signal: AbortSignal;
  readonly cancellation: Abortable;
  /** When it times out, as `Date.now()` counts. */
  readonly deadline: number;
  /** A read has none. */
  readonly effects: Effects | undefined;
  /** For the API's `idempotencyHeader`. A read has none. */
  readonly idempotencyKey?: string;
}

/** What each request that is made for a call carries of it. */
export function during({ cancellation, effects, idempotencyKey }: Attempt) {
  return { signal: cancellation, effects, idempotencyKey };
}

export type Executor = (input: JsonObject, call: Attempt) => Promise<unknown>;

export type Prepare<Name extends MethodName> = (
  config: MethodConfigs[Name],
  surroundings: Surroundings,
) => Executor | Promise<Executor>;

interface ExecutionDetails {
  /** Text from outside, which the caller is shown shortened and fenced. */
  outside?: string;
  /** Another try may go better. Only a read gets one. */
  isRetryable?: boolean;
  /** The service says that it judged the latest request, and did nothing. */
  isRefusal?: boolean;
  /** The wait that the service asked for. */
  retryAfterMs?: number;
}

/** A call that failed in a way that the caller may be told of: refused (422), put off (429), or let down by a service (502). */
export class ExecutionError extends Error {
  override name = 'ExecutionError';

  constructor(
    readonly code: 'unprocessable' | 'upstream_rate_limited' | 'upstream_error',
    message: string,
    readonly details: ExecutionDetails = {},
  ) {
    super(message);
  }
}

/** An argument that cannot be put in its place. */
export function unsendable(name: string, reason: string): ExecutionError {
  return new ExecutionError('unprocessable', `${name} cannot be sent: ${reason}.`);
}

/** A fault in the server's own settings, found before anything is sent. */
export function notSetUp(reason: string): ExecutionError {
  return new ExecutionError('upstream_error', `The server is not set up for this tool: ${reason}.`);
}

/** A service that names no wait is not asked again: that would only spend more of its limit. */
export function rateLimited(retryAfterMs: number | undefined, outside?: string): ExecutionError {
  const details = { outside, retryAfterMs, isRetryable: retryAfterMs !== undefined };
  return new ExecutionError('upstream_rate_limited', 'The service is over its rate limit or quota.', details);
}

/** A read's data, of which some parts are missing for these errors. */
export class PartialData {
  constructor(
    readonly data: unknown,
    readonly errors: unknown[],
  ) {}
}

/** A result that is not text. */
export class Bytes {
  constructor(
    readonly bytes: Uint8Array,
    readonly mimeType: string,
  ) {}
}

/** The reason may name keys that came from outside. */
export function unsendableResult(reason: string): ExecutionError {
  return new ExecutionError('upstream_error', 'The result cannot be sent.', { outside: reason });
}

export const LARGEST_REPLY = 10 * 1024 * 1024;

export function tooLarge(largest = LARGEST_REPLY): ExecutionError {
  return new ExecutionError('upstream_error', `The reply is larger than ${largest / 2 ** 20} MB. Ask for less.`);
}
