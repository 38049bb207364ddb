import { remembering } from './remembering.js';
import { isStopWord, stemOf, wordsOf } from './words.js';

interface Term {
  text: string;
  /** For the tool that is being read. Counting here, and not in a map for each tool, halves the time of an index. */
  count: number;
}

/** Counts the terms of one tool after another. It remembers what it has read, since a catalog repeats itself. */
export class TermCounter {
  private counted: Term[] = [];
  private readonly term = remembering((text): Term => ({ text, count: 0 }));

  private readonly ofToken = remembering((token) => {
    const words = wordsOf(token.replace(/https?:.*/, ''));
    const kept = words.filter((word) => !isStopWord(word));
    // `OAuth`, `YouTube` and `e-mail` are typed as one word too.
    if (words.length === 2 && !token.includes('_')) kept.push(words.join(''));
    return kept.map((word) => this.term(stemOf(word)));
  });

  /** The stems of a text's words, without stop words. */
  readonly read = remembering((text) => {
    const terms: Term[] = [];
    for (const token of text.split(/\s+/)) for (const term of this.ofToken(token)) terms.push(term);
    return terms;
  });

  add(terms: Term[], amount: number): void {
    for (const term of terms) {
      if (term.count === 0) this.counted.push(term);
      term.count += amount;
    }
  }

  /** Each two neighbours as one term, with a space between them. */
  pairsOf(terms: Term[]): Term[] {
    return terms.slice(1).map((second, at) => this.term(`${terms[at]?.text} ${second.text}`));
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
