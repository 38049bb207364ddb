import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import { DAY_MS } from '../../base/time.js';

/** A confirmation's refusal holds for as long again. */
export const TO_DECIDE_MS = { proposal: 7 * DAY_MS, confirmation: 30 * 60_000 };
/** For the caller to repeat a call that was confirmed. */
export const TO_REPEAT_MS = 10 * 60_000;
/** From when it was asked for. */
export const KEPT_MS = { proposal: 14 * DAY_MS, confirmation: DAY_MS };
/** Beside the tool's timeout: for the audit's record before the run, and the approval's after it. */
export const TO_RECORD_MS = 10_000;

export const MAX_WAITING = { credential: 200, organization: 2000 };
export const MAX_REASON_LENGTH = 2000;
/** Of arguments, and of a result. It is more than a person could read, and each is stored. */
export const MAX_JSON_LENGTH = 256 * 1024;

export function refuseSize(input: JsonObject): Failure | undefined {
  if (JSON.stringify(input).length <= MAX_JSON_LENGTH) return undefined;
  return new Failure('payload_too_large', 'A person must confirm this call, so its arguments must be under 256 KB.');
}
