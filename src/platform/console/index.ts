import type { Extension } from '../../server/extension.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';

/** The pages at which a person browses and runs the tools. */
export const extension: Extension = {
  name: 'console',
  isOn: (catalog, { isDev }) => catalog.console === true || isDev === true,
  start: (context) => ({ routes: lazyRoutes(['/console/*'], context, () => import('./answer.js')) }),
};
