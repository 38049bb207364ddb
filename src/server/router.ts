import type { IncomingMessage, ServerResponse } from 'node:http';
import { Failure } from '../catalog/failures.js';
import { Exchange } from './exchange.js';
import type { Host } from './host.js';
import { MCP_ROUTE } from './mcp/http.js';
import { REST_ROUTES } from './rest/routes.js';

const ROUTES = [MCP_ROUTE, ...REST_ROUTES];

/** Answers one request, and never rejects. With `next`, a path that is not toolc's is left to the application. */
export async function handle(
  host: Host,
  request: IncomingMessage,
  response: ServerResponse,
  next?: () => void,
): Promise<void> {
  const exchange = open(host, request, response);
  try {
    const { path } = exchange;
    if (path === '/healthz' || path === '/readyz') {
      if (path === '/readyz') await host.store.ping();
      return exchange.json(200, '{"status":"ok"}');
    }
    for (const route of ROUTES) {
      const match = route.path.exec(path);
      if (!match) continue;
      const refusal = route.guard?.(exchange, host);
      if (refusal) return exchange.fail(refusal);
      if (request.method !== route.method && !(request.method === 'HEAD' && route.method === 'GET')) {
        exchange.headers.push('allow', route.method);
        return exchange.fail(new Failure('method_not_allowed', `This route takes ${route.method}.`));
      }
      const caller = await host.admit(exchange);
      return caller instanceof Failure ? exchange.fail(caller) : await route.answer(exchange, caller, host, match[1]);
    }
    if (next) next();
    else exchange.fail(new Failure('not_found', 'There is no such route.'));
  } catch (error) {
    const failure = host.failureOf(error, exchange.id);
    if (response.headersSent) response.destroy();
    else exchange.fail(failure);
  }
}

function open(
  { basePath }: Host,
  request: IncomingMessage & { originalUrl?: string },
  response: ServerResponse,
): Exchange {
  // Express takes the path that a handler is mounted at off `url`, and keeps the whole in `originalUrl`.
  const url = (basePath && request.originalUrl) || request.url || '';
  const mark = url.indexOf('?');
  const path = mark < 0 ? url : url.slice(0, mark);
  return new Exchange(
    request,
    response,
    path.startsWith(basePath) ? path.slice(basePath.length) : '',
    mark < 0 ? '' : url.slice(mark + 1),
  );
}
