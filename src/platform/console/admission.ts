import { SMALL_BYTES } from '../../limits/limits.js';
import type { Caller } from '../../runtime/caller.js';
import { acquireLease } from '../../server/auth/admission.js';
import { chargeRate } from '../../server/auth/rate.js';
import type { Exchange } from '../../server/http/exchange.js';
import type { ConsoleRequest } from './request.js';
import { callerOf } from './viewers.js';

/** Admits a console request as any call is admitted, so that its body and its answer count against the caller's share. */
export async function admit({ server, person }: ConsoleRequest, exchange: Exchange, tool?: string): Promise<Caller> {
  const caller = callerOf(person);
  const refusal = (await chargeRate(server.limiter, exchange, caller, 1)) ?? (await acquireLease(exchange, caller));
  if (!refusal) return caller;
  server.observer.refused({ requestId: exchange.id, route: 'console', caller, tool }, refusal);
  throw refusal;
}

export function reserveAnswer(exchange: Exchange, answer: string): string {
  if (answer.length >= SMALL_BYTES) exchange.lease?.holdAnswer(Buffer.byteLength(answer));
  return answer;
}
