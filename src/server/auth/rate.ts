import { andThen, type Eventually } from '../../base/eventually.js';
import type { Failure } from '../../base/failures.js';
import type { Caller } from '../../runtime/caller.js';
import type { RateLimiter } from '../../runtime/rate-limit.js';
import type { Exchange } from '../http/exchange.js';

/** Counts `requests` against the caller's rate, and says in the answer's headers how it stands. */
export function chargeRate(
  limiter: RateLimiter,
  exchange: Exchange,
  caller: Caller,
  requests: number,
): Eventually<Failure | undefined> {
  return andThen(limiter.take(caller, requests), ({ remaining, resetsIn, refusal }) => {
    exchange.setHeader('x-ratelimit-limit', String(caller.rate));
    // String() would leave each new number in V8's cache, and so in its old space.
    exchange.setHeader('x-ratelimit-remaining', JSON.stringify(remaining));
    if (refusal) exchange.setHeader('retry-after', String(resetsIn));
    return refusal;
  });
}
