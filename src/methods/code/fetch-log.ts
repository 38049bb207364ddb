import type { Reply } from '../../outbound/client.js';
import { asksToWait, failureOfStatus } from '../../outbound/statuses.js';
import { ExecutionError } from '../execution.js';

/** How a call's requests went, which tells what it means when its code throws. */
export class FetchLog {
  readonly #rejections: ExecutionError[] = [];
  /** By method and address, so that one which the code has repeated with success is forgotten. */
  readonly #setbacks = new Map<string, Reply>();

  rejected(error: ExecutionError): void {
    this.#rejections.push(error);
  }

  answered(target: string, reply: Reply): void {
    if (reply.status < 400) this.#setbacks.delete(target);
    else this.#setbacks.set(target, { ...reply, body: Buffer.alloc(0) });
  }

  /** `hasActed` says whether a request may have changed something. */
  failureOf(thrown: string, hasActed: boolean): ExecutionError {
    const uncaught = this.#rejections.find(({ message }) => message === thrown);
    if (uncaught) return uncaught;
    const setbacks = [...this.#setbacks.values()];
    const wait = setbacks.findLast(asksToWait);
    const failure = wait && failureOfStatus(wait);
    if (failure) return new ExecutionError(failure.code, failure.message, { ...failure.details, outside: thrown });
    if (hasActed) return new ExecutionError('unprocessable', 'The code threw after a request.', { outside: thrown });
    // Code that gave up on a service in trouble has not judged the arguments.
    const isRefusal = this.#rejections.length === 0 && setbacks.every((it) => failureOfStatus(it)?.details.isRefusal);
    return new ExecutionError('unprocessable', 'The code refused the call.', { outside: thrown, isRefusal });
  }
}
