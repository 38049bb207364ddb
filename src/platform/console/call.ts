import { Failure } from '../../base/failures.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import type { Call } from '../../runtime/call.js';
import { textForModel } from '../../runtime/results/index.js';
import { enter } from '../../server/auth/admission.js';
import { charge } from '../../server/auth/rate.js';
import type { Exchange } from '../../server/http/exchange.js';
import type { ConsoleRequest } from './request.js';
import type { CallResult } from './shapes.js';
import { callerOf } from './viewers.js';

/**
 * Runs a tool as the signed-in person, whoever they are viewing the catalog as, and gives a `CallResult` as JSON.
 * This is the call path: the exchange holds the body and the answer within the caller's share, as for any other call.
 */
export async function callTool({ server, person }: ConsoleRequest, exchange: Exchange, name: string): Promise<string> {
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
  if (outcome instanceof Failure) throw outcome;
  const { tool, json, blocks } = outcome;
  const shown: CallResult = {
    result: JSON.parse(json),
    text: textForModel(outcome),
    trusted: !!tool.trusted,
    content: blocks,
    requestId,
  };
  const answer = JSON.stringify(shown);
  if (answer.length >= SMALL_BYTES) exchange.lease?.holdAnswer(Buffer.byteLength(answer));
  return answer;
}
