import type { Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import { show } from '../../base/words.js';
import type { Catalog } from '../../catalog/model.js';
import type { ServerContext } from '../context.js';
import type { Lists } from '../lists.js';
import { answerBatch } from './batch.js';
import { Calls } from './calls.js';
import { Changes } from './changes.js';
import { BATCHING, type Era, eraOf, LEGACY, MODERN, type Request, VERSIONS } from './eras.js';
import type { Capabilities, FeatureRequest, McpFeature, McpMethod } from './feature.js';
import {
  errorReply,
  INVALID_REQUEST,
  invalidParams,
  isRequestId,
  METHOD_NOT_FOUND,
  noSuchCursor,
  openResult,
  PARSE_ERROR,
  type Reply,
  withCode,
} from './json-rpc.js';
import type { InBatch } from './keys.js';
import { offerLink, opensLinks } from './links.js';
import type { Peer } from './peer.js';
import { Replies } from './replies.js';

const MAX_BATCH_SIZE = 100;

/** What a body counts against the rate. A batch that is refused whole is one request: waiting would not help it. */
export function requestsIn(body: unknown): number {
  return Array.isArray(body) && body.length > 0 && body.length <= MAX_BATCH_SIZE ? body.length : 1;
}

/** MCP for both eras and both transports. It keeps no session, so any replica can answer any message. */
export class Dispatcher {
  readonly changes: Changes;
  private readonly catalog: Catalog;
  readonly #replies: Replies;
  readonly #calls: Calls;
  readonly #methods: Map<string, McpMethod>;

  constructor(
    private readonly context: Omit<ServerContext, 'mcp'>,
    private readonly lists: Lists,
    private readonly features: readonly McpFeature[],
  ) {
    const { catalog, runtime } = context;
    this.catalog = catalog;
    this.changes = new Changes(context, lists, features, (method, peer) =>
      this.#added({ id: 0, method, params: {} }, 'legacy', peer),
    );
    this.#replies = new Replies(catalog);
    this.#calls = new Calls(catalog, runtime, this.#replies);
    this.#methods = new Map(features.flatMap((it) => Object.entries(it.methods ?? {})));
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
    // A transport takes the responses that it waits for, so nobody waits for this one.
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
      if (method === 'notifications/cancelled') this.#calls.cancel(peer, params.requestId);
      if (!peer.headers)
        this.#onStdio(method, params.requestId, peer).catch((error) =>
          this.context.log.error('Changes cannot be told', { error }),
        );
      return undefined;
    }

    const request = { id, method, params };
    const era = eraOf(request, peer.headers);
    if (typeof era !== 'string') return era;
    if (opensLinks(request, era, peer))
      return Promise.resolve(this.#request(request, era, peer, batch)).then((reply) =>
        offerLink(request, era, this.#replies, reply),
      );
    return this.#request(request, era, peer, batch);
  }

  #request(request: Request, era: Era, peer: Peer, batch?: InBatch): Promise<Reply | undefined> | Reply | undefined {
    const { id, method, params } = request;
    if (method === 'tools/call') return this.#calls.callTool(request, era, peer, batch);
    if (method === 'tools/list') return this.#list(request, era, peer);
    const added = this.#added(request, era, peer);
    if (added) return added;
    const reply = (members: object) => this.#replies.cacheable(id, era, members);
    const introduce = async (members: object) =>
      reply({
        ...members,
        capabilities: await this.#capabilities(era, peer),
        instructions: await this.#instructions(peer),
      });
    if (era === 'modern' && method === 'server/discover') return introduce({ supportedVersions: VERSIONS });
    if (era === 'legacy' && method === 'ping') return reply({});
    if (era === 'legacy' && method === 'initialize') {
      const protocolVersion = LEGACY.find((version) => version === params.protocolVersion) ?? LEGACY[0];
      return introduce({ protocolVersion, serverInfo: this.#replies.serverInfo });
    }
    const unknown = errorReply(era === 'modern' ? 404 : 200, id, METHOD_NOT_FOUND, `Method not found: ${show(method)}`);
    if (era === 'legacy' || method !== 'subscriptions/listen' || batch) return unknown;
    return this.changes.listen(this.#forFeature(request, era, peer)).then((it) => (it === false ? unknown : it));
  }

  #added(request: Request, era: Era, peer: Peer): ReturnType<McpMethod> {
    return this.#methods.get(request.method)?.(this.#forFeature(request, era, peer));
  }

  /** The fields are named one by one, as V8 is slow to add keys to a spread copy. */
  #forFeature({ id, method, params }: Request, era: Era, peer: Peer): FeatureRequest {
    return { id, method, params, era, peer, replies: this.#replies, calls: this.#calls };
  }

  /** Over HTTP, a subscription begins and ends with its stream. Stdio has only these notifications to go by. */
  async #onStdio(method: string, requestId: unknown, peer: Peer): Promise<void> {
    if (method === 'notifications/cancelled') return this.changes.cancel(requestId);
    const channel = method === 'notifications/initialized' && peer.channel?.();
    if (channel && (await this.changes.canHappen(peer))) await this.changes.announce(peer, channel);
  }

  async #capabilities(era: Era, peer: Peer): Promise<Capabilities> {
    const all: Capabilities = { tools: {} };
    for (const feature of this.features)
      for (const [name, members] of Object.entries(feature.capabilities(era, peer)))
        all[name] = { ...all[name], ...members };
    if (await this.changes.canHappen(peer))
      for (const name in all) if (this.changes.has(name)) all[name] = { ...all[name], listChanged: true };
    return all;
  }

  #instructions({ caller, query }: Peer): Eventually<string | undefined> {
    const own = this.catalog.instructions;
    // A wrong toolset is for the list to refuse.
    return query.mode ? this.lists.instructions(caller, query).then((it) => (it instanceof Failure ? own : it)) : own;
  }

  async #list({ id, params }: Request, era: Era, { caller, query }: Peer): Promise<Reply> {
    if (params.cursor) return noSuchCursor(id);
    const bytes = await this.lists.tools(caller, query);
    if (bytes instanceof Failure) return invalidParams(id, withCode(bytes));
    return {
      status: 200,
      text: `${openResult(id)}"tools":`,
      rest: { bytes, text: this.#replies.endings[era].cacheable },
    };
  }
}

function unreadableId({ headers }: Peer): null | undefined {
  return headers?.['mcp-protocol-version'] === MODERN ? undefined : null;
}
