import { ClientError, CONNECTION_FAILED } from './error.js';
import { type ListMode, type ListQuery, queryOf } from './lists.js';
import { type Body, membersOf, outcomeOf, type Task } from './response.js';
import { withRetries } from './retry.js';
import { resultOf, WAIT_SECONDS, type WaitOptions } from './tasks.js';

export interface ClientOptions {
  /** The server's address with its base path, if it has one, and without `/v1`. */
  baseUrl: string | URL;
  /** An API key or an OAuth access token. */
  apiKey: string;
  /** The mode of lists and of calls on the tool surface. The default is the project's. */
  mode?: ListMode;
  /** Used in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** How many times a request may be repeated. The default is 3. */
  maxRetries?: number;
  /** The longest wait before a repeat. A longer `Retry-After` throws at once. The default is 60,000. */
  maxRetryDelayMs?: number;
}

export interface CallOptions extends WaitOptions {
  /** Names this one operation in 1 to 255 visible ASCII characters, so that it can be repeated without running twice. */
  idempotencyKey?: string;
}

export interface ToolCallOptions extends CallOptions {
  /** In place of the client's: the mode in which the tool was listed. */
  mode?: ListMode;
}

const VISIBLE_ASCII = /^[!-~]+$/;
const SEGMENT = /^[\w-]{1,64}$/;

/** Whether the server will find a key in these arguments. They are parsed only to look. */
export function hasKeyArgument(json: string): boolean {
  const key = membersOf(json).idempotency_key;
  return typeof key === 'string' && key !== '';
}

/** The server's routes, with one credential. Each gives the answer's `data`, or throws. */
export class Transport {
  readonly #root: string;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    const url = URL.canParse(String(options.baseUrl)) ? new URL(options.baseUrl) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new TypeError('baseUrl must be an http or https URL.');
    // Left to fetch, a key that cannot be a header would be quoted in the error.
    if (!VISIBLE_ASCII.test(options.apiKey?.trim() ?? '')) throw new TypeError('apiKey is missing or malformed.');
    this.#root = url.origin + url.pathname.replace(/\/+$/, '');
    this.#options = options;
  }

  async list(query: ListQuery): Promise<unknown> {
    // A search and a deferred list are of the catalog's own tools, whatever the usual mode.
    const usual = query.q === undefined && !query.defer ? this.#options.mode : undefined;
    const path = `/v1/ai/tools${queryOf({ ...query, mode: query.mode ?? usual })}`;
    return (await this.#send(path, undefined, { signal: query.signal })).data;
  }

  async call(
    name: string,
    json: string,
    { mode = this.#options.mode, ...options }: ToolCallOptions = {},
  ): Promise<unknown> {
    return this.#result(`/v1/ai/tools/${segment(name)}/call${queryOf({ mode })}`, json, options);
  }

  async action(name: string, json: string, options: CallOptions = {}): Promise<unknown> {
    return this.#result(`/v1/actions/${segment(name)}`, json, options);
  }

  async getTask(id: string, { signal }: WaitOptions = {}): Promise<Task> {
    return (await this.#send(taskPath(id), undefined, { signal })).task as Task;
  }

  async cancelTask(id: string, { signal }: WaitOptions = {}): Promise<Task> {
    return (await this.#send(`${taskPath(id)}/cancel`, '{}', { signal, isRepeatable: true })).task as Task;
  }

  async waitForTask(id: string, options: WaitOptions = {}): Promise<unknown> {
    return this.#result(taskPath(id), undefined, options);
  }

  async #result(path: string, body: string | undefined, options: CallOptions): Promise<unknown> {
    const next = (id: string) =>
      this.#send(`${taskPath(id)}?wait=${WAIT_SECONDS}`, undefined, { signal: options.signal });
    return resultOf(await this.#send(path, body, options), next, options);
  }

  async #send(path: string, body: string | undefined, options: CallOptions & { isRepeatable?: true }): Promise<Body> {
    const { idempotencyKey, signal } = options;
    const { apiKey, maxRetries = 3, maxRetryDelayMs = 60_000 } = this.#options;
    const headers: Record<string, string> = { authorization: `Bearer ${apiKey.trim()}` };
    if (body !== undefined) headers['content-type'] = 'application/json';
    if (idempotencyKey !== undefined) {
      if (!VISIBLE_ASCII.test(idempotencyKey) || idempotencyKey.length > 255)
        throw new TypeError('idempotencyKey must be 1 to 255 visible ASCII characters.');
      headers['idempotency-key'] = idempotencyKey;
    }
    const init = { method: body === undefined ? 'GET' : 'POST', headers, body, signal };
    // A tool's class is known only to the types, so every call is taken for a write.
    const isRepeatable =
      options.isRepeatable || body === undefined || idempotencyKey !== undefined || hasKeyArgument(body);
    const policy = { maxRetries, maxRetryDelayMs, isRepeatable, signal };
    return withRetries(() => this.#attempt(path, init), policy);
  }

  async #attempt(path: string, init: RequestInit): Promise<Body | ClientError> {
    const { fetch = globalThis.fetch } = this.#options;
    try {
      const response = await fetch(this.#root + path, init);
      return outcomeOf(response, await response.text());
    } catch (cause) {
      init.signal?.throwIfAborted();
      const doubt = init.method === 'POST' ? ' The call may still have run.' : '';
      return new ClientError(`The connection to the server failed.${doubt}`, {
        status: 0,
        code: CONNECTION_FAILED,
        cause,
      });
    }
  }
}

function taskPath(id: string): string {
  return `/v1/tasks/${segment(id, 'task')}`;
}

/** Escaping would not do: a URL resolves `..` even when it is spelt `%2e%2e`. Nothing has such a name anyway. */
function segment(name: string, kind = 'tool'): string {
  if (typeof name === 'string' && SEGMENT.test(name)) return name;
  throw new ClientError(`There is no such ${kind}.`, { status: 404, code: 'not_found' });
}
