import { readSetting } from '../../outbound/secrets.js';
import { allowOrigin, answerPreflight } from '../../server/http/cors.js';
import type { Exchange } from '../../server/http/exchange.js';
import type { IssuerContext } from '../people/issuer.js';
import { NO_SITE } from '../people/visit.js';
import { offeredScopes } from './offered-scopes.js';

/** Tells a client who issues this server's tokens (RFC 9728). */
export async function answer(exchange: Exchange, server: IssuerContext): Promise<void> {
  const { site, path } = exchange;
  const { name, oauth } = server.catalog;
  allowOrigin(exchange, '*');
  if (answerPreflight(exchange)) return;
  if (!site) return exchange.fail(NO_SITE);
  const metadata = {
    resource: site + (/\/v1\/mcp\/?$/.test(path) ? '/v1/mcp' : ''),
    resource_name: name,
    authorization_servers: [oauth?.issuer ? readSetting(oauth.issuer) : site],
    scopes_supported: offeredScopes(server),
    bearer_methods_supported: ['header'],
  };
  exchange.json(200, JSON.stringify(metadata));
}
