import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
// In place of plain `undici`, Bun gives a module of its own, whose agents take no `lookup`.
import { Agent } from 'undici/index.js';
import { Failure } from '../base/failures.js';
import { VERSION } from '../base/version.js';
import { ReplyReservation } from '../limits/reply-reservation.js';
import { isAllowed, isPublicAddress } from './addresses.js';
import { MAX_REPLY_BYTES, tooLarge } from './failures.js';
import type { OutboundRequest, Reply } from './messages.js';
import { proxyAgent, proxyFor } from './proxy.js';
import { searchWith } from './query.js';
import { follow, isRedirect, MOVED } from './redirects.js';
import { connectionFailure, send } from './send.js';
import { isDeclined } from './statuses.js';

const DECODERS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

function notPublic(): Failure {
  return new Failure('upstream_error', 'The address is not a public one, and is not in egress.allow.');
}

/** The socket is given the very addresses that were judged, so a name cannot resolve otherwise a moment later. */
const publicLookup: LookupFunction = (hostname, options, done) =>
  lookup(hostname, { ...options, all: true }, (error, found) => {
    if (error || !found.every(({ address }) => isPublicAddress(address))) return done(error ?? notPublic(), []);
    return options.all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family);
  });

const AGENTS = { trusted: new Agent(), guarded: new Agent({ connect: { lookup: publicLookup } }) };

/** Makes every outbound request. It reaches trusted origins, what `egress.allow` names, and public addresses. */
export class Outbound {
  constructor(
    private readonly trustedOrigins: ReadonlySet<string>,
    private readonly allowed: readonly string[] = [],
    private readonly largestReply = MAX_REPLY_BYTES,
  ) {}

  /** The same client, which trusts one more origin. */
  trusting(url: URL): Outbound {
    return new Outbound(new Set([...this.trustedOrigins, url.origin]), this.allowed, this.largestReply);
  }

  isTrusted(url: URL): boolean {
    return this.trustedOrigins.has(url.origin) || isAllowed(url, this.allowed);
  }

  /** For a proxy, or a protocol that makes its own connection: the host to connect to, which unless it is trusted is a judged address. */
  async hostFor(url: URL): Promise<string> {
    if (this.isTrusted(url)) return url.hostname;
    const address = await promisify(publicLookup)(bareHost(url), {}).catch((error) => {
      throw connectionFailure(error, false);
    });
    return isIP(String(address)) === 6 ? `[${address}]` : String(address);
  }

  async request(request: OutboundRequest, followsRedirects = true): Promise<Reply> {
    const reply = await this.#once(request);
    return followsRedirects && isRedirect(reply) ? follow(request, reply, (next) => this.#once(next)) : reply;
  }

  async #once(request: OutboundRequest): Promise<Reply> {
    const { url, method, headers, secretParameters, body, signal, effects } = request;
    const reservation = new ReplyReservation(signal?.lease);
    try {
      if (!/^https?:$/.test(url.protocol))
        throw new Failure('upstream_error', 'Only http and https addresses can be reached.');
      request.vet?.(url);
      const isTrusted = this.isTrusted(url);
      const host = isTrusted ? '' : bareHost(url);
      // An address needs no lookup, so the lookup would never see it.
      if (isIP(host) && !isPublicAddress(host)) throw notPublic();
      const proxy = proxyFor(url);
      const agent = proxy ? proxyAgent(proxy, !isTrusted) : isTrusted ? AGENTS.trusted : AGENTS.guarded;
      // A proxy could find another address for the name than the one that was judged.
      const judged =
        proxy && !isTrusted ? Object.assign(new URL(url), { hostname: await this.hostFor(url) }) : undefined;
      const options = {
        origin: (judged ?? url).origin,
        path: url.pathname + (secretParameters?.size ? searchWith(url, secretParameters) : url.search),
        method,
        headers: { 'user-agent': `toolc/${VERSION}`, ...headers, ...(judged && { host: url.host }) },
        body,
        // A call's own timeout ends a request that hangs.
        headersTimeout: 0,
        bodyTimeout: 0,
      };
      let step: number | undefined;
      const answer = await send(agent, options, {
        largest: this.largestReply,
        reservation,
        signal,
        onData: request.onData,
        onStart() {
          step = effects?.begin();
        },
      });
      if (effects && (request.isSafe || isDeclined(answer) || MOVED.includes(answer.status))) effects.retract(step);
      const decode = answer.body.length > 0 && DECODERS.get(String(answer.headers['content-encoding']).toLowerCase());
      // What it unpacks to is not known.
      if (decode) await reservation.growTo(this.largestReply);
      const content = decode ? await decode(answer.body, { maxOutputLength: this.largestReply }) : answer.body;
      const turn = reservation.turn();
      if (turn) await turn;
      return { url, status: answer.status, headers: answer.headers, body: content, lease: signal?.lease };
    } catch (error) {
      if (signal?.aborted) throw signal.reason;
      const cause = error as NodeJS.ErrnoException;
      throw cause.code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(this.largestReply) : connectionFailure(cause, true);
    } finally {
      reservation.end();
    }
  }
}

/** The same client as `fetch`, for libraries. A body is text. */
export async function fetchThrough(outbound: Outbound, url: string | URL, init: RequestInit = {}): Promise<Response> {
  const { method = 'GET', headers, body, signal, redirect } = init;
  const request = {
    url: new URL(url),
    method,
    headers: Object.fromEntries(new Headers(headers)),
    body: body as string | undefined,
    signal: signal ?? undefined,
  };
  const reply = await outbound.request(request, redirect !== 'manual');
  return new Response(reply.body.length > 0 ? reply.body : null, {
    status: reply.status,
    headers: reply.headers as Record<string, string>,
  });
}
