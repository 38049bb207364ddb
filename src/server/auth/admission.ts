import type { Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import { Lease, shareOf } from '../../limits/lease.js';
import type { Caller } from '../../runtime/caller.js';
import type { Exchange } from '../http/exchange.js';

const GONE = new Failure('bad_request', 'The connection closed before the request had its turn. Nothing ran.');

/** Gives a request a lease on its caller's share, and waits until it may go on. */
export function acquireLease(exchange: Exchange, caller: Caller): Eventually<Failure | undefined> {
  const lease = new Lease(shareOf(caller));
  const refusal = lease.open(1);
  if (refusal) return refusal;
  exchange.lease = lease;
  exchange.onEnd(() => lease.end());

  // A request with a body has its turn once that has been read.
  const turn = () => (exchange.method === 'GET' ? lease.turn() : undefined);
  const queued = exchange.queued();
  if (!queued) return turn();
  return queued.then((isOpen) => {
    if (isOpen) return turn();
    lease.end();
    return GONE;
  });
}
