import { stemmer } from 'stemmer';
import { memoize } from './memoize.js';

/** Scripts that are written without spaces, or whose words take their particles with them. */
const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const RUNS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu');
/** `listIDsOfHTTPServers2` is `list IDs Of HTTP Servers2`. */
const HUMPS = /[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+[a-z]*/g;
const NOT_ASCII = /[\u0080-\uffff]/;
const ACCENTS = /[\u0300-\u036f]/g;

/** Anything longer is a hash or the like, on which the stemmer's patterns would be slow. */
const MAX_WORD_LENGTH = 32;

const STOP_WORDS = new Set(
  `a about after again also am an and any anything are as at be because been before being both but by can could d did do
  does doing don e either etc for from g had has have having he her here hers him his how i if in into is it its itself
  just let ll m may me might mine must my myself of on onto or our ours please re s shall she should so some something
  such t than that the their theirs them then there these they this those to too us ve very via was we were what when
  where whether which while who whom whose why will with would you your yours`.split(/\s+/),
);

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** The words of a text or a name, in lower case and without accents. Unspaced text gives each pair of characters. */
export function wordsOf(text: string): string[] {
  if (!NOT_ASCII.test(text)) return (text.match(HUMPS) ?? []).map((word) => word.toLowerCase());
  const plain = text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC');
  return [...plain.matchAll(RUNS)].flatMap(([run, unspaced]) => {
    if (unspaced) return pairsOf([...run]);
    return NOT_ASCII.test(run) ? run.toLowerCase() : wordsOf(run);
  });
}

function pairsOf(characters: string[]): string[] {
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}

const rememberedStem = memoize(stemmer, 5000);

/** What the forms of a word have in common. It takes one of `wordsOf`. */
export function stemOf(word: string): string {
  return word.length > MAX_WORD_LENGTH ? word : rememberedStem(word);
}

/** The stems of two known words that were written as one, such as `invoiceitems`, for each way to cut it. */
export function splitsOf(word: string, isKnown: (stem: string) => boolean): string[] {
  const halves: string[] = [];
  if (word.length > MAX_WORD_LENGTH) return halves;
  for (let cut = 3; cut <= word.length - 3; cut++) {
    // A first half is seldom inflected: its stem lacks one letter at most, and look-ups cost less than stemming.
    const first = [word.slice(0, cut), word.slice(0, cut - 1)].find(isKnown);
    if (first === undefined) continue;
    const second = stemOf(word.slice(cut));
    if (isKnown(second)) halves.push(first, second);
  }
  return halves;
}
