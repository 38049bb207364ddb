import { Failure } from '../../catalog/failures.js';
import { textForModel } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { Surface } from '../../runtime/gate.js';
import type { Success } from '../../runtime/served-tool.js';
import type { Exchange } from '../exchange.js';
import type { Host } from '../host.js';
import { parseListQuery } from '../lists.js';
import type { Route } from '../route.js';

export const REST_ROUTES: Route[] = [
  { method: 'POST', path: /^\/v1\/ai\/tools\/([^/]+)\/call\/?$/, answer: calling('agent', forModel) },
  {
    method: 'POST',
    path: /^\/v1\/actions\/([^/]+)\/?$/,
    answer: calling('actions', (success) => success.json + blocks(success)),
  },
  { method: 'GET', path: /^\/v1\/ai\/tools\/?$/, answer: list },
  { method: 'GET', path: /^\/v1\/me\/?$/, answer: me },
  { method: 'GET', path: /^\/openapi\.json$/, answer: openApi },
];

function calling(surface: Surface, present: (success: Success) => string): Route['answer'] {
  return async (exchange, caller, host, name = '') => {
    const body = await exchange.readJson(host.bodyLimit);
    const outcome = await host.runtime.invoke({
      caller,
      surface,
      name,
      arguments: body === undefined ? {} : body,
      idempotencyKey: exchange.idempotencyKey,
      requestId: exchange.id,
    });
    if (outcome instanceof Failure) exchange.fail(outcome);
    else exchange.json(200, `{"data":${present(outcome)}}`);
  };
}

function forModel(success: Success): string {
  const { tool, json } = success;
  const text = JSON.stringify(textForModel(success));
  return `{"name":"${tool.name}","result":${json},"result_text":${text},"untrusted":${!tool.trusted}${blocks(success)}}`;
}

function blocks(success: Success): string {
  return success.blocks ? `,"content":${JSON.stringify(success.blocks)}` : '';
}

function list(exchange: Exchange, caller: Caller, host: Host): void {
  const query = parseListQuery(exchange.query, 'rest');
  const tools = query instanceof Failure ? query : host.lists.tools(caller, query);
  if (tools instanceof Failure) exchange.fail(tools);
  else exchange.jsonAround('{"data":', tools, '}');
}

function me(exchange: Exchange, { org, authType, scopes }: Caller): void {
  exchange.json(200, JSON.stringify({ organization_id: org, auth_type: authType, scopes }));
}

function openApi(exchange: Exchange, caller: Caller, host: Host): void {
  const document = host.lists.openApi(caller, host.basePath);
  if (document instanceof Failure) exchange.fail(document);
  else exchange.json(200, document);
}
