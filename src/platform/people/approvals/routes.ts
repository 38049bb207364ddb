import { CONFIRM_PATH } from '../../../runtime/approvals/approval.js';
import type { ServerContext } from '../../../server/context.js';
import { lazyRoutes } from '../../../server/routes/lazy-routes.js';
import type { OpenRoute } from '../../../server/routes/route.js';
import { hasAccountPage } from '../paths.js';
import { LIST_PATH } from './paths.js';

export function approvalRoutes(context: ServerContext): OpenRoute[] {
  return lazyRoutes([`${CONFIRM_PATH}/*`, LIST_PATH], context, () => import('./answer.js')).map((route) =>
    route.path === LIST_PATH ? { ...route, isServed: (hosting) => hasAccountPage(context, hosting) } : route,
  );
}
