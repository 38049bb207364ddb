import type { ServerContext } from '../../server/context.js';

/** Who issues the OAuth tokens that are accepted, if any are. toolc can only where it can tell who a person is. */
export function issuerOf({
  catalog,
  options,
}: Pick<ServerContext, 'catalog' | 'options'>): 'toolc' | 'outside' | undefined {
  if (catalog.oauth?.issuer) return 'outside';
  return !options.authenticate || options.authenticatePerson ? 'toolc' : undefined;
}
