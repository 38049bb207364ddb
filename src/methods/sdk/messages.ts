// What passes between the main thread and the worker that calls a package.
import { once } from 'node:events';
import type { MessagePort } from 'node:worker_threads';
import type { Selection } from '../../catalog/pick.js';
import { retryAfterMsOf } from '../../outbound/retry-after.js';

export interface SdkTask {
  packageName: string;
  /** The URL of the project's folder, which the package is looked for from. */
  from: string;
  /** The first name of the first path stands for the default export. */
  isDefault: boolean;
  construct?: { path: string; args: unknown[] };
  call: { path: string; args: unknown[] };
  /** The part of the result that the tool gives. The rest need not be JSON, as a package's own objects often are not. */
  wanted?: Selection;
  port: MessagePort;
}

interface Thrown {
  thrown: string;
  /** Given if the error is a service's 429. */
  rateLimit?: { waitMs?: number };
}

/** `unusable` is a fault of the server's set-up, and `unsendable` one of the result. */
export type SdkOutcome = { json: string } | Thrown | { unusable: string } | { unsendable: string };

/** Waits for the main thread to record that the package is about to be called. No answer comes once the call has ended. */
export async function askToStart({ port }: SdkTask): Promise<void> {
  port.postMessage('ready');
  await once(port, 'message');
}

interface Answered {
  status?: unknown;
  statusCode?: unknown;
  headers?: Record<string, string> | Headers;
}

/** API clients keep the reply's status and headers on the error, or on its `response`. */
export function thrownBy(error: unknown): Thrown {
  const thrown = error instanceof Error ? error.message || error.name : String(JSON.stringify(error));
  const own: Answered & { response?: Answered } = Object(error);
  const { response } = own;
  if (![own.status, own.statusCode, response?.status, response?.statusCode].includes(429)) return { thrown };
  const headers = own.headers ?? response?.headers ?? {};
  return {
    thrown,
    rateLimit: { waitMs: retryAfterMsOf(headers instanceof Headers ? Object.fromEntries(headers) : headers) },
  };
}
