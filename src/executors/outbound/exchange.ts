import type { Dispatcher } from 'undici';
import type { Abortable } from '../ending.js';
import { tooLarge } from '../execution.js';

export interface Answer {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  body: Buffer;
}

/** One request and its whole answer. It is dispatched, since a stream for each body would cost as much as all the rest. */
export function exchange(
  agent: Dispatcher,
  options: Dispatcher.DispatchOptions,
  largest: number,
  signal?: Abortable,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const chunks: Buffer[] = [];
    let size = 0;
    let status = 0;
    let headers: Answer['headers'] = {};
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
      },
      onResponseStart(_controller, code, received) {
        status = code;
        headers = received;
      },
      onResponseData(controller, chunk) {
        size += chunk.length;
        if (size > largest) controller.abort(tooLarge(largest));
        else chunks.push(chunk);
      },
      onResponseEnd() {
        signal?.removeEventListener('abort', abort);
        resolve({ status, headers, body: Buffer.concat(chunks) });
      },
      onResponseError(_controller, error) {
        signal?.removeEventListener('abort', abort);
        reject(error);
      },
    });
  });
}
