import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { SetupError } from '../../base/setup-error.js';
import { DAY_MS } from '../../base/time.js';
import { parseDuration } from '../../base/words.js';

export const DEFAULT_HOSTNAME = '127.0.0.1';
export const DEFAULT_PORT = 8787;

/**
 * How long a connection may be idle, or its client send none of a request or read none of an answer. It has to be longer
 * than proxies keep an idle one, so that they do not send a request down it as it closes.
 */
export function idleTimeoutMs(): number {
  const ms = parseDuration(process.env.TOOLC_IDLE_TIMEOUT || '75s');
  if (ms && ms <= DAY_MS) return ms;
  throw new SetupError('TOOLC_IDLE_TIMEOUT must be a duration such as 620s, of at most 24h.');
}

/** Has a server listen, and gives its origin. */
export async function bind(server: Server, hostname: string, port: number): Promise<string> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new SetupError('The port must be a number from 0 to 65535.');
  try {
    await once(server.listen(port, hostname), 'listening');
  } catch (error) {
    throw new SetupError(
      `Cannot listen on ${hostname}:${port} (${(error as NodeJS.ErrnoException).code}). Choose another port or host.`,
    );
  }
  return `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${(server.address() as AddressInfo).port}`;
}
