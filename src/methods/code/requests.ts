import type { MessagePort } from 'node:worker_threads';
import { MAX_REPLY_BYTES } from '../../outbound/failures.js';
import { SAFE_METHODS } from '../../outbound/messages.js';
import type { FetchAnswer, FetchOrder } from './messages.js';

const MAX_REQUESTS = 100;
const MAX_CONCURRENT_REQUESTS = 6;

/** One call's requests, on the worker's side. They are held outside the sandbox's memory, so they have limits of their own. */
export class Requests {
  readonly #queued: FetchOrder[] = [];
  readonly #answers: FetchAnswer[] = [];
  readonly #unansweredChanges = new Set<number>();
  #made = 0;
  #underWay = 0;
  #wake = () => {};

  constructor(private readonly port: MessagePort) {
    port.on('message', (answer: FetchAnswer) => {
      this.#answers.push(answer);
      this.#wake();
    });
  }

  /** Gives the reason, if the request is refused. */
  add(order: FetchOrder): string | undefined {
    if (++this.#made > MAX_REQUESTS) return `A call may make at most ${MAX_REQUESTS} requests.`;
    if (this.#queued.reduce((size, it) => size + it.request.length, order.request.length) > MAX_REPLY_BYTES)
      return 'The requests that wait to be sent are larger than 10 MB.';
    const { method = 'GET' } = JSON.parse(order.request);
    if (!SAFE_METHODS.includes(String(method).toUpperCase())) this.#unansweredChanges.add(order.id);
    this.#queued.push(order);
    this.#send();
    return undefined;
  }

  /** The next answer, or `undefined` if none is to come. */
  async next(): Promise<FetchAnswer | undefined> {
    if (this.#underWay === 0) return undefined;
    if (this.#answers.length === 0)
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    this.#underWay--;
    this.#send();
    const answer = this.#answers.shift() as FetchAnswer;
    this.#unansweredChanges.delete(answer.id);
    return answer;
  }

  get hasUnansweredChange(): boolean {
    return this.#unansweredChanges.size > 0;
  }

  #send(): void {
    for (; this.#underWay < MAX_CONCURRENT_REQUESTS && this.#queued.length > 0; this.#underWay++)
      this.port.postMessage(this.#queued.shift());
  }
}
