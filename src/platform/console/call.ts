import { Failure } from '../../base/failures.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import type { Call } from '../../runtime/call.js';
import { textForModel } from '../../runtime/results/index.js';
import { enter } from '../../server/auth/admission.js';
import { charge } from '../../server/auth/rate.js';
import type { Exchange } from '../../server/http/exchange.js';
import type { ConsoleRequest } from './request.js';
import type { CallResult, Failed } from './shapes.js';
import { callerOf } from './viewers.js';

const MAX_PROBLEMS = 100;

/**
 * Runs a tool as the signed-in person, whoever they are viewing the catalog as, and gives a `CallResult` as JSON.
 * This is the call path: the exchange holds the body and the answer within the caller's share, as for any other call.
 */
export async function callTool(
  { server, person }: ConsoleRequest,
  exchange: Exchange,
  name: string,
): Promise<string | Failure> {
  const caller = callerOf(person);
  const requestId = exchange.id;
  const refusal = (await charge(server.limiter, exchange, caller, 1)) ?? (await enter(exchange, caller));
  if (refusal) {
    server.observer.refused({ requestId, route: 'console', caller, tool: name }, refusal);
    throw refusal;
  }
  const body = await exchange.readJson(server.bodyLimit);
  const call: Call = {
    caller,
    surface: 'console',
    name,
    arguments: body === undefined ? {} : body,
    idempotencyKey: exchange.idempotencyKey,
    requestId,
    via: exchange,
  };
  const outcome = await server.runtime.invoke(call);
  if (call.isReplay) exchange.markReplayed();
  if (outcome instanceof Failure) return outcome;
  const { tool, json, blocks } = outcome;
  const shown: Omit<CallResult, 'result'> = {
    text: textForModel(outcome),
    trusted: !!tool.trusted,
    content: blocks,
    requestId,
    isReplay: call.isReplay,
    // Another tool's result could name any address.
    reviewUrl: tool.proposes && JSON.parse(json).review_url,
  };
  const answer = `{"result":${json},${JSON.stringify(shown).slice(1)}`;
  if (answer.length >= SMALL_BYTES) exchange.lease?.holdAnswer(Buffer.byteLength(answer));
  return answer;
}

/** It tells the page which field is wrong, and whether a write may be made again. */
export function failedOf({ code, message, details }: Failure, requestId: string): Failed {
  const { confirmUrl, connectUrl, verdict, problems } = details;
  return {
    code,
    message,
    request_id: requestId,
    confirm_url: confirmUrl,
    connect_url: connectUrl,
    verdict,
    problems: problems?.slice(0, MAX_PROBLEMS),
  };
}
