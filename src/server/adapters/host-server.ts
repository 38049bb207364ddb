import type { IncomingMessage } from 'node:http';
import type { Exchange } from '../http/exchange.js';
import type { HostInfo } from './fetch-hosts.js';

export interface HostServer {
  readonly listening: boolean;
}

/** Bun and Deno do not say when their server stops. */
const ALWAYS_LISTENING: HostServer = { listening: true };

/** The server that accepted the request. There is none under a serverless adapter, and Next.js does not show its own. */
export function hostServerOf({ native }: Exchange): HostServer | undefined {
  const [request, info] = native as [IncomingMessage, HostInfo | undefined];
  const { socket } = info?.incoming ?? request;
  if (socket) return (socket as { server?: HostServer }).server;
  return info?.requestIP || info?.remoteAddr ? ALWAYS_LISTENING : undefined;
}

/** Whether the request came by HTTP/1 to a server of Node's. */
export function isNodeHttp1({ native }: Exchange): boolean {
  const [request, info] = native as [IncomingMessage, HostInfo | undefined];
  return (info?.incoming ?? request).httpVersionMajor === 1;
}
