// A call's progress travels with the client between rounds, sealed, so that any replica can go on from it.
import { Failure } from '../../base/failures.js';
import { canonicalJson, isObject } from '../../base/json.js';
import { clockOf } from '../../store/clock.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import type { Store } from '../../store/store.js';
import type { Call } from '../call.js';
import type { Progress, Round } from './round.js';

export const TO_ANSWER_MS = 30 * 60_000;

/** One answer for all, so that a state tells nothing of whose it is. */
const BAD_STATE = new Failure(
  'bad_request',
  'requestState is not valid for this request, or has expired. Nothing ran now. If this repeats a request whose answer was lost, check what that one did. Otherwise make the request again without the state.',
);
const BAD_RESPONSES = new Failure('bad_request', 'inputResponses must be an object with a result for each question.');

interface State extends Progress {
  id: string;
  expiresAt: number;
}

/** A state opens only for the same caller and the same request. */
function contextOf({ request }: Round, { caller }: Call): string {
  return canonicalJson(['requestState', caller.org, caller.subject, caller.credentialId, JSON.parse(request)]);
}

/** The state that the next round is to bring. It rejects if the server has no secret, or no store. */
export async function suspend(store: Store, round: Round, call: Call): Promise<string> {
  const clock = clockOf(store);
  await clock.ready();
  const state: State = { ...round.progressOf(call), id: crypto.randomUUID(), expiresAt: clock.now() + TO_ANSWER_MS };
  return store.secret.seal(state, contextOf(round, call));
}

/** Gives `round` the answers so far, and `call` its key. Both values are as the client sent them. */
export async function resume(
  store: Store,
  round: Round,
  call: Call,
  sealed: unknown,
  responses: unknown,
): Promise<Failure | undefined> {
  if (responses !== undefined && !isObject(responses)) return BAD_RESPONSES;
  if (sealed === undefined) return void round.goOn(undefined, responses);
  const state = await open(store, sealed, contextOf(round, call));
  if (!state || (await clockOf(store).hasPassed(state.expiresAt))) return BAD_STATE;
  round.goOn(state, responses, () => new ExpiringRecords(store, 'SpentState').add(state.id, true, 2 * TO_ANSWER_MS));
  round.applyKey(call);
  return undefined;
}

async function open(store: Store, sealed: unknown, context: string): Promise<State | undefined> {
  if (typeof sealed !== 'string') return undefined;
  // A server with the wrong secret says so, and does not blame the client.
  await store.secret.check();
  return store.secret.open(sealed, context).catch(() => undefined) as Promise<State | undefined>;
}
