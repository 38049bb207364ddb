import { unprivileged } from '../../catalog/scopes.js';
import type { ServerContext } from '../../server/context.js';

export type Issuing = Pick<ServerContext, 'catalog' | 'options'>;

/** Who issues the OAuth tokens that are accepted, if any are. toolc can only where it can tell who a person is. */
export function issuerOf({ catalog, options }: Issuing): 'toolc' | 'outside' | undefined {
  if (catalog.oauth?.issuer) return 'outside';
  return !options.authenticate || options.authenticatePerson ? 'toolc' : undefined;
}

/** The scopes that some token could hold. */
export function offeredScopes(server: Issuing): string[] {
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
