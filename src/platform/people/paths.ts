import type { ServerContext } from '../../server/context.js';
import type { Hosting } from '../../server/routes/route.js';

export const ACCOUNT_PATH = '/account';
export const PASSWORD_PATH = '/account/password';

/** An application that has toolc at its root is likely to have an `/account` of its own. */
export function hasAccountPage({ options }: Pick<ServerContext, 'options'>, { isShared, base }: Hosting): boolean {
  return options.accountPage ?? (!isShared || base !== '');
}
