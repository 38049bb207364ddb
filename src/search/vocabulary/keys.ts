import { stemOf } from '../words.js';

/** The most words in one of the vocabulary's phrases. */
export const MAX_PHRASE_WORDS = 3;

/** The stems of a phrase's words, with a space between them. */
export const termOf = (words: readonly string[]): string => words.map(stemOf).join(' ');

/** A single word is not stemmed, since one stem may stand for unrelated words, such as `import` and `important`. */
export const keyOf = (words: readonly string[]): string => (words.length === 1 ? words.join() : termOf(words));

/** In the order in which they are tried: `rated` is of `rate`, not of `rat`. */
const ENDINGS: [RegExp, string][] = [
  [/(?<=.[^s])(?<!^new)s$/, ''],
  [/ie[sd]$/, 'y'],
  [/(?<=..)es$/, ''],
  [/(?<=..)(ed|ing)$/, 'e'],
  [/(?<=...)(ed|ing)$/, ''],
  [/(.)\1(ed|ing)$/, '$1'],
];

/** The known word of which this one is a regular plural or tense. */
export function baseOf(word: string, known: { has(word: string): boolean }): string | undefined {
  return ENDINGS.map(([ending, base]) => word.replace(ending, base)).find((base) => base !== word && known.has(base));
}
