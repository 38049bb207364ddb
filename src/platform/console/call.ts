import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { Round } from '../../runtime/asking/round.js';
import { resume, suspend } from '../../runtime/asking/state.js';
import type { Call } from '../../runtime/call.js';
import { textForModel } from '../../runtime/results/index.js';
import type { Success } from '../../runtime/served-tool.js';
import type { Exchange } from '../../server/http/exchange.js';
import { admit, held } from './admission.js';
import { CAPABILITIES } from './mcp.js';
import type { ConsoleRequest } from './request.js';
import type { CallResult, Failed } from './shapes.js';

const MAX_PROBLEMS = 100;

/**
 * Runs a tool as the signed-in person, whoever they are viewing the catalog as, and gives a `CallAnswer` as JSON.
 * The body is the arguments, or with `hasAnswers` an object of those and the `Answers` to the last round's questions.
 */
export async function callTool(
  request: ConsoleRequest,
  exchange: Exchange,
  name: string,
  hasAnswers = false,
): Promise<string | Failure> {
  const { runtime, store, bodyLimit } = request.server;
  const caller = await admit(request, exchange, name);
  const body = await exchange.readJson(bodyLimit);
  const sent: JsonObject = hasAnswers && isObject(body) && !(body instanceof Failure) ? body : { arguments: body };
  const args = sent.arguments === undefined ? {} : sent.arguments;
  const round = new Round(CAPABILITIES, JSON.stringify(['console', name, args]));
  const call: Call = {
    caller,
    surface: 'console',
    name,
    arguments: args,
    idempotencyKey: exchange.idempotencyKey,
    requestId: exchange.id,
    via: exchange,
    asker: round,
  };
  const outcome =
    (await resume(store, round, call, sent.requestState, sent.inputResponses)) ?? (await runtime.invoke(call));
  if (call.isReplay) exchange.markReplayed();
  if (round.awaits(outcome)) {
    const asked = { inputRequests: round.requests, requestState: await suspend(store, round, call) };
    return held(exchange, JSON.stringify({ asked }));
  }
  return outcome instanceof Failure ? outcome : held(exchange, resultOf(outcome, exchange.id, call.isReplay));
}

/** A `CallResult` as JSON. */
export function resultOf(success: Success, requestId: string, isReplay?: boolean): string {
  const { tool, json, blocks } = success;
  const shown: Omit<CallResult, 'result'> = {
    text: textForModel(success),
    trusted: !!tool.trusted,
    content: blocks,
    requestId,
    isReplay,
    // Another tool's result could name any address.
    reviewUrl: tool.proposes && JSON.parse(json).review_url,
  };
  return `{"result":${json},${JSON.stringify(shown).slice(1)}`;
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
