import { ClientError, CONNECTION_FAILED } from './error.js';

const FIRST_DELAY_MS = 500;

export interface RetryPolicy {
  maxRetries: number;
  maxRetryDelayMs: number;
  /** Whether the request does no harm if it arrives twice. */
  isRepeatable: boolean;
  signal: AbortSignal | undefined;
}

/** Repeats `attempt` while that is safe and may help. Throws the failure that stands. */
export async function withRetries<Value>(
  attempt: () => Promise<Value | ClientError>,
  { maxRetries, maxRetryDelayMs, isRepeatable, signal }: RetryPolicy,
): Promise<Value> {
  let doubt: ClientError | undefined;
  for (let retries = 0; ; retries++) {
    const outcome = await attempt();
    if (!(outcome instanceof ClientError)) return outcome;
    if (!ranNothing(outcome)) {
      if (!isRepeatable || !mayPass(outcome)) throw outcome;
      doubt = outcome;
    }
    // The jitter keeps clients that failed together from returning together.
    const backoff = FIRST_DELAY_MS * 2 ** retries * (1 - Math.random() / 4);
    const delay = outcome.retryAfterMs ?? Math.min(backoff, maxRetryDelayMs);
    // A last "nothing ran" must not hide that an earlier attempt may have.
    if (!(retries < maxRetries && delay <= maxRetryDelayMs)) throw doubt ?? outcome;
    await sleep(delay, signal);
  }
}

/** Only toolc's own 503 counts: a proxy also gives that status when it loses the server in mid-call. */
function ranNothing({ status, code }: ClientError): boolean {
  return status === 429 || code === 'service_unavailable';
}

function mayPass({ status, code }: ClientError): boolean {
  return code === CONNECTION_FAILED || code === 'tool_call_in_progress' || [502, 503, 504].includes(status);
}

export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, ms);
    signal?.addEventListener('abort', abort, { once: true });
  });
}
