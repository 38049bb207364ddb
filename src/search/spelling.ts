import type { Steps } from '../base/steps.js';
import { splitsOf, stemOf } from './words.js';

const MOST_GUESSES = 10;
const NONE: string[] = [];

/** Finds the terms of an index that are spelled nearly like a word. */
export class Spelling {
  private readonly byInitial = new Map<string, string[]>();
  private readonly compounds = new Map<string, string[]>();

  /** `names` are the words of tools' names, which are often run together. */
  static *inSteps(
    terms: Iterable<string>,
    names: Iterable<string>,
    isKnown: (term: string) => boolean,
  ): Steps<Spelling> {
    const spelling = new Spelling();
    for (const term of terms) {
      if (/[ \d]/.test(term)) continue;
      append(spelling.byInitial, term.charAt(0), term);
      yield;
    }
    for (const word of names) {
      for (const half of splitsOf(word, isKnown)) append(spelling.compounds, half, stemOf(word));
      yield;
    }
    return spelling;
  }

  /** `invoiceitem` for `item`. */
  compoundsWith(stem: string): readonly string[] {
    return this.compounds.get(stem) ?? NONE;
  }

  /** The terms that a stem may be the start of, or a slip for. A slip in the first letter is not looked for. */
  guessesFor(stem: string): string[] {
    const guesses: string[] = [];
    // One character of Chinese is a word.
    const mayBeStart = stem.length >= 3 || stem > '\u2e7f';
    for (const term of this.byInitial.get(stem.charAt(0)) ?? NONE) {
      if ((mayBeStart && term.startsWith(stem)) || isSlip(stem, term)) guesses.push(term);
      if (guesses.length === MOST_GUESSES) break;
    }
    return guesses;
  }
}

/** One letter is wrong, missing or extra, or two neighbours are swapped. */
function isSlip(typed: string, term: string): boolean {
  if (Math.max(typed.length, term.length) < 4 || Math.abs(typed.length - term.length) > 1) return false;
  let at = 1;
  while (at < typed.length && typed[at] === term[at]) at++;
  const isRestSame = (skipTyped: number, skipTerm: number) => typed.slice(at + skipTyped) === term.slice(at + skipTerm);
  if (typed.length !== term.length) return typed.length > term.length ? isRestSame(1, 0) : isRestSame(0, 1);
  return isRestSame(1, 1) || (typed[at] === term[at + 1] && typed[at + 1] === term[at] && isRestSame(2, 2));
}

function append(lists: Map<string, string[]>, key: string, value: string): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}
