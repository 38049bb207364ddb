import { ClientError, CONNECTION_FAILED } from './error.js';
import { type ListMode, type ListQuery, queryOf } from './lists.js';
import { membersOf, outcomeOf } from './response.js';
import { withRetries } from './retry.js';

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

export interface CallOptions {
  /** Names this one operation in 1 to 255 visible ASCII characters, so that it can be repeated without running twice. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

export interface ToolCallOptions extends CallOptions {
  /** In place of the client's: the mode in which the tool was listed. */
  mode?: ListMode;
}

const VISIBLE_ASCII = /^[!-~]+$/;
const TOOL_NAME = /^[\w-]{1,64}$/;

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

  list(query: ListQuery): Promise<unknown> {
    // A search and a deferred list are of the catalog's own tools, whatever the usual mode.
    const usual = query.q === undefined && !query.defer ? this.#options.mode : undefined;
    const path = `/v1/ai/tools${queryOf({ ...query, mode: query.mode ?? usual })}`;
    return this.#send(path, undefined, { signal: query.signal });
  }

  async call(
    name: string,
    json: string,
    { mode = this.#options.mode, ...options }: ToolCallOptions = {},
  ): Promise<unknown> {
    return this.#send(`/v1/ai/tools/${segment(name)}/call${queryOf({ mode })}`, json, options);
  }

  async action(name: string, json: string, options: CallOptions = {}): Promise<unknown> {
    return this.#send(`/v1/actions/${segment(name)}`, json, options);
  }

  async #send(path: string, body: string | undefined, { idempotencyKey, signal }: CallOptions): Promise<unknown> {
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
    const isRepeatable = body === undefined || idempotencyKey !== undefined || hasKeyArgument(body);
    const policy = { maxRetries, maxRetryDelayMs, isRepeatable, signal };
    return (await withRetries(() => this.#attempt(path, init), policy)).data;
  }

  async #attempt(path: string, init: RequestInit): Promise<{ data: unknown } | ClientError> {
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

/** Escaping would not do: a URL resolves `..` even when it is spelt `%2e%2e`. No tool has such a name anyway. */
function segment(name: string): string {
  if (typeof name === 'string' && TOOL_NAME.test(name)) return name;
  throw new ClientError('There is no such tool.', { status: 404, code: 'not_found' });
}
