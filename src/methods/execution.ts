import { Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import type { MethodConfigs, MethodName } from '../catalog/config.js';
import type { Catalog, Tool } from '../catalog/model.js';
import type { Templates } from '../catalog/templates.js';
import type { Abortable } from '../limits/cancellation.js';
import type { Actor } from '../outbound/actor.js';
import type { Effects } from '../outbound/effects.js';
import type { Service } from '../outbound/service.js';
import type { CheckRunner } from '../workers/patterns/runner.js';

/** What a method is given to prepare a tool with, on that tool's first call. */
export interface PrepareContext {
  tool: Tool;
  catalog: Catalog;
  /** For parsing the configuration's templates, which have been checked. */
  templates: Templates;
  /** The tool's API, or else one with no address and no credentials. */
  service: Service;
  /** The service of a provider. */
  provider(id: string): Service;
  /** For holding a reply to a schema that a tenant wrote. */
  runCheck?: CheckRunner;
  /** Has `close` run once the server's last call has ended, for a process or a pool that outlives a call. */
  onClose(close: () => unknown): void;
}

/** What a method is told of the call that it runs. */
export interface MethodCall {
  /** Both abort when the call times out or is cancelled. `signal` is for libraries, and is made when it is first read. */
  readonly signal: AbortSignal;
  readonly cancellation: Abortable;
  /** When it times out, as `Date.now()` counts. */
  readonly deadline: number;
  /** A read has none. */
  readonly effects: Effects | undefined;
  /** For the API's `idempotencyHeader`. A read has none. */
  readonly idempotencyKey?: string;
  /** Set if the API's token depends on the caller. */
  readonly actor?: Actor;
  readonly caller: { org: string; subject: string; credentialId: string };
  readonly log: { error(message: string, fields: Record<string, unknown>): void };
  /** Set if the caller listens. `outside` is a service's text, which is fenced for it. */
  readonly onProgress?: (done: number, total?: number, outside?: string) => void;
}

/** What each request that is made for a call carries of it. */
export function requestOptionsOf({ cancellation, effects, idempotencyKey, actor }: MethodCall) {
  return { signal: cancellation, effects, idempotencyKey, actor };
}

export type Executor = (input: JsonObject, call: MethodCall) => Promise<unknown>;

export type Prepare<Name extends MethodName> = (
  config: MethodConfigs[Name],
  context: PrepareContext,
) => Executor | Promise<Executor>;

/** A read's data, of which some parts are missing for these errors. */
export class PartialData {
  constructor(
    readonly data: unknown,
    readonly errors: unknown[],
  ) {}
}

/** Content that a service sent beside its result. */
export interface Attachment {
  type: 'image' | 'audio' | 'resource';
  uri: string;
  content: string | Uint8Array;
  mimeType: string;
}

export class WithAttachments {
  constructor(
    readonly data: unknown,
    readonly attachments: Attachment[],
  ) {}
}

/** The reason may name keys that came from outside. */
export function unsendableResult(reason: string): Failure {
  return new Failure('upstream_error', 'The result cannot be sent.', { outside: reason });
}
