// An outcome as the store keeps it, for a key's retry or a task's client.
import { Failure, type FailureCode, type FailureDetails } from '../base/failures.js';
import { shorten } from '../base/words.js';
import type { Outcome } from './call.js';
import { ROW_BYTES } from './quota.js';
import type { ServedTool, Success } from './served-tool.js';
import { withVerdict } from './verdict.js';

/** With no part, it is not known whether the call took effect. */
interface Stored {
  success?: Omit<Success, 'tool'>;
  refusal?: string;
  failure?: { code: FailureCode; message: string; details: FailureDetails };
}

export const NO_OUTCOME = '{}';

export function writeOutcome(outcome: Outcome): string {
  return JSON.stringify(storedOf(outcome));
}

function storedOf(outcome: Outcome): Stored {
  if (!(outcome instanceof Failure)) return { success: { json: outcome.json, blocks: outcome.blocks } };
  const { code, message, details } = outcome;
  return code === 'unprocessable' ? { refusal: message } : { failure: { code, message, details } };
}

export function readOutcome(text: string, served: ServedTool): Outcome | undefined {
  const { success, refusal, failure }: Stored = JSON.parse(text);
  if (success) return served.replay(success);
  if (failure) return new Failure(failure.code, failure.message, failure.details);
  return refusal === undefined ? undefined : new Failure('unprocessable', refusal);
}

/** What is kept in place of an outcome that the quota has no room for. `subject` names the call. */
export function withoutResult(outcome: Outcome, subject: string): Failure {
  if (outcome instanceof Failure)
    return new Failure(outcome.code, shorten(outcome.message, ROW_BYTES), outcome.details);
  const failure = new Failure(
    'internal_error',
    `${subject} gave a result that was too large for the rest of the quota.`,
  );
  return outcome.tool.class === 'read' ? failure : withVerdict(failure, 'done');
}
