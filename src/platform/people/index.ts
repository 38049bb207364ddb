import { CONFIRM_PATH } from '../../runtime/confirmations.js';
import type { Extension } from '../../server/extension.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';

/** The page at which a person confirms a call. Other extensions' pages sign people in with the rest of this folder. */
export const extension: Extension = {
  name: 'people',
  isOn: () => true,
  start: (context) => ({ routes: lazyRoutes([`${CONFIRM_PATH}/*`], context, () => import('./confirm.js')) }),
};
