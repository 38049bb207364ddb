import type { Dispatcher } from 'undici';
import { Failure } from '../base/failures.js';
import type { Abortable } from '../limits/cancellation.js';
import type { ReplyReservation } from '../limits/reply-reservation.js';
import { tooLarge } from './failures.js';
import type { OutboundRequest, RawReply } from './messages.js';

interface Watch extends Pick<OutboundRequest, 'onData'> {
  /** The most bytes that the answer may have. */
  largest: number;
  reservation: ReplyReservation;
  signal?: Abortable;
  /** Is called once there is a connection, before a byte is written. If it throws, none is. */
  onStart(): void;
}

/** One request and its whole answer. It is dispatched, since a stream for each body would cost as much as all the rest. */
export function send(
  agent: Dispatcher,
  options: Dispatcher.DispatchOptions,
  { largest, reservation, signal, onStart, onData }: Watch,
): Promise<RawReply> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const chunks: Buffer[] = [];
    let size = 0;
    let status = 0;
    let headers: RawReply['headers'] = {};
    let started: Dispatcher.DispatchController | undefined;
    function abort(): void {
      reject(signal?.reason);
      started?.abort(signal?.reason as Error);
    }
    signal?.addEventListener('abort', abort);
    agent.dispatch(options, {
      onRequestStart(controller) {
        started = controller;
        if (signal?.aborted) abort();
        else onStart();
      },
      onResponseStart(_controller, code, received) {
        status = code;
        headers = received;
      },
      onResponseData(controller, chunk) {
        size += chunk.length;
        if (size > largest) return controller.abort(tooLarge(largest));
        chunks.push(chunk);
        onData?.(chunk, { status, headers });
        const room = reservation.growTo(Math.max(size, Math.min(largest, Number(headers['content-length']) || 0)));
        if (!room) return;
        controller.pause();
        void room.then(() => controller.resume());
      },
      onResponseEnd() {
        signal?.removeEventListener('abort', abort);
        resolve({ status, headers, body: Buffer.concat(chunks) });
      },
      onResponseError(_controller, error) {
        signal?.removeEventListener('abort', abort);
        // A request starts only once its connection, and any TLS handshake, is complete.
        reject(connectionFailure(error, started !== undefined));
      },
    });
  });
}

/** Only the error's code is told: its message may hold an internal address, or a key in a URL. */
export function connectionFailure(error: NodeJS.ErrnoException, wasConnected: boolean): Failure {
  if (error instanceof Failure) return error;
  const { code = 'an unreadable reply' } = error;
  const message = wasConnected
    ? `The connection broke, or the reply was cut off (${code}).`
    : `The service cannot be reached (${code}).`;
  return new Failure('upstream_error', message, { isRetryable: true });
}
