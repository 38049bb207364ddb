import { setTimeout as sleep } from 'node:timers/promises';
import { valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { quote } from '../../base/shell.js';

export type Fetch = typeof globalThis.fetch;

export interface Request {
  path: string;
  secret?: string;
  /** A request with a body is a POST. */
  body?: unknown;
  idempotencyKey?: string;
}

export interface Answer {
  request: Request;
  status: number;
  headers: Headers;
  text: string;
  body: unknown;
  /** Of an error. */
  code?: string;
  message: string;
  /** Set if the call became a task. The rest is then the answer that it would have had without one. */
  task?: { path: string; ended: Answer };
}

/** Longer than any call that is not a task. */
export const TIMEOUT_MS = 310_000;
const MAX_WAITS = 5;
/** Well formed, and of no server. */
export const UNKNOWN_KEY = `toolc_${'0'.repeat(48)}`;

export function rpc(method: string, params: object): object {
  return { jsonrpc: '2.0', id: 1, method, params };
}

/** Sends a request, and waits out the rate limit. A server that cannot be reached stops the run. */
export async function send(fetch: Fetch, url: string, request: Request, waits = 0): Promise<Answer> {
  const { path, secret, body, idempotencyKey } = request;
  const isCall = body !== undefined;
  const headers = {
    'content-type': 'application/json',
    ...(secret && { authorization: `Bearer ${secret}` }),
    ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
  };
  let response: Response;
  let text: string;
  // Node's fetch may never settle when a connection is dropped as it opens. AbortSignal.timeout would not keep the
  // process alive, which would then end without a word.
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error('no answer in time')), isCall ? TIMEOUT_MS : 30_000);
  try {
    response = await fetch(url + path, {
      method: isCall ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: timeout.signal,
    });
    text = await response.text();
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    // Node's own message for a bad header repeats the header, which would be the key.
    const reason = cause?.code ?? cause?.message ?? message.replaceAll(secret?.trim() || '\0', '…');
    throw new SetupError(`${url} cannot be reached (${reason}). Check the address, and that the server is running.`);
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 429) {
    if (waits === MAX_WAITS) throw new SetupError('The server keeps answering 429. Use a key with a higher --rate.');
    await sleep(1000 * Math.min(60, Number(response.headers.get('retry-after')) || 1));
    return send(fetch, url, request, waits + 1);
  }
  const parsed = parse(text);
  const field = (name: string) => [valueAt(parsed, [name])].find((it): it is string => typeof it === 'string');
  return {
    request,
    status: response.status,
    headers: response.headers,
    text,
    body: parsed,
    code: field('code'),
    message: field('message') ?? '',
  };
}

export function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A shell line that repeats a request. It names the key's variable, and never holds a real key. */
export function asCurl({ path, secret, body, idempotencyKey }: Request, url: string): string {
  return [
    `curl ${quote(url + path)}`,
    secret && `-H "Authorization: Bearer ${secret === UNKNOWN_KEY ? secret : '$TOOLC_API_KEY'}"`,
    idempotencyKey && `-H ${quote(`Idempotency-Key: ${idempotencyKey}`)}`,
    body !== undefined && `-H 'Content-Type: application/json' --data-raw ${quote(JSON.stringify(body))}`,
  ]
    .filter(Boolean)
    .join(' ');
}
