import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

/** What to tell when a connection closes. Node says nothing to the responses that were waiting for it. */
const pipelines = new WeakMap<Socket, Set<() => void>>();

/** Whether an earlier answer has the connection. An adapter's response may have no socket either, and never get one. */
export function isPipelined(socket: Socket, response: ServerResponse): boolean {
  return response.socket === null && Boolean((socket as { _httpMessage?: unknown } | undefined)?._httpMessage);
}

/** Answers go out in order, so one that was made sooner would only wait in memory. Says whether the client is still there. */
export function untilFirst(socket: Socket, response: ServerResponse): Promise<boolean> {
  if (socket.destroyed) return Promise.resolve(false);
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
