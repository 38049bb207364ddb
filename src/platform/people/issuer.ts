import type { ServerContext } from '../../server/context.js';

export type IssuerContext = Pick<ServerContext, 'catalog' | 'options'>;

/** Who issues the OAuth tokens that are accepted, if any are. toolc can only where it can tell who a person is. */
export function issuerOf({ catalog, options }: IssuerContext): 'toolc' | 'outside' | undefined {
  if (catalog.oauth?.issuer) return 'outside';
  return !options.authenticate || options.authenticatePerson ? 'toolc' : undefined;
}
