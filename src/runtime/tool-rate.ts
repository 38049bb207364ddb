// A tool's own `rate`. The store counts every call, so the limit is exact across replicas. Without the store the
// tool does not run.
import { hash } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { count } from '../base/words.js';
import type { Rate, Tool } from '../catalog/model.js';
import { rateInWords } from '../catalog/rate.js';
import { clockOf } from '../store/clock.js';
import { addToWindow, findWindow } from '../store/rate-windows.js';
import type { Store } from '../store/store.js';
import type { Caller } from './caller.js';

/** Counts a call that is about to run, or refuses it. */
export async function spendRate(store: Store, caller: Caller, { name, rate }: Tool): Promise<Failure | undefined> {
  if (!rate) return undefined;
  const { used, resets_at } = await addToWindow(store, windowOf(caller, name, rate), 1, rate.windowMs);
  return used > rate.calls ? overRate(name, rate, resets_at - clockOf(store).now()) : undefined;
}

/** Counts nothing. It comes before a confirmation, so that a person's approval is not used on a call that cannot run. */
export async function refuseRate(store: Store, caller: Caller, { name, rate }: Tool): Promise<Failure | undefined> {
  if (!rate) return undefined;
  const window = await findWindow(store, windowOf(caller, name, rate));
  return window && window.used >= rate.calls
    ? overRate(name, rate, window.resets_at - clockOf(store).now())
    : undefined;
}

/** A window also counts the calls that it refused, so another rate starts another window. */
function windowOf({ org, credentialId }: Caller, tool: string, { calls, windowMs }: Rate): string {
  return hash('sha256', JSON.stringify([org, credentialId, tool, calls, windowMs]), 'base64url');
}

function overRate(tool: string, rate: Rate, leftMs: number): Failure {
  const retryAfterMs = Math.min(leftMs, rate.windowMs);
  const seconds = Math.max(1, Math.ceil(retryAfterMs / 1000));
  const wait = seconds < 120 ? `${seconds} s` : count(Math.ceil(seconds / 60), 'minute');
  const message = `This credential may make ${rateInWords(rate)} to ${tool}. Nothing ran: try again in ${wait}.`;
  return new Failure('rate_limit_exceeded', message, { retryAfterMs, limitedTool: tool });
}
