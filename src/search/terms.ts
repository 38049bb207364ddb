import { isStopWord, stemOf, wordsOf } from './words.js';

/** The stems of a text's words, without stop words. */
export type TermReader = (text: string) => readonly string[];

/** A reader that remembers what it has read, since a catalog says the same things again and again. */
export function termReader(): TermReader {
  const ofToken = remembering((token) => {
    const words = wordsOf(token.replace(/https?:.*/, ''));
    const terms = words.filter((word) => !isStopWord(word)).map(ofWord);
    // `OAuth`, `YouTube` and `e-mail` are typed as one word too.
    if (words.length === 2 && !token.includes('_')) terms.push(ofWord(words.join('')));
    return terms;
  });
  const ofWord = remembering(stemOf);
  return remembering((text) => {
    const terms: string[] = [];
    for (const token of text.split(/\s+/)) for (const term of ofToken(token)) terms.push(term);
    return terms;
  });
}

function remembering<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    let value = made.get(key);
    if (value === undefined) {
      value = make(key);
      made.set(key, value);
    }
    return value;
  };
}
