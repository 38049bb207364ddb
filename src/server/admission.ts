import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { andThen, type Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import { Lease, shareOf } from '../limits/lease.js';
import type { Caller } from '../runtime/caller.js';
import type { Exchange } from './exchange.js';

const GONE = new Failure('bad_request', 'The connection closed before the request had its turn. Nothing ran.');

/** What to tell when a connection closes. Node says nothing to the responses that were waiting for it. */
const pipelines = new WeakMap<Socket, Set<() => void>>();

/** Gives a request a lease on its caller's share, and waits until it may go on. */
export function enter(exchange: Exchange, caller: Caller): Eventually<Failure | undefined> {
  const { request, response } = exchange;
  const lease = new Lease(shareOf(caller));
  const refusal = lease.open(1);
  if (refusal) return refusal;
  exchange.lease = lease;
  const end = () => lease.end();
  // Serverless adapters' responses finish, and never close.
  response.on('finish', end).on('close', end);
  // An HTTP/2 response does not say that its stream has closed.
  if (response.destroyed || request.socket?.destroyed) end();

  // A request with a body has its turn once that has been read.
  const turn = () => (request.method === 'GET' ? lease.turn() : undefined);
  if (!isPipelined(request.socket, response)) return turn();
  return andThen(untilFirst(request.socket, response), (isOpen) => {
    if (isOpen) return turn();
    end();
    return GONE;
  });
}

/** Whether an earlier answer has the connection. An adapter's response may have no socket either, and never get one. */
function isPipelined(socket: Socket, response: ServerResponse): boolean {
  return response.socket === null && Boolean((socket as { _httpMessage?: unknown } | undefined)?._httpMessage);
}

/** Answers go out in order, so one that was made sooner would only wait in memory. Says whether the client is still there. */
function untilFirst(socket: Socket, response: ServerResponse): Eventually<boolean> {
  if (socket.destroyed) return false;
  const waiting = pipelines.get(socket) ?? new Set();
  if (!pipelines.has(socket)) {
    pipelines.set(socket, waiting);
    socket.once('close', () => {
      for (const tell of waiting) tell();
    });
  }
  return new Promise((resolve) => {
    const onClose = () => resolve(false);
    waiting.add(onClose);
    response.once('socket', () => {
      waiting.delete(onClose);
      resolve(true);
    });
  });
}
