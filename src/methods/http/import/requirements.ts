import type { Scheme } from './schemes.js';

/** Schemes that must all be met, each with its scopes. */
export type Requirement = Map<Scheme, string[]>;

/** Which scheme takes `auth`, and the Authorization header, where several are required together. */
const PRECEDENCE: Scheme['kind'][] = ['oauth2', 'bearer', 'basic', 'key', 'unusable'];

export const usable = (requirement: Requirement): Scheme[] =>
  [...requirement.keys()].filter((it) => it.kind !== 'unusable');
export const nameOf = (requirement: Requirement): string =>
  usable(requirement)
    .map(({ id }) => id)
    .sort()
    .join(' ');

/** The lower, the sooner chosen. Equals keep the description's order. */
export function costOf(requirement: Requirement): number {
  const has = (test: (scheme: Scheme) => unknown) => Number([...requirement.keys()].some(test));
  return (
    8 * has((it) => it.kind === 'unusable') +
    4 * has((it) => it.isDeprecated) +
    2 * has((it) => it.kind === 'key' && it.in === 'cookie') +
    has((it) => it.kind === 'basic')
  );
}

export function sorted(requirement: Requirement): Scheme[] {
  return usable(requirement).sort((a, b) => PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
}
