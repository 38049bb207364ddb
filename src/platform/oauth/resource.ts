import { unprivileged } from '../../catalog/scopes.js';
import { readSetting } from '../../outbound/secrets.js';
import type { ServerContext } from '../../server/context.js';
import { allowOrigin, answerPreflight } from '../../server/cors.js';
import type { Exchange } from '../../server/exchange.js';
import { NO_SITE } from '../people/visit.js';
import { issuerOf } from './issuer.js';

type Resource = Pick<ServerContext, 'catalog' | 'options'>;

/** The scopes that some token could hold. */
export function offeredScopes(server: Resource): string[] {
  const { catalog, options } = server;
  const all = Object.keys(catalog.scopes);
  if (issuerOf(server) === 'outside')
    return [...new Set([...unprivileged(all, catalog.scopes), ...(catalog.oauth?.allowPrivileged ?? [])])];
  const inRoles = Object.values(catalog.roles).flat();
  return unprivileged(
    options.authenticatePerson ? all : all.filter((scope) => inRoles.includes(scope)),
    catalog.scopes,
  );
}

/** Tells a client who issues this server's tokens (RFC 9728). */
export async function answer(exchange: Exchange, server: Resource): Promise<void> {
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
