import { lazy } from '../../base/lazy.js';
import type { Extension } from '../../server/extension.js';
import type { CallerRoute } from '../../server/routes/route.js';
import { errorOf, OPERATIONS } from './operations.js';
import { Tenants } from './tenants/tenants.js';

/** Tools that organizations store, and the routes that manage them. */
export const extension: Extension = {
  name: 'tools-api',
  isOn: () => true,
  start({ catalog, options, mode, store, log, observer, runtime, bodyLimit }) {
    const tenants = new Tenants(catalog, store, log, mode.mockFor);
    // What is stored still runs where the routes are left to the application.
    if (options.toolsApi === false) return { tenants };
    const context = { catalog, observer, runtime, bodyLimit, tenants };
    const load = lazy(() => import('./answer.js'));
    const routes = OPERATIONS.map(
      (operation): CallerRoute => ({
        name: 'tools-api',
        method: operation.method,
        path: operation.path,
        errorOf,
        answer: async (exchange, caller, { orgId, id = '' }) =>
          (await load()).answer(operation, { exchange, caller, context, orgId, id: id.toLowerCase() }),
      }),
    );
    return { tenants, routes, loadOpenApi: async () => (await import('./openapi.js')).addToolsApi };
  },
};
