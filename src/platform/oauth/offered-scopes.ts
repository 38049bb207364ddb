import { unprivileged } from '../../catalog/scopes.js';
import { type IssuerContext, issuerOf } from '../people/issuer.js';

/** The scopes that some token could hold. */
export function offeredScopes(server: IssuerContext): string[] {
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
