import { Failure } from '../../base/failures.js';
import { show } from '../../base/words.js';
import { ROUTES } from '../../exports/routes.js';
import { type Call, cancel } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import { refuseLimits } from '../../runtime/gate.js';
import { hostServerOf, isNodeHttp1 } from '../adapters/host-server.js';
import type { Authenticator } from '../auth/authenticator.js';
import { chargeRate } from '../auth/rate.js';
import type { ServerContext } from '../context.js';
import { allowOrigin } from '../http/cors.js';
import type { AnswerStream, Exchange } from '../http/exchange.js';
import { isAllowedOrigin, refuseRebinding } from '../http/origin.js';
import { type ListQuery, memoizeLast, parseListQuery } from '../list-query.js';
import type { Answered, CallerHandler, CallerRoute } from '../routes/route.js';
import { type Dispatcher, requestsIn } from './dispatch.js';
import { LEGACY, MODERN } from './eras.js';
import { type Reply, wholeText } from './json-rpc.js';
import type { Channel, Peer } from './peer.js';

type Context = Pick<ServerContext, 'catalog' | 'publicUrl' | 'bodyLimit' | 'limiter'> & {
  authenticator: Authenticator;
};

const NO_STREAM = new Failure(
  'method_not_allowed',
  "This route takes POST. This caller's lists do not change, so there is no stream.",
);

/** Streamable HTTP without sessions. */
export function mcpHandler(context: Context, dispatcher: Dispatcher): CallerHandler {
  const parse = memoizeLast((query) => parseListQuery(query, 'mcp', context.catalog.mode));
  return {
    isCrossOrigin: true,
    guard: (exchange) => guard(exchange, context),
    answer: (exchange, caller) => {
      const query = refuseLimits(caller) ?? parse(exchange.query);
      return query instanceof Failure ? query : answer(exchange, caller, query, context, dispatcher);
    },
  };
}

/** The stream on which a client of the older era hears of changes to its lists. It needs no session either. */
export function mcpStreamRoute(context: Context, { changes }: Dispatcher): CallerRoute {
  return {
    name: 'mcp',
    method: 'GET',
    path: ROUTES.mcp.path,
    takes: (exchange) =>
      exchange.method === 'GET' &&
      exchange.header('accept')?.includes('text/event-stream') === true &&
      exchange.header('mcp-protocol-version') !== MODERN,
    guard: (exchange) => guard(exchange, context),
    async answer(exchange, caller) {
      const query = refuseLimits(caller) ?? parseListQuery(exchange.query, 'mcp', context.catalog.mode);
      if (query instanceof Failure) return query;
      const peer = new HttpPeer(exchange, caller, query, context.authenticator);
      const channel = (await changes.canHappen(peer)) && peer.channel();
      if (!channel) {
        // Most clients try this once, so it is no refusal for the audit.
        exchange.setHeader('allow', 'POST');
        return exchange.fail(NO_STREAM);
      }
      const refusal = await changes.announce(peer, channel).finally(() => clearInterval(peer.keepAlive));
      return refusal ?? peer.finish(undefined);
    },
  };
}

function guard(exchange: Exchange, { publicUrl, catalog }: Context): Failure | undefined {
  const origin = exchange.header('origin');
  if (origin !== undefined) {
    if (!isAllowedOrigin(origin, publicUrl, catalog.mcp?.origins))
      return new Failure(
        'forbidden',
        `Requests from the Origin ${show(origin)} are not allowed. To allow them, add it to mcp.origins in toolc.yaml.`,
      );
    allowOrigin(exchange, origin);
  }
  return refuseRebinding(exchange, publicUrl);
}

async function answer(
  exchange: Exchange,
  caller: Caller,
  query: ListQuery,
  { bodyLimit, limiter, authenticator }: Context,
  dispatcher: Dispatcher,
): Promise<Answered> {
  const body = await exchange.readJson(bodyLimit);
  // The request itself has been counted, and stands for a batch's first item.
  const more = requestsIn(body) - 1;
  const overRate = more > 0 && (await chargeRate(limiter, exchange, caller, more));
  if (overRate) return overRate;
  const peer = new HttpPeer(exchange, caller, query, authenticator);
  let reply: Reply | undefined;
  try {
    reply = await dispatcher.answer(body, peer);
  } finally {
    clearInterval(peer.keepAlive);
  }
  // An OAuth client asks its person for more scopes only when HTTP tells it to.
  if (reply?.failure && !exchange.hasBegun && exchange.scopesToAskFor(reply.failure)) exchange.fail(reply.failure);
  else peer.finish(reply);
}

const EVENT_STREAM = Object.entries({
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
}).flat();

/** Hosts and proxies hang up on a quiet stream: Bun after ten seconds. */
const KEEP_ALIVE_MS = 5000;

/** The answer is JSON, unless there is progress to tell before it: then it becomes an event stream. */
class HttpPeer implements Peer {
  readonly requestId: string;
  readonly headers: Peer['headers'];
  readonly idempotencyKey: Peer['idempotencyKey'];
  readonly #calls: Call[] = [];
  #events: AnswerStream | undefined;
  keepAlive: NodeJS.Timeout | undefined;

  constructor(
    readonly exchange: Exchange,
    readonly caller: Caller,
    readonly query: ListQuery,
    private readonly authenticator: Authenticator,
  ) {
    this.requestId = exchange.id;
    this.headers = exchange.requestHeaders;
    this.idempotencyKey = exchange.idempotencyKey;
  }

  get server(): Peer['server'] {
    return hostServerOf(this.exchange);
  }

  onCall(call: Call): void {
    if (this.#calls.push(call) === 1) this.exchange.onAbort(() => this.#calls.forEach(cancel));
  }

  notify(text: string): void {
    this.#offer(event(text));
  }

  channel(): Channel | undefined {
    const { exchange } = this;
    if (!this.#takesEvents) return undefined;
    // Node's `server.close()` would go on waiting for a connection that is kept alive after its stream has ended.
    if (isNodeHttp1(exchange)) exchange.setHeader('connection', 'close');
    const left = new AbortController();
    exchange.onAbort(() => left.abort());
    // A client keeps the id of an event only if that has data, and versions before this one cannot read empty data.
    const opening = exchange.header('mcp-protocol-version') === LEGACY[0] ? 'data:\n\n' : '\n';
    return {
      closed: left.signal,
      lastEventId: exchange.header('last-event-id'),
      identify: () => this.authenticator.identify(exchange),
      send: (message, id) => this.#offer((id ? `id: ${id}\n` : '') + (message ? event(message) : opening)),
    };
  }

  get #takesEvents(): boolean {
    return /text\/event-stream|\*/.test(this.exchange.header('accept') ?? '*');
  }

  #offer(text: string): void {
    const { exchange } = this;
    if (!exchange.hasBegun && this.#takesEvents) {
      this.#events = exchange.stream(200, ...EVENT_STREAM);
      this.keepAlive = setInterval(() => this.#events?.offer(':\n\n'), KEEP_ALIVE_MS);
    }
    // Progress is not worth buffering for a client that does not read it.
    this.#events?.offer(text);
  }

  finish(reply: Reply | undefined): void {
    const { exchange } = this;
    if (this.#calls[0]?.isReplay && this.#calls.every((call) => call.isReplay)) exchange.markReplayed();
    if (this.#events) this.#events.end(reply && event(wholeText(reply)));
    else if (!reply) exchange.send(202, '');
    else if (reply.rest) exchange.jsonAround(reply.text, reply.rest.bytes, reply.rest.text);
    else exchange.json(reply.status, reply.text);
  }
}

function event(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}
