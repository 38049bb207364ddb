import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { Failure } from '../catalog/failures.js';

export const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;
const LOOPBACK_ADDRESS = /^(::ffff:)?127\.|^::1$/;

/** HTTP/2, which an application that embeds toolc may speak, has its own name for the header. */
export function hostOf(headers: IncomingHttpHeaders): string {
  return headers.host ?? (headers[':authority'] as string | undefined) ?? '';
}

/** A web page must not reach the server, neither from its own origin nor by pointing its name at this machine. */
export function refuseForeign({ headers, socket }: IncomingMessage, publicUrl: URL | undefined): Failure | undefined {
  const { origin } = headers;
  const host = hostOf(headers);
  if (origin !== undefined && origin !== publicUrl?.origin && !LOOPBACK_HOST.test(origin.replace(/^https?:\/\//, ''))) {
    return new Failure('forbidden', 'Requests from this Origin are not allowed.');
  }
  if (LOOPBACK_HOST.test(host) || host.toLowerCase() === publicUrl?.host) return undefined;
  const listening = (socket as { server?: Server }).server?.address() as Partial<AddressInfo> | null | undefined;
  if (!LOOPBACK_ADDRESS.test(listening?.address ?? '')) return undefined;
  return new Failure(
    'forbidden',
    'This Host is not allowed. Behind a proxy, set TOOLC_PUBLIC_URL to the address that clients use.',
  );
}
