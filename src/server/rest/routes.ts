import { Failure } from '../../base/failures.js';
import { type Call, textForModel } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import { refuseScopes, type Surface } from '../../runtime/gate.js';
import { errorsText } from '../../runtime/partial-errors.js';
import type { Success } from '../../runtime/served-tool.js';
import type { Core } from '../core.js';
import type { Exchange } from '../exchange.js';
import { parseListQuery } from '../lists.js';
import type { Answered, Route } from '../route.js';

export const REST_ROUTES: Route[] = [
  { name: 'agent', methods: ['POST'], path: /^\/v1\/ai\/tools\/([^/]+)\/call\/?$/, answer: calling('agent', forModel) },
  {
    name: 'actions',
    methods: ['POST'],
    path: /^\/v1\/actions\/([^/]+)\/?$/,
    answer: calling('actions', (it) => it.json + blocksMember(it)),
  },
  { name: 'list', methods: ['GET'], path: /^\/v1\/ai\/tools\/?$/, answer: list },
  { name: 'me', methods: ['GET'], path: /^\/v1\/me\/?$/, answer: me },
  { name: 'openapi', methods: ['GET'], path: /^\/openapi\.json$/, answer: openApi },
  { name: 'metrics', methods: ['GET'], path: /^\/metrics$/, answer: metrics },
];

function calling(surface: Surface, present: (success: Success) => string): Route['answer'] {
  return async (exchange, caller, core, name = '') => {
    const body = await exchange.readJson(core.bodyLimit);
    const call: Call = {
      caller,
      surface,
      name,
      arguments: body === undefined ? {} : body,
      idempotencyKey: exchange.idempotencyKey,
      requestId: exchange.id,
      via: exchange,
      traceCarrier: exchange.request.headers,
    };
    const outcome = await core.runtime.invoke(call);
    if (call.isReplay) exchange.markReplayed();
    if (outcome instanceof Failure) exchange.fail(outcome);
    else exchange.json(200, `{"data":${present(outcome)}}`);
  };
}

function forModel(success: Success): string {
  const { tool, json } = success;
  const text = JSON.stringify(textForModel(success) + errorsText(success));
  return `{"name":"${tool.name}","result":${json},"result_text":${text},"untrusted":${!tool.trusted}${blocksMember(success)}}`;
}

export function blocksMember(success: Success): string {
  return success.blocks ? `,"content":${JSON.stringify(success.blocks)}` : '';
}

async function list(exchange: Exchange, caller: Caller, core: Core): Promise<Answered> {
  const query = parseListQuery(exchange.query, 'rest');
  const tools = query instanceof Failure ? query : await core.lists.tools(caller, query);
  return tools instanceof Failure ? tools : exchange.jsonAround('{"data":', tools, '}');
}

function me(exchange: Exchange, { org, authType, scopes }: Caller): void {
  exchange.json(200, JSON.stringify({ organization_id: org, auth_type: authType, scopes }));
}

async function openApi(exchange: Exchange, caller: Caller, core: Core): Promise<Answered> {
  const document = await core.lists.openApi(caller, exchange.base, core.options.toolsApi !== false);
  return document instanceof Failure ? document : exchange.json(200, document);
}

async function metrics(exchange: Exchange, caller: Caller, core: Core): Promise<Answered> {
  const refusal = refuseScopes(caller, ['METRICS']);
  if (refusal) return refusal;
  const { type, text } = await core.observer.metrics.render();
  exchange.begin(200, 'content-type', type).end(text);
}
