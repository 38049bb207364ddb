import type { Steps } from '../base/steps.js';
import { memoize } from './memoize.js';
import { relatedTo } from './vocabulary/index.js';
import { isStopWord, splitsOf, stemOf } from './words.js';

/** A term that a query may mean, and how surely: the word itself counts 1. */
export type Sense = readonly [term: string, weight: number];

const RELATED = 1.1;
/** A word that the tools use themselves most likely means what they do by it. */
const RELATED_TO_KNOWN = 0.85;
const COMPOUND = 0.5;
const GUESS = 0.5;

const MAX_GUESSES = 10;
const MAX_MEMOIZED = 1000;

/** Finds the terms of an index that a query's word may stand for. */
export class Lexicon {
  private readonly byInitial = new Map<string, string[]>();
  /** `invoiceitem` under `invoic` and under `item`. */
  private readonly compounds = new Map<string, string[]>();

  private constructor(readonly has: (term: string) => boolean) {}

  /** `names` are the words of tools' names, which are often run together. */
  static *inSteps(terms: Iterable<string>, names: Iterable<string>, has: (term: string) => boolean): Steps<Lexicon> {
    const lexicon = new Lexicon(has);
    for (const term of terms) {
      if (!/[ \d]/.test(term)) append(lexicon.byInitial, term.charAt(0), term);
      yield;
    }
    for (const word of names) {
      for (const half of splitsOf(word, has)) append(lexicon.compounds, half, stemOf(word));
      yield;
    }
    return lexicon;
  }

  /** What the vocabulary has for a word or a phrase. */
  relatedTo(words: readonly string[], factor = RELATED): Sense[] {
    const senses: Sense[] = [];
    for (const [related, weight] of relatedTo(words)) {
      const term = related.includes(' ') ? pairOf(related) : related;
      if (this.has(term)) senses.push([term, weight * factor]);
    }
    return senses;
  }

  /** The senses of a word other than its own stem. */
  readonly othersOf = memoize((word): readonly Sense[] => {
    const stem = stemOf(word);
    const compounds = weighted(this.compounds.get(stem) ?? [], COMPOUND);
    if (this.has(stem)) return [...this.relatedTo([word], RELATED_TO_KNOWN), ...compounds];
    const senses = [...this.relatedTo([word]), ...weighted(splitsOf(word, this.has), COMPOUND)];
    // A word that the vocabulary has is spelled rightly, and one with a digit is an id.
    return relatedTo([word]).length > 0 || /\d/.test(word)
      ? senses
      : [...senses, ...weighted(this.guessesFor(stem), GUESS)];
  }, MAX_MEMOIZED);

  /** The terms that a stem may be the start of, or a slip for. A slip in the first letter is not looked for. */
  private guessesFor(stem: string): string[] {
    // One character of Chinese is a word.
    const mayBeStart = stem.length >= 3 || stem > '\u2e7f';
    const terms = this.byInitial.get(stem.charAt(0)) ?? [];
    return terms.filter((term) => (mayBeStart && term.startsWith(stem)) || isSlip(stem, term)).slice(0, MAX_GUESSES);
  }
}

function weighted(terms: string[], weight: number): Sense[] {
  return terms.map((term) => [term, weight]);
}

/** A phrase as an index has it. Without its stop word, `log in` is no pair and would be taken for `log`. */
function pairOf(phrase: string): string {
  const terms = phrase.split(' ').filter((word) => !isStopWord(word));
  return terms.length === 2 ? terms.join(' ') : phrase;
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
