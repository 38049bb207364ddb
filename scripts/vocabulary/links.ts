import { stemOf } from '../../src/search/words.js';

/** A search for `from` also looks for `to`, which counts for `weight` of the word itself. */
export type Link = [from: string, to: string, weight: number];

/** A word's stem, or the stems of a phrase's words with a space between them. */
export const termOf = (phrase: string): string => phrase.split(/[ _]/).map(stemOf).join(' ');
