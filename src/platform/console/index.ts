import type { Extension } from '../../server/extension.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';
import { AUDIT_INDEXES } from '../../store/audit-search.js';

/** The pages at which a person browses and runs the tools. */
export const extension: Extension = {
  name: 'console',
  isOn: (catalog, { isDev }) => catalog.console === true || isDev === true,
  start(context) {
    context.store.keepIndexes(AUDIT_INDEXES, (error) =>
      context.log.warn('The audit could not be indexed, so Recent calls may be slow', { error }),
    );
    return {
      routes: lazyRoutes(['/console/*'], context, () => import('./answer.js')),
    };
  },
};
