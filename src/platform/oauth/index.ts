import { ROUTES } from '../../exports/routes.js';
import type { Extension } from '../../server/extension.js';
import type { Exchange } from '../../server/http/exchange.js';
import { lazyRoutes } from '../../server/routes/lazy-routes.js';
import { issuerOf } from '../people/issuer.js';
import { identityOfToken } from './access-tokens.js';

const RESOURCE = '/.well-known/oauth-protected-resource';
const AUTHORIZATION_SERVER = [
  '/v1/oauth/*',
  '/.well-known/oauth-authorization-server/*',
  '/.well-known/openid-configuration/*',
];
const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

/** Accepts OAuth tokens: those of the identity provider that `toolc.yaml` names, or else those that toolc issues itself. */
export const extension: Extension = {
  name: 'oauth',
  isOn: () => true,
  start(context) {
    const issuer = issuerOf(context);
    if (!issuer) return {};
    const resource = lazyRoutes([`${RESOURCE}/*`], context, () => import('./resource.js'));
    if (issuer === 'outside')
      return {
        routes: resource,
        identityOf: async (secret) =>
          JWT.test(secret) ? (await import('./outside-tokens.js')).identityOfJwt(context, secret) : undefined,
        challenge,
      };
    return {
      routes: [...resource, ...lazyRoutes(AUTHORIZATION_SERVER, context, () => import('./answer.js'))],
      identityOf: (secret) => identityOfToken(context, secret),
      challenge,
    };
  },
};

/** Where a client learns how to get a token (RFC 9728). */
function challenge({ site, path }: Exchange) {
  const resource = path.startsWith(ROUTES.mcp.path) ? ROUTES.mcp.path : '';
  return { resource_metadata: site && site + RESOURCE + resource };
}
