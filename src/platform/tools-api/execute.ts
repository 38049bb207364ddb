import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import { needsTask } from '../../catalog/model.js';
import type { Call } from '../../runtime/call.js';
import { gate } from '../../runtime/gate.js';
import { blocksMember } from '../../server/rest/results.js';
import { answerStarted } from '../../server/rest/tasks.js';
import { compiledTools } from './compiled-tools.js';
import { errorOf } from './operations.js';
import { type Request, validated } from './request.js';
import { SHAPES } from './shapes.js';
import { findRecord, isRunning } from './tenants/records.js';

/** Runs a tool by its id, as the actions route does by name, and answers. */
export async function executeTool(request: Request): Promise<void> {
  const { exchange, caller, context } = request;
  const body = (await exchange.readJson(context.bodyLimit)) ?? {};
  if (body instanceof Failure) throw body;
  // What is wrong with the arguments themselves is for `invoke` to say.
  validated(SHAPES.execution, isObject(body) ? { ...body, parameters: {} } : body);
  const call: Call = {
    ...(await toolOf(request)),
    caller,
    surface: 'actions',
    arguments: (body as { parameters?: unknown }).parameters ?? {},
    idempotencyKey: exchange.idempotencyKey,
    requestId: exchange.id,
    via: exchange,
    traceCarrier: exchange.requestHeaders,
  };
  const began = performance.now();
  const outcome = await context.runtime.invoke(call);
  const duration = Math.round(performance.now() - began);
  if (call.isReplay) exchange.markReplayed();
  if (call.task) return answerStarted(exchange, call.task);
  if (!(outcome instanceof Failure))
    return exchange.json(
      200,
      `{"success":true,"data":{"result":${outcome.json},"duration":${duration},"status":"success"${blocksMember(outcome)}}}`,
    );
  const isBarred = outcome.code === 'not_found' || outcome.code === 'forbidden' || outcome.code.startsWith('api_key_');
  exchange.fail(outcome, (failure) => ({
    ...errorOf(failure),
    ...(!isBarred && {
      error: failure.message,
      code: failure.code,
      confirm_url: failure.details.confirmUrl,
      connect_url: failure.details.connectUrl,
      duration,
      status: 'error',
    }),
  }));
}

async function toolOf({ caller, context, id }: Request): Promise<Pick<Call, 'name' | 'tool' | 'takesTask'>> {
  const compiled = compiledTools(context.catalog).get(id);
  if (compiled) {
    const { name } = compiled.fields;
    // This route's clients expect the result, so they are given a task only where no request could wait for it.
    return { name, takesTask: context.catalog.tools.some((tool) => tool.name === name && needsTask(tool)) };
  }
  const tenant = context.tenants.of(caller.org);
  let snapshot = await tenant.snapshot();
  // Another replica may have made it this very moment.
  if (!snapshot.records.has(id)) snapshot = await tenant.fresh();
  const record = findRecord(snapshot.records, 'tool', id);
  const tool = record && snapshot.serve(record, snapshot.records);
  if (record && tool && isRunning(record.fields)) return { name: record.fields.name, tool };

  const refusal = gate(caller, tool?.definition, 'actions');
  if (refusal) throw refusal;
  throw new Failure('not_found', `The tool's status is ${record?.fields.status}, so it does not run.`);
}
