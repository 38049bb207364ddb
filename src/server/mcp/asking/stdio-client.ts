import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import type { Caller } from '../../../runtime/caller.js';
import type { Client } from './client.js';

/** More than a person could attend to, and far fewer than would keep the answers from being read. */
const MAX_WAITING = 100;

/** The client at the other end of a pipe, which in the older era is sent requests. The pipe is its session. */
export class StdioClient implements Client {
  capabilities: JsonObject = {};
  version: unknown;
  readonly #waiting = new Map<unknown, (response: JsonObject) => void>();
  #sent = 0;
  #hasLeft = false;

  constructor(
    private readonly send: (line: string) => Promise<unknown>,
    readonly identify: () => Promise<Caller | undefined>,
  ) {}

  /** Is shown each message. Gives whether it was the response to a request. */
  receive(message: unknown): boolean {
    if (!isObject(message)) return false;
    if (message.method === 'initialize' && isObject(message.params)) {
      if (isObject(message.params.capabilities)) this.capabilities = message.params.capabilities;
      this.version = message.params.protocolVersion;
    }
    const settle = message.method === undefined && this.#waiting.get(message.id);
    if (settle) settle(message);
    return Boolean(settle);
  }

  request(method: string, params: JsonObject, signal: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#hasLeft) throw new Error('The client has left.');
      if (this.#waiting.size >= MAX_WAITING)
        throw new Error(`${MAX_WAITING} questions are waiting for answers already.`);
      const id = `ask-${++this.#sent}`;
      this.#waiting.set(id, ({ result, error }) => {
        this.#waiting.delete(id);
        if (result === undefined) reject(new Error(String(valueAt(error, ['message']) ?? 'It gave no result.')));
        else resolve(result);
      });
      signal.addEventListener('abort', () => {
        if (!this.#waiting.delete(id)) return;
        this.#write({ method: 'notifications/cancelled', params: { requestId: id } });
        reject(signal.reason);
      });
      this.#write({ id, method, params });
    });
  }

  close(): void {
    this.#hasLeft = true;
    for (const settle of this.#waiting.values()) settle({ error: { message: 'The client has left.' } });
  }

  #write(message: object): void {
    void this.send(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }
}
