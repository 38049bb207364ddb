import { CONFIRM_PATH } from '../../runtime/approvals/approval.js';
import type { Extension } from '../../server/extension.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';
import { accountRoutes } from './account/routes.js';

/** A person's account, and the page at which they approve a call. Other extensions' pages sign people in with this folder. */
export const extension: Extension = {
  name: 'people',
  isOn: () => true,
  start: (context) => ({
    routes: [...lazyRoutes([`${CONFIRM_PATH}/*`], context, () => import('./confirm.js')), ...accountRoutes(context)],
    findPerson: async (account) => (await import('./person.js')).findPerson(context, account),
  }),
};
