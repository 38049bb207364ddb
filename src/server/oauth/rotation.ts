import { errors, type Provider } from 'oidc-provider';
import type { Store } from '../../store/store.js';
import { spend } from './storage.js';

/**
 * The provider would spend a refresh token before it stores the next. If that failed, the client's retry would look like
 * reuse and end the grant. So the token is spent last, and the new ones are shown to nobody unless it has been.
 */
export function spendRefreshTokensLast(provider: Provider, store: Store): void {
  provider.use(async (context, next) => {
    await next();
    const used = context.oidc?.entities.RotatedRefreshToken;
    if (!used || context.status !== 200) return;
    try {
      await spend(store, 'RefreshToken', used.jti);
    } catch (error) {
      const isReuse = error instanceof errors.InvalidGrant;
      context.status = isReuse ? 400 : 500;
      context.body = isReuse
        ? { error: error.error, error_description: error.error_description }
        : { error: 'server_error', error_description: 'the tokens could not be stored' };
      if (!isReuse) provider.emit('server_error', context, error);
    }
  });
}
