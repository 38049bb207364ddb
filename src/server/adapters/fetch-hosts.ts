// A `Request` says nothing of its connection. Hosts do, each in its own way, in what they pass beside it.
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LOOPBACK_ADDRESS } from '../http/origin.js';
import { listeningAddressOf, pathAndQuery } from './node.js';

/** The second argument of a fetch handler, which Hono passes on as its `env`. */
export interface HostInfo {
  /** Hono's server for Node. */
  incoming?: IncomingMessage;
  /** Bun's server. */
  address?: AddressInfo;
  requestIP?(request: Request): AddressInfo | null;
  /** Deno. */
  remoteAddr?: { hostname?: string };
}

export function peerAddressOf(request: Request, info: HostInfo): string | undefined {
  return info.incoming?.socket?.remoteAddress ?? info.remoteAddr?.hostname ?? info.requestIP?.(request)?.address;
}

/** Where the address listened on is not known, only a client on another machine shows that it is not a loopback one. */
export function mayBeLocal(request: Request, info: HostInfo): boolean {
  const listening = info.incoming ? listeningAddressOf(info.incoming) : info.address?.address;
  const address = listening ?? peerAddressOf(request, info);
  return address === undefined || LOOPBACK_ADDRESS.test(address);
}

/** The path that Hono's `mount` took off the front of `target`, if the URL that was sent can still be had. */
export function mountOf(target: string, { incoming }: HostInfo): string | undefined {
  if (incoming?.url === undefined) return undefined;
  const sent = pathAndQuery(incoming.url);
  if (sent.endsWith(target) && !sent.includes('/.')) return sent.slice(0, -target.length);
  // Hono has resolved dot segments and decoded the rest, which leaves the number of segments to go by.
  const segmentsOf = (it: string) => new URL(`http://toolc.invalid${it}`).pathname.split('/');
  const segments = segmentsOf(sent);
  return segments.slice(0, Math.max(0, segments.length - segmentsOf(target).length + 1)).join('/');
}
