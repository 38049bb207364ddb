import { largestCount, type Token, tokensOf, toRegExp } from '../../base/regexp/syntax.js';
import type { Rules } from './rules.js';

/** Properties, code points, controls, halves of a surrogate pair, a backspace, and the classes of nothing and of all. */
const ONLY_JAVASCRIPTS = /^(?:[^\\]|\\.)*?\\(?:[pPcb]|u\{|u[dD][89a-fA-F])|^\[\^?\]$/s;

/** Providers read patterns with other engines than JavaScript's, and one that fails is the end of the whole request. */
export function refusesPattern({ patterns }: Rules, pattern: string): boolean {
  if (!patterns) return false;
  const tokens = tokensOf(pattern);
  const isRefused = ({ kind, text }: Token) =>
    kind === 'lookaround' ||
    kind === 'opaque' ||
    (kind === 'open' && text.includes('<')) ||
    (kind === 'anchor' && text[0] === '\\' && !patterns.wordBoundaries) ||
    (kind === 'atom' && ONLY_JAVASCRIPTS.test(text));
  return !toRegExp(pattern).unicode || tokens.some(isRefused) || largestCount(tokens) > patterns.largestCount;
}
