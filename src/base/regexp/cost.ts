// JavaScript's engine tries each way through a pattern in turn, so the number of ways bounds its work.
import { largestCount, rangeOf, type Token, tokensOf, toRegExp } from './syntax.js';

/** At most `times × length ** power` ways. */
type Ways = readonly [times: number, power: number];

const ONE: Ways = [1, 0];
const ONE_FOR_EACH_LENGTH: Ways = [1, 1];
const ENDLESS: Ways = [Number.POSITIVE_INFINITY, 0];
/** A count up to this is as if it were written out. */
const FEW = 8;
/** Even compiling a longer pattern may be slow. */
export const MAX_PLAIN_PATTERN_LENGTH = 2000;
const LITERAL = /^([^\\.[]|\\[^\w\s])$/;

const both = (a: Ways, b: Ways): Ways => [a[0] * b[0], a[1] + b[1]];
const either = (a: Ways, b: Ways): Ways => [a[0] + b[0], Math.max(a[1], b[1])];

/** Makes the function that gives an upper bound on the steps of matching a text of some length. */
export function costOf(pattern: string): (length: number) => number {
  if (pattern.length > MAX_PLAIN_PATTERN_LENGTH) return () => Number.POSITIVE_INFINITY;
  const tokens = tokensOf(pattern);
  const [times, power] = waysThrough(tokens, toRegExp(pattern).flags);
  // Only a group can be repeated without taking a character.
  const size = tokens.length * (tokens.some(({ kind }) => kind === 'open') ? largestCount(tokens) : 1);
  const factor = times * (1 + size / 50);
  return power === 0 ? (length) => factor * (length + 1) : (length) => factor * (length + 1) ** (power + 1);
}

function waysThrough(tokens: Token[], flags: string): Ways {
  if (tokens.some(({ kind, text }) => kind === 'opaque' || /^\(\?<[=!]/.test(text))) return ENDLESS;
  let at = 0;

  /** Whether what stands at `at` fails at once wherever `atom` could have gone on, as `_` does after `[a-z]+`. */
  function ends(atom: Token): boolean {
    const [next, after] = [tokens[at], tokens[at + 1]];
    if (!next || next.text === '$') return true;
    const isNeeded = next.kind === 'atom' && (after?.kind !== 'repeat' || rangeOf(after)[0] > 0);
    return isNeeded && LITERAL.test(next.text) && !new RegExp(atom.text, flags).test(next.text.slice(-1));
  }

  function piece(): Ways {
    const token = tokens[at++] as Token;
    let ways = ONE;
    if (token.kind === 'open' || token.kind === 'lookaround') {
      ways = branches().reduce(either);
      at++;
      if (token.kind === 'lookaround') ways = both(ways, ONE_FOR_EACH_LENGTH);
    }
    if (tokens[at]?.kind !== 'repeat') return ways;
    const [least, most] = rangeOf(tokens[at++] as Token);
    if (token.kind === 'atom' && ends(token)) return ONE;
    const stops: Ways = most - least <= FEW ? [most - least + 1, 0] : ONE_FOR_EACH_LENGTH;
    if (ways[0] === 1 && ways[1] === 0) return stops;
    return most <= FEW ? both(stops, [ways[0] ** most, ways[1] * most]) : ENDLESS;
  }

  function branches(): Ways[] {
    const found: Ways[] = [];
    do {
      let ways = ONE;
      while (!['or', 'close', undefined].includes(tokens[at]?.kind)) ways = both(ways, piece());
      found.push(ways);
    } while (tokens[at]?.kind === 'or' && ++at);
    return found;
  }

  const all = branches();
  const isAnchored = tokens[0]?.text === '^' && all.length === 1;
  return both(all.reduce(either), isAnchored ? ONE : ONE_FOR_EACH_LENGTH);
}
