import { Failure } from '../../catalog/failures.js';
import type { Caller } from '../../runtime/caller.js';
import { fence } from '../../runtime/fence.js';
import type { Surface } from '../../runtime/gate.js';
import type { Success } from '../../runtime/invoke.js';
import type { Exchange } from '../exchange.js';
import type { Host } from '../host.js';
import { parseListQuery } from '../lists.js';
import type { Route } from '../route.js';

export const REST_ROUTES: Route[] = [
  { method: 'POST', path: /^\/v1\/ai\/tools\/([^/]+)\/call\/?$/, answer: calling('agent', forModel) },
  { method: 'POST', path: /^\/v1\/actions\/([^/]+)\/?$/, answer: calling('actions', ({ json }) => json) },
  { method: 'GET', path: /^\/v1\/ai\/tools\/?$/, answer: list },
  { method: 'GET', path: /^\/v1\/me\/?$/, answer: me },
  { method: 'GET', path: /^\/openapi\.json$/, answer: openApi },
];

function calling(surface: Surface, present: (success: Success) => string): Route['answer'] {
  return async (exchange, caller, host, name = '') => {
    const body = await exchange.readJson(host.bodyLimit);
    const key = idempotencyKeyOf(exchange);
    const outcome = await host.runtime.invoke({
      caller,
      surface,
      name,
      arguments: key instanceof Failure ? key : body === undefined ? {} : body,
      idempotencyKey: key instanceof Failure ? undefined : key,
      requestId: exchange.id,
    });
    if (outcome instanceof Failure) exchange.fail(outcome);
    else exchange.json(200, `{"data":${present(outcome)}}`);
  };
}

export function idempotencyKeyOf({ request }: Exchange): string | Failure | undefined {
  const key = request.headers['idempotency-key'];
  if (key === undefined || (typeof key === 'string' && /^[!-~]{1,255}$/.test(key))) return key;
  return new Failure('bad_request', 'Idempotency-Key must be 1 to 255 visible ASCII characters.');
}

function forModel({ tool, json }: Success): string {
  const text = JSON.stringify(tool.trusted ? json : fence(json));
  return `{"name":"${tool.name}","result":${json},"result_text":${text},"untrusted":${!tool.trusted}}`;
}

function list(exchange: Exchange, caller: Caller, host: Host): void {
  const query = parseListQuery(exchange.query);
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
