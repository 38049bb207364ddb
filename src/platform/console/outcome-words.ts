import { FAILURES } from '../../base/failures.js';
import { getOwn } from '../../base/json.js';

const LABELS: Record<string, string> = {
  bad_request: 'Malformed',
  toolset_unknown: 'No such toolset',
  unauthorized: 'Not authenticated',
  forbidden: 'Not allowed',
  reauth_required: 'Needs approval',
  connect_required: 'Not connected',
  confirmation_refused: 'Refused by a person',
  input_required: 'Needs an answer',
  not_found: 'Not found',
  method_not_allowed: 'Wrong method',
  conflict: 'Conflict',
  idempotency_key_reused: 'Key reused',
  tool_call_in_progress: 'Already running',
  idempotency_outcome_unknown: 'May have run before',
  payload_too_large: 'Too large',
  unprocessable: 'Rejected',
  idempotency_key_required: 'Key missing',
  rate_limit_exceeded: 'Over its rate',
  quota_exceeded: 'Over quota',
  upstream_rate_limited: 'Service busy',
  internal_error: 'Failed',
  not_implemented: 'Not implemented',
  upstream_error: 'Service failed',
  service_unavailable: 'Unavailable',
  timeout: 'Timed out',
};

const OTHERS: Record<string, [label: string, meaning: string]> = {
  ok: ['Done', 'It succeeded.'],
  replayed: ['Repeated', 'It had the key of an earlier call, and was given that call’s answer. Nothing ran again.'],
  unknown: [
    'Running or lost',
    'It has started and its end is not on record. If its server stopped, it may have had its effect.',
  ],
};

/** An outcome of the audit as a person reads it, and what it means where the record gives no reason of its own. */
export function inWords(outcome: string): [label: string, meaning: string] {
  const failure = getOwn<readonly [number, string]>(FAILURES, outcome);
  if (failure) return [getOwn(LABELS, outcome) ?? failure[1], `${failure[1]}.`];
  if (outcome.startsWith('api_key_'))
    return [
      `Key ${outcome.slice(8).replace(/(.*)_limited$/, 'limited by $1')}`,
      'The tool does not apply the key’s limit.',
    ];
  return getOwn(OTHERS, outcome) ?? [outcome, 'A newer toolc recorded this outcome.'];
}
