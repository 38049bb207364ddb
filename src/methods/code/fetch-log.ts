import { Failure } from '../../base/failures.js';
import type { Reply } from '../../outbound/messages.js';
import { asksToWait, failureOfStatus } from '../../outbound/statuses.js';

/** How a call's requests went, which tells what it means when its code throws. */
export class FetchLog {
  readonly #rejections: Failure[] = [];
  /** By method and address, so that one which the code has repeated with success is forgotten. */
  readonly #setbacks = new Map<string, Reply>();

  rejected(error: Failure): void {
    this.#rejections.push(error);
  }

  answered(target: string, reply: Reply): void {
    if (reply.status < 400) this.#setbacks.delete(target);
    else this.#setbacks.set(target, { ...reply, body: Buffer.alloc(0) });
  }

  /** `hasActed` says whether a request may have changed something. */
  failureOf(thrown: string, hasActed: boolean): Failure {
    const uncaught = this.#rejections.find(({ message }) => message === thrown);
    if (uncaught) return uncaught;
    const setbacks = [...this.#setbacks.values()];
    const wait = setbacks.findLast(asksToWait);
    const failure = wait && failureOfStatus(wait);
    if (failure) return new Failure(failure.code, failure.message, { ...failure.details, outside: thrown });
    if (hasActed) return new Failure('unprocessable', 'The code threw after a request.', { outside: thrown });
    // Code that gave up on a service in trouble has not judged the arguments.
    const isRefusal = this.#rejections.length === 0 && setbacks.every((it) => failureOfStatus(it)?.details.isRefusal);
    return new Failure('unprocessable', 'The code refused the call.', { outside: thrown, isRefusal });
  }
}
