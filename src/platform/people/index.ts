import type { Extension } from '../../server/extension.js';
import { accountRoutes } from './account/routes.js';
import { approvalRoutes } from './approvals/routes.js';

/** A person's account, and the page at which they approve a call. Other extensions' pages sign people in with this folder. */
export const extension: Extension = {
  name: 'people',
  isOn: () => true,
  start: (context) => ({
    routes: [...approvalRoutes(context), ...accountRoutes(context)],
    findPerson: async (account) => (await import('./person.js')).findPerson(context, account),
  }),
};
