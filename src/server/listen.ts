import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { SetupError } from '../catalog/setup-error.js';
import type { Log } from '../runtime/log.js';
import type { Host } from './host.js';
import { handle } from './router.js';

export const DEFAULT_HOSTNAME = '127.0.0.1';
export const DEFAULT_PORT = 8787;

/** Serves as the whole process's job, until it is told to stop. Gives the server's URL. */
export async function listen(host: Host, hostname: string, port: number): Promise<string> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new SetupError('The port must be a number from 0 to 65535.');
  // Under load V8 grows its young generation by some 30 MB. A call's garbage dies at once, so that buys no speed here.
  setFlagsFromString('--semi-space-growth-factor=1');
  await host.store.ping();
  const server = createServer((request, response) => handle(host, request, response));
  try {
    await once(server.listen(port, hostname), 'listening');
  } catch (error) {
    throw new SetupError(
      `Cannot listen on ${hostname}:${port} (${(error as NodeJS.ErrnoException).code}). Choose another port or host.`,
    );
  }
  logStrayRejections(host.log);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => server.close(() => host.store.close().finally(() => process.exit(0))));
  }
  return `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${(server.address() as AddressInfo).port}${host.basePath}`;
}

/** A promise that a handler left behind is that handler's fault, and no reason to drop every other call. */
export function logStrayRejections(log: Log): void {
  process.on('unhandledRejection', (error) => log.error('A promise was rejected and nothing handled it', { error }));
}
