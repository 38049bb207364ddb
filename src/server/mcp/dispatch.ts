import type { IncomingHttpHeaders } from 'node:http';
import { andThen, type Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import { isObject, valueAt } from '../../base/json.js';
import { VERSION } from '../../base/version.js';
import { show } from '../../base/words.js';
import type { Catalog } from '../../catalog/model.js';
import { type Call, cancel, isMeta } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { Runtime } from '../../runtime/invoke.js';
import { leftOut } from '../../runtime/scheduling.js';
import type { ListQuery } from '../list-query.js';
import type { Lists } from '../lists.js';
import { answerBatch } from './batch.js';
import { BATCHING, eraOf, LEGACY, MODERN, type Request, refuseMirrors, VERSIONS } from './eras.js';
import {
  errorReply,
  INVALID_PARAMS,
  INVALID_REQUEST,
  isRequestId,
  METHOD_NOT_FOUND,
  openResult,
  PARSE_ERROR,
  type Reply,
} from './json-rpc.js';
import { type InBatch, keysOf } from './keys.js';
import { reporter } from './progress.js';
import { ToolViews } from './results.js';
import { RunningCalls } from './running-calls.js';

/** What a transport knows of the party that sent a message. */
export interface Peer {
  caller: Caller;
  query: ListQuery;
  requestId: string;
  headers?: IncomingHttpHeaders;
  exchange?: Call['via'];
  idempotencyKey?: string | Failure;
  /** Sends a notification ahead of the reply, if the transport can. */
  notify(text: string): void;
  /** Is told of each call, so that it can cancel them if the party leaves. */
  onCall(call: Call): void;
}

const MAX_BATCH_SIZE = 100;
const CAPABILITIES = { tools: {} };
const CACHING = { ttlMs: 60_000, cacheScope: 'private' };

/** What a body counts against the rate. A batch that is refused whole is one request: waiting would not help it. */
export function requestsIn(body: unknown): number {
  return Array.isArray(body) && body.length > 0 && body.length <= MAX_BATCH_SIZE ? body.length : 1;
}

/** MCP for both eras and both transports. It keeps no session, so any replica can answer any message. */
export class Dispatcher {
  readonly #running = new RunningCalls();
  readonly #views: ToolViews;
  readonly #serverInfo: object;
  /** How results and lists end in each era. */
  readonly #endings: Record<'modern' | 'legacy', { result: string; list: string }>;

  constructor(
    private readonly catalog: Catalog,
    private readonly runtime: Runtime,
    private readonly lists: Lists,
  ) {
    this.#views = new ToolViews(catalog);
    this.#serverInfo = { name: catalog.name, version: VERSION };
    const complete = { resultType: 'complete', _meta: { 'io.modelcontextprotocol/serverInfo': this.#serverInfo } };
    const ending = (members: object) => `,${JSON.stringify(members).slice(1)}}`;
    this.#endings = {
      modern: { result: ending(complete), list: ending({ ...complete, ...CACHING }) },
      legacy: { result: '}}', list: '}}' },
    };
  }

  /** Answers what a transport has parsed, or failed to. Notifications and cancelled calls get no reply. */
  answer(body: unknown, peer: Peer): Promise<Reply | undefined> | Reply | undefined {
    if (body instanceof Failure || body === undefined) {
      const code = body?.code === 'payload_too_large' ? INVALID_REQUEST : PARSE_ERROR;
      return errorReply(body?.status ?? 400, unreadableId(peer), code, body?.message ?? 'The body is empty.');
    }
    return Array.isArray(body) ? this.#batch(body, peer) : this.#message(body, peer);
  }

  async #batch(messages: unknown[], peer: Peer): Promise<Reply | undefined> {
    const refuse = (reason: string) => errorReply(400, unreadableId(peer), INVALID_REQUEST, reason);
    if ((peer.headers?.['mcp-protocol-version'] ?? BATCHING) !== BATCHING)
      return refuse(`Only ${BATCHING} has batches.`);
    if (messages.length === 0 || messages.length > MAX_BATCH_SIZE)
      return refuse(`A batch holds 1 to ${MAX_BATCH_SIZE} messages.`);
    const seen = new Map<string, number>();
    return answerBatch(messages, peer.exchange?.lease, (message, place) =>
      this.#message(message, peer, { seen, place }),
    );
  }

  #message(message: unknown, peer: Peer, batch?: InBatch): Promise<Reply | undefined> | Reply | undefined {
    const {
      jsonrpc,
      id,
      method,
      params = {},
      result,
      error,
    } = isObject(message) ? message : ({} as Record<string, never>);
    // This server asks nothing of clients, so a response is taken and has no one waiting for it.
    if (jsonrpc === '2.0' && method === undefined && (result !== undefined || error !== undefined)) return undefined;
    if (
      jsonrpc !== '2.0' ||
      typeof method !== 'string' ||
      !isObject(params) ||
      !(id === undefined || isRequestId(id))
    ) {
      const reason =
        'A message needs jsonrpc "2.0" and a method; its id is a string or an integer, and its params an object.';
      return errorReply(400, isRequestId(id) ? id : unreadableId(peer), INVALID_REQUEST, reason);
    }
    if (id === undefined) {
      const call = method === 'notifications/cancelled' ? this.#running.find(peer.caller, params.requestId) : undefined;
      if (call) cancel(call);
      return undefined;
    }

    const request = { id, method, params };
    const era = eraOf(request, peer.headers);
    if (typeof era !== 'string') return era;
    if (method === 'tools/call') return this.#call(request, era, peer, batch);
    if (method === 'tools/list') return this.#list(request, era, peer);
    const reply = (members: object) => ({
      status: 200,
      text: openResult(id) + JSON.stringify(members).slice(1, -1) + this.#endings[era].list,
    });
    const introduce = (members: object) =>
      andThen(this.#instructions(peer), (instructions) => reply({ ...members, instructions }));
    if (era === 'modern' && method === 'server/discover')
      return introduce({ supportedVersions: VERSIONS, capabilities: CAPABILITIES });
    if (era === 'legacy' && method === 'ping') return reply({});
    if (era === 'legacy' && method === 'initialize') {
      const protocolVersion = LEGACY.find((version) => version === params.protocolVersion) ?? LEGACY[0];
      return introduce({ protocolVersion, capabilities: CAPABILITIES, serverInfo: this.#serverInfo });
    }
    return errorReply(era === 'modern' ? 404 : 200, id, METHOD_NOT_FOUND, `Method not found: ${show(method)}`);
  }

  #instructions({ caller, query }: Peer): Eventually<string | undefined> {
    const own = this.catalog.instructions;
    // A wrong toolset is for the list to refuse.
    return query.mode ? this.lists.instructions(caller, query).then((it) => (it instanceof Failure ? own : it)) : own;
  }

  async #list({ id, params }: Request, era: 'modern' | 'legacy', { caller, query }: Peer): Promise<Reply> {
    if (params.cursor) return errorReply(200, id, INVALID_PARAMS, 'The list is not paged, so there is no such cursor.');
    const bytes = await this.lists.tools(caller, query);
    if (bytes instanceof Failure) return errorReply(200, id, INVALID_PARAMS, `${bytes.code}: ${bytes.message}`);
    return { status: 200, text: `${openResult(id)}"tools":`, rest: { bytes, text: this.#endings[era].list } };
  }

  async #call(request: Request, era: 'modern' | 'legacy', peer: Peer, batch?: InBatch): Promise<Reply | undefined> {
    const { id, params } = request;
    const { caller, headers, idempotencyKey, query } = peer;
    const { name } = params;
    if (typeof name !== 'string') return errorReply(200, id, INVALID_PARAMS, "params.name must be a tool's name.");
    const call: Call = {
      caller,
      surface: 'mcp',
      name,
      arguments: params.arguments ?? {},
      idempotencyKey,
      requestId: peer.requestId,
      via: peer.exchange,
      traceCarrier: headers,
      message: request,
    };
    const progressToken = params._meta && valueAt(params._meta, ['progressToken']);
    if (typeof progressToken === 'string' || typeof progressToken === 'number')
      call.onProgress = reporter(progressToken, peer);
    peer.onCall(call);
    const slot = this.#running.add(call, id);
    try {
      const unwrapping = this.runtime.unwrap(call, query);
      if (unwrapping) await unwrapping;
      // A client mirrors the arguments of the tool that it calls, and a meta tool asks for none.
      if (era === 'modern' && headers && query.format.dialect === 'mcp' && !isMeta(call)) {
        const found = this.runtime.find(caller, name, 'mcp');
        const tool = found instanceof Promise ? await found : found;
        const refusal =
          tool instanceof Failure ? undefined : refuseMirrors(request, this.#views.of(tool).mirrors, headers);
        if (refusal) return refusal;
      }
      if (typeof idempotencyKey === 'string') Object.assign(call, keysOf(call, idempotencyKey, batch));
      const outcome = await this.runtime.invoke(call);
      if (call.isCancelled) return undefined;
      // Where the inner tool is unknown, the tool that was called is not, and the model is to read the answer.
      if (outcome instanceof Failure && outcome.code === 'not_found' && !isMeta(call))
        return errorReply(200, id, INVALID_PARAMS, outcome.message);
      const text =
        openResult(id) + this.#views.present(outcome, call.isReplay, !call.indirect) + this.#endings[era].result;
      if (outcome instanceof Failure) return { status: 200, text, failure: outcome };
      const { tool } = outcome;
      const without =
        batch &&
        ((reason: string, advice: string) =>
          openResult(id) + this.#views.present(leftOut(tool, reason, advice)) + this.#endings[era].result);
      return { status: 200, text, without };
    } finally {
      this.#running.release(slot);
      call.onProgress = undefined;
    }
  }
}

function unreadableId({ headers }: Peer): null | undefined {
  return headers?.['mcp-protocol-version'] === MODERN ? undefined : null;
}
