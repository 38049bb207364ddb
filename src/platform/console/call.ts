import { Failure } from '../../base/failures.js';
import { type Call, textForModel } from '../../runtime/call.js';
import { enter } from '../../server/admission.js';
import type { ConsoleRequest } from './request.js';
import type { CallResult } from './shapes.js';
import { callerOf } from './viewers.js';

/** Runs a tool as the signed-in person, whoever they are viewing the catalog as. */
export async function callTool(
  { exchange, core, person }: ConsoleRequest,
  name: string,
): Promise<CallResult | Failure> {
  const caller = callerOf(person);
  const requestId = exchange.id;
  const refusal = (await core.charge(exchange, caller, 1)) ?? (await enter(exchange, caller));
  if (refusal) {
    core.observer.refused({ requestId, route: 'console', caller, tool: name }, refusal);
    return refusal;
  }
  const body = await exchange.readJson(core.bodyLimit);
  const call: Call = {
    caller,
    surface: 'console',
    name,
    arguments: body === undefined ? {} : body,
    idempotencyKey: exchange.idempotencyKey,
    requestId,
    via: exchange,
  };
  const outcome = await core.runtime.invoke(call);
  if (call.isReplay) exchange.markReplayed();
  if (outcome instanceof Failure) return outcome;
  const { tool, json, blocks } = outcome;
  return { result: JSON.parse(json), text: textForModel(outcome), trusted: !!tool.trusted, content: blocks, requestId };
}
