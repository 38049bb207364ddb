import { Failure } from '../../base/failures.js';
import type { Call } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import { refuseScopes, type Surface } from '../../runtime/gate.js';
import type { ServerContext } from '../context.js';
import type { Exchange } from '../http/exchange.js';
import { memoizeLast, parseListQuery, parseListSelection } from '../list-query.js';
import type { Lists } from '../lists.js';
import type { CoreHandlers } from '../routes/core-routes.js';
import type { Answered, CallerHandler } from '../routes/route.js';
import { dataMember } from './results.js';
import { answerStarted } from './tasks.js';

type Context = Pick<ServerContext, 'catalog' | 'runtime' | 'observer' | 'bodyLimit'>;

export function restHandlers(context: Context, lists: Lists): Omit<CoreHandlers, 'mcp' | 'health' | 'readiness'> {
  return {
    agent: { answer: calling(context, 'agent') },
    actions: { answer: calling(context, 'actions') },
    list: { answer: (exchange, caller) => list(exchange, caller, lists, context) },
    me: { answer: me },
    openapi: { answer: (exchange, caller) => openApi(exchange, caller, lists) },
    metrics: { answer: (exchange, caller) => metrics(exchange, caller, context) },
  };
}

function calling({ catalog, runtime, bodyLimit }: Context, surface: Surface): CallerHandler['answer'] {
  // Modes are for models.
  const parse = memoizeLast((query) =>
    surface === 'agent' ? parseListSelection(query, catalog.mode) : parseListSelection(''),
  );
  return async (exchange, caller, { tool: name = '' }) => {
    const offering = parse(exchange.query);
    if (offering instanceof Failure) return offering;
    const body = await exchange.readJson(bodyLimit);
    const call: Call = {
      caller,
      surface,
      name,
      arguments: body === undefined ? {} : body,
      idempotencyKey: exchange.idempotencyKey,
      requestId: exchange.id,
      via: exchange,
      traceCarrier: exchange.requestHeaders,
      takesTask: true,
    };
    const unwrapping = runtime.unwrap(call, offering);
    if (unwrapping) await unwrapping;
    const outcome = await runtime.invoke(call);
    if (call.isReplay) exchange.markReplayed();
    if (call.task) answerStarted(exchange, call.task);
    else if (outcome instanceof Failure) exchange.fail(outcome);
    else exchange.json(200, `{${dataMember(outcome, surface)}}`);
  };
}

async function list(exchange: Exchange, caller: Caller, lists: Lists, { catalog }: Context): Promise<Answered> {
  const query = parseListQuery(exchange.query, 'rest', catalog.mode);
  const tools = query instanceof Failure ? query : await lists.tools(caller, query);
  return tools instanceof Failure ? tools : exchange.jsonAround('{"data":', tools, '}');
}

function me(exchange: Exchange, { org, authType, scopes }: Caller): void {
  exchange.json(200, JSON.stringify({ organization_id: org, auth_type: authType, scopes }));
}

async function openApi(exchange: Exchange, caller: Caller, lists: Lists): Promise<Answered> {
  const document = await lists.openApi(caller, exchange.base);
  return document instanceof Failure ? document : exchange.json(200, document);
}

async function metrics(exchange: Exchange, caller: Caller, { observer }: Context): Promise<Answered> {
  const refusal = refuseScopes(caller, ['METRICS']);
  if (refusal) return refusal;
  const { type, text } = await observer.metrics.render();
  exchange.send(200, text, 'content-type', type);
}
