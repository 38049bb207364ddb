import { ClientError } from './error.js';
import type { Body, Task } from './response.js';
import { sleep } from './retry.js';

export interface WaitOptions {
  /** Is given the task at once, and again every few seconds until it has ended. */
  onTask?(task: Task): void;
  /** Ends the wait, and not the task. */
  signal?: AbortSignal;
}

/** How long the server holds each request for a task. Some hosts hang up on one that is quiet for ten seconds. */
export const WAIT_SECONDS = 5;
const MIN_INTERVAL_MS = 1000;

/** The call's `data`. If the answer is a task, that is there once `next` gives one that has ended. */
export async function resultOf(
  first: Body,
  next: (id: string) => Promise<Body>,
  { onTask, signal }: WaitOptions,
): Promise<unknown> {
  let body = first;
  let due = 0;
  while (body.task) {
    const { id } = body.task;
    onTask?.(body.task);
    if (body.failure) throw body.failure;
    if ('data' in body) break;
    // A server that is stopping does not hold a request, and must not be asked without a pause.
    if (due > Date.now()) await sleep(due - Date.now(), signal);
    due = Date.now() + MIN_INTERVAL_MS;
    body = await next(id).catch((error) => {
      throw error instanceof ClientError ? lostSightOf(id, error) : error;
    });
  }
  return body.data;
}

/** The refusal's own words may be that nothing ran, which is true only of the request that asked. */
function lostSightOf(taskId: string, cause: ClientError): ClientError {
  const message = `The task ${taskId} was started and may have had its effect, but its outcome could not be fetched.`;
  return new ClientError(message, { ...cause, taskId, cause });
}
