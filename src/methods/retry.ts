import { setTimeout } from 'node:timers/promises';
import { Failure } from '../base/failures.js';
import type { Executor } from './execution.js';

const BACKOFF_MS = [100, 400];
/** The least time that must be left for a try after its wait. */
const MIN_TRY_MS = 100;

/** For a read. It never asks sooner than the service said, and fails at once if that wait would outlast the call. */
export function retrying(execute: Executor): Executor {
  return async (input, call) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await execute(input, call);
      } catch (error) {
        const backoff = BACKOFF_MS[attempt];
        if (!(error instanceof Failure && error.details.isRetryable) || backoff === undefined) throw error;
        const wait = Math.max(backoff, error.details.retryAfterMs ?? 0);
        if (Date.now() + wait + MIN_TRY_MS > call.deadline) throw error;
        await setTimeout(wait, undefined, { signal: call.signal });
      }
    }
  };
}
