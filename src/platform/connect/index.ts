import { hasConnections } from '../../catalog/api.js';
import { CONNECT_PATH } from '../../runtime/connections/links.js';
import type { Extension } from '../../server/extension.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';

/** The pages on which a person connects their account at an API that has `auth.type: connection`. */
export const extension: Extension = {
  name: 'connect',
  isOn: hasConnections,
  start: (context) => ({ routes: lazyRoutes([`${CONNECT_PATH}/*`], context, () => import('./answer.js')) }),
};
