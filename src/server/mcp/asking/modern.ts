// The newest MCP asks with a result, and the client answers by making its request again.
import { Failure } from '../../../base/failures.js';
import type { InputRequest } from '../../../runtime/asking/asker.js';
import type { Round } from '../../../runtime/asking/round.js';
import { resume, suspend } from '../../../runtime/asking/state.js';
import type { Call } from '../../../runtime/call.js';
import { failureFromError } from '../../../runtime/internal-errors.js';
import type { RuntimeParts } from '../../../runtime/parts.js';
import type { Request } from '../eras.js';
import { errorReply, invalidParams, MISSING_CAPABILITY, type Reply, type RequestId } from '../json-rpc.js';
import type { Replies } from '../replies.js';

type Parts = Pick<RuntimeParts, 'store' | 'log'>;

/** A prompt's second resource must not take the answers in again. */
const resumed = new WeakSet<Round>();

export function inputRequired(
  id: RequestId,
  replies: Replies,
  inputRequests: Record<string, InputRequest>,
  requestState?: string,
): Reply {
  return replies.typed(id, 'input_required', { inputRequests, requestState });
}

/** Gives nothing if the call can go on. */
export async function takeAnswers(
  { store, log }: Parts,
  round: Round,
  call: Call,
  { id, params }: Request,
): Promise<Reply | Failure | undefined> {
  if (resumed.has(round)) return undefined;
  resumed.add(round);
  try {
    const refusal = await resume(store, round, call, params.requestState, params.inputResponses);
    return refusal && invalidParams(id, refusal.message);
  } catch (error) {
    return failureFromError(error, call.requestId, log);
  }
}

/** For a call that stopped at a question. */
export async function replyTo(
  failure: Failure,
  { store, log }: Parts,
  round: Round | undefined,
  call: Call,
  { id }: Request,
  replies: Replies,
): Promise<Reply | Failure> {
  const { lacks, isMisanswered } = failure.details.question ?? {};
  if (lacks) {
    const requiredCapabilities = { [lacks]: lacks === 'elicitation' ? { form: {} } : {} };
    return errorReply(400, id, MISSING_CAPABILITY, failure.message, { requiredCapabilities });
  }
  if (isMisanswered) return invalidParams(id, failure.message);
  if (!round?.awaits(failure)) return failure;
  return suspend(store, round, call).then(
    (state) => inputRequired(id, replies, round.requests, state),
    (error) => {
      // The question's own words list any writes that were made before it.
      const { code, message, details } = failureFromError(error, call.requestId, log);
      return new Failure(code, `${failure.message}\nThe question could not be put. ${message}`, details);
    },
  );
}
