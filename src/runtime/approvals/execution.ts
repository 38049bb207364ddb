import { Failure } from '../../base/failures.js';
import { shorten } from '../../base/words.js';
import { returnedPart } from '../../catalog/proposals.js';
import type { Schemas } from '../../schema/schema.js';
import type { Call, Outcome } from '../call.js';
import type { Approval, ApprovalStatus, Approver, Ending } from './approval.js';
import { MAX_JSON_LENGTH, MAX_REASON_LENGTH } from './limits.js';

/** The call that an approved proposal becomes. It is the approver's, and the asker's credential names the other party. */
export function approvedCall(
  approval: Approval,
  given: Pick<Call, 'arguments' | 'bound'>,
  person: Approver,
  requestId: string,
): Call {
  const { org, subject, scopes } = person;
  const { id, credentialId, tool } = approval;
  return {
    caller: {
      org,
      subject,
      isPerson: true,
      scopes,
      credentialId,
      limits: {},
      claims: {},
      authType: 'approval',
      canSend: true,
      rate: 0,
    },
    surface: 'approval',
    name: tool,
    ...given,
    idempotencyKey: id,
    requestId,
    approval: { askedBy: approval.subject, approvedBy: subject },
  };
}

/** What is kept of a proposal's run. */
export function endOf(outcome: Outcome, shared: Schemas): { status: ApprovalStatus; ending: Ending } {
  if (outcome instanceof Failure) {
    const { verdict = 'not_done' } = outcome.details;
    const error = { code: outcome.code, message: shorten(outcome.message, MAX_REASON_LENGTH) };
    return { status: verdict === 'not_done' ? 'failed' : verdict === 'done' ? 'done' : 'unknown', ending: { error } };
  }
  const result = returnedPart(outcome.tool, JSON.parse(outcome.json), shared);
  return { status: 'done', ending: JSON.stringify({ result }).length > MAX_JSON_LENGTH ? {} : { result } };
}
