import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { findExcess } from '../../base/json-text.js';
import { Round } from '../../runtime/asking/round.js';
import { resume, suspend } from '../../runtime/asking/state.js';
import type { Call } from '../../runtime/call.js';
import type { Exchange } from '../../server/http/exchange.js';
import { admit, reserveAnswer } from './admission.js';
import { CAPABILITIES } from './mcp.js';
import { resultOf, taskOf } from './outcomes.js';
import type { ConsoleRequest } from './request.js';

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
  // Arguments that are too deep to write out are refused by the call.
  const round = new Round(CAPABILITIES, JSON.stringify(['console', name, findExcess(args) ? null : args]));
  const call: Call = {
    caller,
    surface: 'console',
    name,
    arguments: args,
    idempotencyKey: exchange.idempotencyKey,
    requestId: exchange.id,
    via: exchange,
    asker: round,
    takesTask: true,
  };
  const outcome =
    (await resume(store, round, call, sent.requestState, sent.inputResponses)) ?? (await runtime.invoke(call));
  if (call.isReplay) exchange.markReplayed();
  if (call.task) return reserveAnswer(exchange, `{"task":${taskOf(call.task, exchange.id, call.isReplay)}}`);
  if (round.awaits(outcome)) {
    const asked = { inputRequests: round.requests, requestState: await suspend(store, round, call) };
    return reserveAnswer(exchange, JSON.stringify({ asked }));
  }
  return outcome instanceof Failure ? outcome : reserveAnswer(exchange, resultOf(outcome, exchange.id, call.isReplay));
}
