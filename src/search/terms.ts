import { memoize } from './memoize.js';
import { isStopWord, stemOf, wordsOf } from './words.js';

interface Term {
  text: string;
  /** For the tool that is being read. Counting here, and not in a map for each tool, halves the time of an index. */
  count: number;
  /** The pairs that it begins, by their second term. */
  pairs?: Map<Term, Term>;
}

/** Counts the terms of one tool after another. It remembers what it has read, since a catalog repeats itself. */
export class TermCounter {
  private counted: Term[] = [];
  private readonly term = memoize((text): Term => ({ text, count: 0, pairs: undefined }));

  private readonly ofToken = memoize((token) => {
    const words = wordsOf(token.replace(/https?:.*/, ''));
    const kept = words.filter((word) => !isStopWord(word));
    // `OAuth`, `YouTube` and `e-mail` are typed as one word too.
    if (words.length === 2 && !token.includes('_')) kept.push(words.join(''));
    return kept.map((word) => this.term(stemOf(word)));
  });

  /** The stems of a text's words, without stop words. */
  readonly read = memoize((text) => {
    const terms: Term[] = [];
    for (const token of text.split(/\s+/)) for (const term of this.ofToken(token)) terms.push(term);
    return terms;
  });

  add(terms: Term[], amount: number): void {
    for (const term of terms) this.addOne(term, amount);
  }

  /** Counts each two neighbours as one term, with a space between them. */
  addPairs(terms: Term[], amount: number): void {
    for (let at = 1; at < terms.length; at++) {
      const [first, second] = [terms[at - 1] as Term, terms[at] as Term];
      first.pairs ??= new Map();
      let pair = first.pairs.get(second);
      if (!pair) {
        pair = this.term(`${first.text} ${second.text}`);
        first.pairs.set(second, pair);
      }
      this.addOne(pair, amount);
    }
  }

  private addOne(term: Term, amount: number): void {
    if (term.count === 0) this.counted.push(term);
    term.count += amount;
  }

  /** What was added since the last call. */
  take(): { terms: string[]; counts: Float32Array } {
    const counts = new Float32Array(this.counted.length);
    const terms = this.counted.map((term, at) => {
      counts[at] = term.count;
      term.count = 0;
      return term.text;
    });
    this.counted = [];
    return { terms, counts };
  }
}
