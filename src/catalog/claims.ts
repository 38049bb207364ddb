import type { BindSource } from './config.js';

const PREFIX = 'caller.claims.';

/** The claim that an argument is bound to, if it is bound to one. Its name may have dots, as one that is a URL does. */
export function claimOf(from: BindSource): string | undefined {
  return typeof from === 'string' && from.startsWith(PREFIX) ? from.slice(PREFIX.length) : undefined;
}
