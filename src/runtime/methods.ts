import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { getOwn, type JsonObject } from '../base/json.js';
import { actsAsCaller } from '../catalog/api.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { type MethodCall, PartialData, WithAttachments } from '../methods/execution.js';
import type { Executors, Tenancy } from '../methods/executors.js';
import { WithHeaders } from '../methods/reply-headers.js';
import type { Actor } from '../outbound/actor.js';
import { derivedKey } from '../outbound/idempotency-key.js';
import { Bytes } from '../outbound/replies.js';
import { type Scrubber, scrubberOf } from '../outbound/scrubber.js';
import { callOf } from './call.js';
import type { Connections } from './connections/index.js';
import { audio, image, resource, withContent } from './content.js';
import { CallContext } from './context.js';
import { quote } from './fence.js';
import { errorsBlock } from './partial-errors.js';
import type { Implementation, Loaded } from './served-tool.js';

/** Makes execution methods look like handlers. Nothing of them is loaded before one is called. */
export class Methods {
  #executors: Promise<Executors> | undefined;

  constructor(
    private readonly catalog: Catalog,
    private readonly tenancy?: Tenancy,
    /** Only the project's own tools have them. */
    private readonly connections?: () => Promise<Connections>,
  ) {}

  /** What gives the call its caller's tokens. Whatever it gives is taken out of the call's result. */
  async actorOf(context: CallContext): Promise<Actor | undefined> {
    const connections = await this.connections?.();
    context.actor ??= connections?.actors.of(callOf(context));
    return context.actor;
  }

  async close(): Promise<void> {
    await (await this.#executors)?.close();
  }

  executors(): Promise<Executors> {
    this.#executors ??= import('../methods/executors.js').then(
      ({ Executors }) => new Executors(this.catalog, this.tenancy),
    );
    return this.#executors;
  }

  async load(tool: Tool): Promise<Loaded> {
    const executors = await this.executors();
    const { secrets } = executors;

    const execute = await executors.prepare(tool).catch((error) => rethrow(error, tool, secrets));
    const api = getOwn(this.catalog.apis, tool.api ?? '');
    const isKeyed = tool.class !== 'read' && api?.idempotencyHeader;
    const run = (input: JsonObject, context: CallContext) =>
      execute(input, isKeyed ? keyed(context, tool) : context).then(
        (result) => forCaller(result, tool, scrubberOf(context, secrets)),
        (error) => {
          if (error instanceof Failure && error.details.isRefusal) context.effects?.retract();
          rethrow(error, tool, scrubberOf(context, secrets));
        },
      );
    const runAsCaller: typeof run = (input, context) => this.actorOf(context).then(() => run(input, context));
    return {
      run: (actsAsCaller(api) ? runAsCaller : run) as Implementation,
      recordsEffects: true,
      scrub: (json) => secrets.scrubJson(json),
    };
  }
}

function rethrow(error: unknown, tool: Tool, scrubber: Scrubber): never {
  // The log is no place for a secret either.
  if (!(error instanceof Failure)) throw new Error(scrubber.scrub((error as Error)?.stack ?? String(error)));
  throw scrubbed(error, tool, scrubber);
}

/** A failure on the way to a service, as the tool's caller may be told it. */
export function scrubbed(error: Failure, tool: Tool, scrubber: Scrubber): Failure {
  const { outside, isRefusal, retryAfterMs, connectUrl } = error.details;
  // Over MCP there is no header to tell it.
  const wait = error.retryAfter ? ` It asks for a wait of ${error.retryAfter} s.` : '';
  // A reply that is no refusal may hold what `pick` is there to keep from callers.
  const isQuoted = outside && !(tool.pick && error.code === 'upstream_error');
  const message = scrubber.scrub(error.message) + wait + (isQuoted ? quote(scrubber.scrub(outside)) : '');
  // No verdict is passed on: a method's comes from the effects that it recorded.
  return new Failure(error.code, message, { isRefusal, retryAfterMs, connectUrl });
}

/** A call without a key gets a random one: some services require it, and two such calls are meant to act twice. */
export function keyForService(context: CallContext, tool: Tool): string {
  const { org, credentialId } = context.caller;
  const key = CallContext.keyOf(context);
  return key === undefined ? randomUUID() : derivedKey(org, credentialId, tool.name, key);
}

function keyed(context: CallContext, tool: Tool): MethodCall {
  const { caller, signal, cancellation, deadline, effects, actor, log, onProgress } = context;
  const idempotencyKey = keyForService(context, tool);
  return { signal, cancellation, deadline, effects, idempotencyKey, actor, caller, log, onProgress };
}

/** Bytes go in a block of content, and the result tells of them. */
function forCaller(result: unknown, tool: Tool, scrubber: Scrubber): unknown {
  if (result instanceof PartialData) return withContent(result.data, errorsBlock(result.errors, scrubber));
  if (result instanceof WithAttachments) {
    const blocks = result.attachments.map(({ type, uri, content, mimeType }) => {
      const clean = typeof content === 'string' ? scrubber.scrub(content) : scrubber.scrubBytes(content);
      return type === 'resource' ? resource(uri, clean, mimeType) : { image, audio }[type](clean, mimeType);
    });
    return withContent(result.data, ...blocks);
  }
  const around = (body: unknown) => (result instanceof WithHeaders ? { body, headers: result.headers } : body);
  const body = result instanceof WithHeaders ? result.body : result;
  if (!(body instanceof Bytes)) return around(body);
  const { mimeType } = body;
  const bytes = scrubber.scrubBytes(body.bytes);
  const outline = around({ contentType: mimeType, bytes: bytes.length });
  // The bytes are the service's whole reply, which `pick` cannot narrow.
  if (tool.pick) return outline;
  const block = mimeType.startsWith('image/')
    ? image(bytes, mimeType)
    : mimeType.startsWith('audio/')
      ? audio(bytes, mimeType)
      : resource('toolc:reply', bytes, mimeType);
  return withContent(outline, block);
}
