import type { ServerContext } from '../../../server/context.js';
import { lazyRoutes } from '../../../server/routes/lazy-routes.js';
import type { OpenRoute } from '../../../server/routes/route.js';
import { ACCOUNT_PATH, hasAccountPage, PASSWORD_PATH } from '../paths.js';

/** `/` is toolc's only where no application stands beside it. */
export function accountRoutes(context: ServerContext): OpenRoute[] {
  return lazyRoutes(['/', ACCOUNT_PATH, PASSWORD_PATH], context, () => import('./answer.js')).map((route) => ({
    ...route,
    isServed: (hosting) => hasAccountPage(context, hosting) && !(route.path === '/' && hosting.isShared),
  }));
}
