import type { ServerResponse } from 'node:http';
import type { Core } from '../core.js';
import { handle, NO_SUCH_ROUTE } from '../routes/router.js';
import { NodeExchange } from './node.js';
import type { Incoming } from './node-body.js';

/** Answers one of Node's requests. With `next`, a path that is not toolc's is left to the application. */
export function handleNode(
  core: Core,
  request: Incoming,
  response: ServerResponse,
  next?: () => void,
  isShared = next !== undefined,
): Promise<void> {
  const exchange = new NodeExchange(core, request, response);
  exchange.isShared = isShared;
  return answer(core, exchange, next);
}

/** Answers a request to the server that toolc has started itself. */
export function handleOwn(core: Core, request: Incoming, response: ServerResponse): Promise<void> {
  const exchange = new NodeExchange(core, request, response);
  exchange.isOwnServer = true;
  return answer(core, exchange);
}

function answer(core: Core, exchange: NodeExchange, next?: () => void): Promise<void> {
  if (core.isStopping) exchange.headers.push('connection', 'close');
  return handle(core, exchange) ?? Promise.resolve(next ? next() : exchange.fail(NO_SUCH_ROUTE));
}
