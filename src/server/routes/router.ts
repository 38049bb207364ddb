import { Failure } from '../../base/failures.js';
import { listOf } from '../../base/words.js';
import { failureFromError } from '../../runtime/internal-errors.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { ServerContext } from '../context.js';
import { answerPreflight } from '../http/cors.js';
import type { Exchange } from '../http/exchange.js';
import { type Answered, type CallerRoute, isServed } from './route.js';
import type { Match, RouteTable } from './table.js';

export const NO_SUCH_ROUTE = new Failure('not_found', 'There is no such route.');

export interface Routing extends Pick<ServerContext, 'log' | 'observer'> {
  readonly routes: RouteTable;
  readonly authenticator: Authenticator;
}

/** Answers one request, and never rejects. Gives nothing, and writes nothing, if the path is not toolc's. */
export function handle(core: Routing, exchange: Exchange): Promise<void> | undefined {
  const match = core.routes.match(exchange.path);
  return match && isServed(match.routes[0], exchange) ? answer(core, exchange, match) : undefined;
}

async function answer(core: Routing, exchange: Exchange, { routes, parameters }: Match): Promise<void> {
  try {
    if (routes[0].isOpen) return await routes[0].answer(exchange);
    const methods = routes as readonly CallerRoute[];
    const method = exchange.method === 'HEAD' ? 'GET' : exchange.method;
    const route = methods.find((it) => it.method === method && it.takes?.(exchange) !== false) ?? routes[0];
    const barred = route.guard?.(exchange);
    if (!barred && route.method !== method) {
      if (route.isCrossOrigin && answerPreflight(exchange)) return;
      return exchange.fail(notAllowed(exchange, methods), route.errorOf);
    }
    let refusal: Answered;
    try {
      const admitted = barred ?? core.authenticator.admit(exchange);
      const caller = admitted instanceof Promise ? await admitted : admitted;
      refusal = caller instanceof Failure ? caller : await route.answer(exchange, caller, parameters);
    } catch (error) {
      refusal = failureFromError(error, exchange.id, core.log);
    }
    if (!refusal) return;
    const asked = { requestId: exchange.id, route: route.name, caller: exchange.caller, tool: parameters.tool };
    core.observer.refused(asked, refusal, performance.now() - exchange.began);
    exchange.fail(refusal, route.errorOf);
  } catch (error) {
    exchange.fail(failureFromError(error, exchange.id, core.log));
  }
}

function notAllowed(exchange: Exchange, routes: readonly CallerRoute[]): Failure {
  const methods = routes.filter((it) => !it.takes).map((it) => it.method);
  exchange.setHeader('allow', methods.join(', '));
  return new Failure('method_not_allowed', `This route takes ${listOf(methods, 'or')}.`);
}
