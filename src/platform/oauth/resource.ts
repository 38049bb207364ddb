import { unprivileged } from '../../catalog/scopes.js';
import { readSetting } from '../../outbound/secrets.js';
import type { Core } from '../../server/core.js';
import { allowOrigin, answerPreflight } from '../../server/cors.js';
import type { Exchange } from '../../server/exchange.js';
import { NO_SITE } from '../people/visit.js';

/** The scopes that some token could hold. */
export function offeredScopes({ catalog, issuer, options }: Core): string[] {
  const all = Object.keys(catalog.scopes);
  if (issuer === 'outside')
    return [...new Set([...unprivileged(all, catalog.scopes), ...(catalog.oauth?.allowPrivileged ?? [])])];
  const inRoles = Object.values(catalog.roles).flat();
  return unprivileged(
    options.authenticatePerson ? all : all.filter((scope) => inRoles.includes(scope)),
    catalog.scopes,
  );
}

/** Tells a client who issues this server's tokens (RFC 9728). */
export async function answer(exchange: Exchange, core: Core): Promise<void> {
  const { site, path } = exchange;
  const { name, oauth } = core.catalog;
  allowOrigin(exchange, '*');
  if (answerPreflight(exchange)) return;
  if (!site) return exchange.fail(NO_SITE);
  const metadata = {
    resource: site + (/\/v1\/mcp\/?$/.test(path) ? '/v1/mcp' : ''),
    resource_name: name,
    authorization_servers: [oauth?.issuer ? readSetting(oauth.issuer) : site],
    scopes_supported: offeredScopes(core),
    bearer_methods_supported: ['header'],
  };
  exchange.json(200, JSON.stringify(metadata));
}
