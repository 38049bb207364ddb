import type { ServerResponse } from 'node:http';
import { Failure } from '../base/failures.js';
import { listOf } from '../base/words.js';
import { TOOLS_API_PATHS, TOOLS_API_ROUTES } from '../platform/tools-api/routes.js';
import { failureOf } from '../runtime/faults.js';
import type { Incoming } from './body.js';
import type { Core } from './core.js';
import { answerPreflight } from './cors.js';
import { Exchange } from './exchange.js';
import { MCP_ROUTE } from './mcp/http.js';
import { openRoutesOf } from './open-routes.js';
import { REST_ROUTES } from './rest/routes.js';
import type { Answered } from './route.js';

const CORE_ROUTES = [MCP_ROUTE, ...REST_ROUTES];
const ALL_ROUTES = [...CORE_ROUTES, ...TOOLS_API_ROUTES];

/** The same routes, as a framework's router is told of them. */
export const mountPaths = (core: Core): string[] => [
  '/v1/ai/tools',
  '/v1/ai/tools/*',
  '/v1/actions/*',
  '/v1/mcp',
  '/v1/me',
  '/openapi.json',
  '/metrics',
  '/healthz',
  '/readyz',
  ...(core.options.toolsApi === false ? [] : TOOLS_API_PATHS),
  ...openRoutesOf(core).flatMap(({ below }) => [below, `${below}/*`]),
];

/** The well-known names with the base path after them, which is where clients look first. */
export const rootDiscoveryPaths = (core: Core): string[] =>
  openRoutesOf(core)
    .filter(({ below }) => core.basePath && below.startsWith('/.well-known/'))
    .flatMap(({ below }) => [below + core.basePath, `${below}${core.basePath}/*`]);

/** Answers one request, and never rejects. With `next`, a path that is not toolc's is left to the application. */
export async function handle(
  core: Core,
  request: Incoming,
  response: ServerResponse,
  next?: () => void,
): Promise<void> {
  const exchange = exchangeOf(core, request, response);
  try {
    const { path } = exchange;
    if (core.isStopping) exchange.headers.push('connection', 'close');
    if (path === '/healthz' || path === '/readyz') {
      if (path === '/readyz' && core.isStopping)
        return exchange.fail(new Failure('service_unavailable', 'The server is stopping.'));
      if (path === '/readyz') await core.keeper.check();
      return exchange.json(200, '{"status":"ok"}');
    }
    for (const route of core.options.toolsApi === false ? CORE_ROUTES : ALL_ROUTES) {
      const match = route.path.exec(path);
      if (!match) continue;
      const isAllowed = route.methods.includes(request.method === 'HEAD' ? 'GET' : (request.method ?? ''));
      const barred = route.guard?.(exchange, core);
      if (!barred && !isAllowed) {
        if (route.isCrossOrigin && answerPreflight(exchange)) return;
        exchange.headers.push('allow', route.methods.join(', '));
        return exchange.fail(
          new Failure('method_not_allowed', `This route takes ${listOf(route.methods, 'or')}.`),
          route.errorOf,
        );
      }
      let refusal: Answered;
      try {
        const admitted = barred ?? core.admit(exchange);
        const caller = admitted instanceof Promise ? await admitted : admitted;
        refusal = caller instanceof Failure ? caller : await route.answer(exchange, caller, core, match[1]);
      } catch (error) {
        refusal = failureOf(error, exchange.id, core.log);
      }
      if (!refusal) return;
      const asked = { requestId: exchange.id, route: route.name, caller: exchange.caller, tool: match[1] };
      core.observer.refused(asked, refusal, performance.now() - exchange.began);
      return exchange.fail(refusal, route.errorOf);
    }
    const open = openRoutesOf(core).find(({ below }) => `${path}/`.startsWith(`${below}/`));
    if (open) await (await open.load()).answer(exchange, core);
    else if (next) next();
    else exchange.fail(new Failure('not_found', 'There is no such route.'));
  } catch (error) {
    exchange.fail(failureOf(error, exchange.id, core.log));
  }
}

function exchangeOf({ basePath, publicUrl }: Core, request: Incoming, response: ServerResponse): Exchange {
  const mount = request.baseUrl ?? '';
  // Express takes the mount off the URL, and Fastify leaves it on. `originalUrl` would undo the application's rewrites.
  const url = (request.fastify ? '' : mount) + pathAndQuery(request.url ?? '');
  const mark = url.indexOf('?');
  const path = mark < 0 ? url : url.slice(0, mark);
  // The base path may repeat the path that toolc is mounted at, or lie below it.
  const base = mount && !path.startsWith(`${mount}${basePath}/`) ? basePath : mount + basePath;
  return new Exchange(
    request,
    response,
    base,
    path.startsWith(base) ? path.slice(base.length) : wellKnownPath(path, base),
    mark < 0 ? '' : url.slice(mark + 1),
    publicUrl,
  );
}

/** HTTP lets a client name its target by a whole URL, as it would to a proxy. */
function pathAndQuery(target: string): string {
  return target[0] === '/' ? target : target.replace(/^https?:\/\/[^/?]*/i, '');
}

/** RFC 8414 and RFC 9728 put a base path after the well-known name, and not before it. */
function wellKnownPath(path: string, base: string): string {
  const [, name = '', rest = ''] = /^(\/\.well-known\/[^/]+)(.*)$/.exec(path) ?? [];
  return `${rest}/`.startsWith(`${base}/`) ? name + rest.slice(base.length) : '';
}
