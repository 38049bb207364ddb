import { connect } from 'node:net';
import type pg from 'pg';

const CANCEL_REQUEST = 80_877_102;
const REPEAT_MS = 500;
const MAX_REQUESTS = 4;

/**
 * Has the server stop what a connection is running, until the returned function is called. A request that comes between
 * two statements is lost, so it is repeated. A server that heeds none is hung up on.
 */
export function cancel(client: pg.Client): () => void {
  let sent = 0;
  const ask = () => (sent++ < MAX_REQUESTS ? request(client) : client.connection.stream.destroy());
  const timer = setInterval(ask, REPEAT_MS).unref();
  ask();
  return () => clearInterval(timer);
}

/** It needs no login, and so works when the server has no room for another session. */
function request(client: pg.Client): void {
  const { host, port, processID, secretKey } = client as pg.Client & Record<'processID' | 'secretKey', number>;
  const message = Buffer.alloc(16);
  for (const [index, word] of [16, CANCEL_REQUEST, processID, secretKey].entries())
    message.writeInt32BE(word, 4 * index);
  const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  // The server hangs up once it has acted. PgBouncer drops the request of a client that does so first.
  socket.on('error', () => {}).write(message);
  socket.setTimeout(REPEAT_MS * MAX_REQUESTS, () => socket.destroy());
}
