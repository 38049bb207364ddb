import type { JsonObject } from '../../base/json.js';
import type { Asker, AskingCall, InputRequest } from '../asking/asker.js';
import type { Call } from '../call.js';

/** What a task's handler has asked. It waits where it is, so nothing runs again. */
export class Questions implements Asker {
  readonly capabilities: JsonObject;
  readonly #open = new Map<string, { request: InputRequest; resolve(response: unknown): void }>();
  /** The request's own, which is asked for as long as the request waits. */
  #inRequest: Asker | undefined;

  constructor(
    inRequest: Asker,
    private readonly onWaiting: () => void,
    private readonly onRoundEnded: () => void,
  ) {
    this.capabilities = inRequest.capabilities;
    this.#inRequest = inRequest;
  }

  get requests(): Record<string, InputRequest> {
    return Object.fromEntries([...this.#open].map(([key, { request }]) => [key, request]));
  }

  detach(): void {
    this.#inRequest = undefined;
  }

  async takeApproval(callHash: string, isWrite: boolean): Promise<Call['approval']> {
    return this.#inRequest?.takeApproval?.(callHash, isWrite);
  }

  answer(key: string, request: InputRequest, call: AskingCall, signal: AbortSignal): Promise<unknown> {
    if (this.#inRequest)
      return this.#inRequest.answer(key, request, call, signal).catch((error) => {
        this.onRoundEnded();
        throw error;
      });
    this.onWaiting();
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const withdraw = () => {
        this.#open.delete(key);
        reject(signal.reason);
      };
      signal.addEventListener('abort', withdraw);
      this.#open.set(key, {
        request,
        resolve(response) {
          signal.removeEventListener('abort', withdraw);
          resolve(response);
        },
      });
    });
  }

  take(responses: JsonObject): void {
    for (const [key, response] of Object.entries(responses)) {
      this.#open.get(key)?.resolve(response);
      this.#open.delete(key);
    }
  }
}
