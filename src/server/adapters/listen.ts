import { createServer, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../base/setup-error.js';
import { parseDuration } from '../../base/words.js';
import type { Log } from '../../runtime/log.js';
import { flushSpans } from '../../runtime/observe/tracing.js';
import { StoreUnavailable } from '../../store/store.js';
import { connect } from '../../store/upkeep.js';
import type { Core } from '../core.js';
import { bind, idleTimeoutMs } from './bind.js';
import { tuneHeap } from './heap.js';
import { handleOwn } from './node-handler.js';

/** How long the last answers may take to reach slow readers. */
const LAST_BYTES_MS = 5000;

/** Serves as the whole process's job, until it is told to stop. Gives the server's URL. */
export async function listen(core: Core, hostname: string, port: number): Promise<string> {
  tuneHeap();
  const drainDelayMs = parseDuration(process.env.TOOLC_DRAIN_DELAY || '0s');
  if (drainDelayMs === undefined) throw new SetupError('TOOLC_DRAIN_DELAY must be a duration such as 5s.');
  await connect(core.store).catch((error) => {
    if (!(error instanceof StoreUnavailable)) throw error;
    core.log.error(`${error.message}. Serving all the same: /readyz fails until it can be.`);
  });
  // One timer for each connection serves for an idle one and a stalled one. Node would make two for each request.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    handleOwn(core, request, response.on('timeout', hangUpUnlessWaiting)),
  ).setTimeout(idleTimeoutMs());
  const origin = await bind(server, hostname, port);
  surviveStrayErrors(core.log);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => (core.isStopping ? process.exit(1) : stop(core, server, drainDelayMs)));
  }
  return origin + core.basePath;
}

/** A connection is also quiet while a slow tool runs, which is no fault of the client's. */
function hangUpUnlessWaiting(this: ServerResponse, socket: Socket): void {
  if (!this.req.complete || socket.writableLength > 0) socket.destroy();
}

/** The port stays open while calls drain, so that a load balancer is told why, and a caller that nothing ran. */
async function stop(core: Core, server: Server, delayMs: number): Promise<void> {
  core.isStopping = true;
  core.log.info('Stopping');
  await sleep(delayMs);
  await core.runtime.drain();
  const closed = new Promise((resolve) => server.close(resolve));
  const closeIdle = setInterval(() => server.closeIdleConnections(), 20);
  await Promise.race([closed, sleep(LAST_BYTES_MS)]);
  clearInterval(closeIdle);
  await Promise.race([Promise.allSettled([core.close(), flushSpans()]), sleep(LAST_BYTES_MS)]);
  process.exit(0);
}

/** Neither a promise or timer that a handler left behind, nor a log that cannot be written, is a reason to drop every call. */
export function surviveStrayErrors(log: Log): void {
  process.on('unhandledRejection', (error) => log.error('A promise was rejected and nothing handled it', { error }));
  process.on('uncaughtException', (error) => log.error('An error was thrown and nothing caught it', { error }));
  process.stderr.on('error', () => {});
}
