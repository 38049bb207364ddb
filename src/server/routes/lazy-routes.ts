import { lazy } from '../../base/lazy.js';
import type { Exchange } from '../http/exchange.js';
import type { OpenRoute } from './route.js';

/** Open routes that one module answers. It is loaded when one of them is first asked for. */
export function lazyRoutes<Context>(
  paths: string[],
  context: Context,
  load: () => Promise<{ answer: (exchange: Exchange, context: NoInfer<Context>) => Promise<void> }>,
): OpenRoute[] {
  const loaded = lazy(load);
  return paths.map((path) => ({
    path,
    isOpen: true,
    answer: async (exchange) => (await loaded()).answer(exchange, context),
  }));
}
