import { isUtf8 } from 'node:buffer';
import { Failure } from '../../base/failures.js';
import { isSettableHeader } from '../../base/headers.js';
import { actsAsCaller } from '../../catalog/api.js';
import type { Tool } from '../../catalog/model.js';
import { Cancellation, callEnded } from '../../limits/cancellation.js';
import { Effects } from '../../outbound/effects.js';
import { unsendable } from '../../outbound/failures.js';
import { keysWithin } from '../../outbound/idempotency-key.js';
import { type Reply, SAFE_METHODS } from '../../outbound/messages.js';
import { contentOf } from '../../outbound/replies.js';
import { type Scrubber, scrubberOf } from '../../outbound/scrubber.js';
import type { Service } from '../../outbound/service.js';
import type { CallContext, Fetch } from '../context.js';
import { keyForService, type Methods, scrubbed } from '../methods.js';
import { asHandlerFailure } from '../verdict.js';

export interface Apis {
  methods: Methods;
}

const CALL_ENDED = callEnded();
const WITHOUT_BODY = [204, 205, 304];
/** They describe the bytes that were sent, and not those that the handler is given. */
const OF_TRANSFER = ['content-encoding', 'content-length', 'transfer-encoding'];

/** The requests that one run of a handler makes to the project's APIs. */
export class Requests {
  readonly #effects: Effects[] = [];
  readonly #changes: Promise<unknown>[] = [];
  readonly #underWay = new Set<Cancellation>();
  #keyFor: ReturnType<typeof keysWithin> | undefined;

  constructor(
    private readonly apis: Apis,
    private readonly tool: Tool,
    private readonly context: CallContext,
  ) {
    context.cancellation.addEventListener('abort', () => this.#abort(context.cancellation.reason));
  }

  /** Whether a request may have changed something. */
  get hasActed(): boolean {
    return this.#effects.some(({ verdict }) => verdict !== 'not_done');
  }

  make(api: string, ...[input, init]: Parameters<Fetch>): Promise<Response> {
    const given = input instanceof Request ? input : undefined;
    const method = (init?.method ?? given?.method ?? 'GET').toUpperCase();
    const { cancellation } = this.context;
    const signal = new Cancellation(cancellation.lease);
    const own = init?.signal ?? given?.signal;
    const abort = () => signal.abort(own?.reason);
    own?.addEventListener('abort', abort);
    if (own?.aborted) abort();
    if (cancellation.aborted) signal.abort(cancellation.reason);
    this.#underWay.add(signal);
    const response = this.#send(api, input, { ...init, method }, signal).finally(() => {
      own?.removeEventListener('abort', abort);
      this.#underWay.delete(signal);
    });
    if (this.context.effects && !SAFE_METHODS.includes(method)) this.#changes.push(response.then(nothing, nothing));
    return response;
  }

  /** A change is left to end, since aborting it would leave its outcome unknown. */
  async close(): Promise<void> {
    await Promise.all(this.#changes);
    this.#abort(CALL_ENDED);
  }

  #abort(reason: unknown): void {
    for (const signal of this.#underWay) signal.abort(reason);
  }

  async #send(api: string, input: Parameters<Fetch>[0], init: RequestInit, signal: Cancellation): Promise<Response> {
    const { context } = this;
    const { methods } = this.apis;
    const executors = await methods.executors();
    try {
      const service = executors.serviceOf(api);
      const url = locate(input instanceof Request ? input.url : String(input), service);
      // It writes every kind of body, with its type, as `fetch` would.
      const request = new Request(input instanceof Request ? input : url, { ...init, signal: null });
      const { method } = request;
      const isSafe = SAFE_METHODS.includes(method);
      const effects = context.effects && new Effects();
      if (effects && !isSafe) this.#effects.push(effects);
      if (effects) this.#keyFor ??= keysWithin(keyForService(context, this.tool));
      const reply = await service.request({
        ...{ url, method, signal, effects, isSafe },
        idempotencyKey: this.#keyFor?.(method, url),
        headers: Object.fromEntries([...request.headers].filter(([name]) => isSettableHeader(name))),
        body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
        actor: actsAsCaller(service.api) ? await methods.actorOf(context) : undefined,
      });
      if (effects && !isSafe && (await isRefusal(reply, service))) effects.retract();
      return responseOf(reply, scrubberOf(context, executors.secrets));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      throw asHandlerFailure(scrubbed(error, this.tool, scrubberOf(context, executors.secrets)));
    }
  }
}

function nothing(): void {}

/** A whole URL is sent as it is, and is given the API's credentials only if it has the API's origin. */
function locate(target: string, service: Service): URL {
  if (URL.canParse(target)) return new URL(target);
  // An id that a model chose could otherwise lead to any of the API's other paths. URL drops tabs, line breaks, and
  // blanks and control characters at the end.
  if (/^[^?#]*?(^|[/\\])(\.|%2e){2}([/\\?#]|[^!-\uffff]*$)/i.test(target.replace(/[\t\n\r]/g, '')))
    throw unsendable('The request', 'its path has ".." in it');
  return service.endpoint(target);
}

/** Whether the API's `failsWhen` says that a reply with a good status changed nothing. */
async function isRefusal(reply: Reply, service: Service): Promise<boolean> {
  if (!service.api?.failsWhen || reply.status >= 300) return false;
  try {
    await service.refuseFailure(await contentOf(reply));
    return false;
  } catch (error) {
    return error instanceof Failure && error.details.isRefusal === true;
  }
}

function scrubBody(body: Buffer, scrubber: Scrubber): Uint8Array {
  if (!isUtf8(body)) return scrubber.scrubBytes(body);
  const text = body.toString();
  const plain = scrubber.scrub(text);
  if (plain === text) return body;
  try {
    JSON.parse(text);
    return Buffer.from(scrubber.scrubJson(text));
  } catch {
    return Buffer.from(plain);
  }
}

/** Secrets are taken out here, so that none can reach a result, an error or the log by way of the handler. */
function responseOf({ url, status, headers, body }: Reply, scrubber: Scrubber): Response {
  if (status > 599) throw new Failure('upstream_error', `The service failed with status ${status}.`);
  const fields = Object.entries(headers)
    .filter(([name]) => !OF_TRANSFER.includes(name))
    .flatMap(([name, values = []]) => [values].flat().map((it): [string, string] => [name, scrubber.scrub(it)]));
  const content = WITHOUT_BODY.includes(status) ? null : scrubBody(body, scrubber);
  const response = new Response(content, { status, headers: fields });
  return Object.defineProperty(response, 'url', { value: scrubber.scrub(url.href) });
}
