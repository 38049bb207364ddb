import type { RawReply } from './messages.js';

/** A reset of more seconds than this is a Unix time. */
const EPOCH_FROM = 1e9;
const MAX_WAIT_MS = 7 * 24 * 3_600_000;
const LIMIT_PREFIXES = ['x-ratelimit', 'x-rate-limit', 'ratelimit'];

function numberIn(header: string | string[] | undefined): number | undefined {
  const [text = ''] = [header ?? []].flat();
  return /^\d+(\.\d+)?$/.test(String(text).trim()) ? Number(text) : undefined;
}

/** An HTTP date is in GMT even in the one form that does not say so. */
function timeIn(header: string | string[] | undefined): number | undefined {
  const [text = ''] = [header ?? []].flat();
  if (!/\d:\d\d/.test(text)) return undefined;
  return Date.parse(/\d\d \d{4}$/.test(text) ? `${text} GMT` : text) || undefined;
}

/** How many milliseconds a reply asks its client to wait, if it says. */
export function retryAfterMsOf(headers: RawReply['headers']): number | undefined {
  // A date is read by the service's own clock, which may differ from ours.
  const until = (time: number | undefined) => time && time - (timeIn(headers.date) ?? Date.now());
  const seconds = numberIn(headers['retry-after']);
  const spent = LIMIT_PREFIXES.find((prefix) => numberIn(headers[`${prefix}-remaining`]) === 0);
  const reset = spent === undefined ? undefined : numberIn(headers[`${spent}-reset`]);
  const wait =
    numberIn(headers['retry-after-ms']) ??
    (seconds === undefined ? until(timeIn(headers['retry-after'])) : seconds * 1000) ??
    (reset && (reset > EPOCH_FROM ? until(reset > EPOCH_FROM * 1000 ? reset : reset * 1000) : reset * 1000));
  return wait && Math.min(Math.max(0, wait), MAX_WAIT_MS);
}
