import { type Action, intentOf, isCommonVerb, partedVerbOf, requestOf } from './actions.js';
import type { Lexicon, Sense } from './lexicon.js';
import { LONGEST_PHRASE } from './vocabulary/index.js';
import { isStopWord, stemOf, wordsOf } from './words.js';

/** One word or phrase of a query. Only the best of its senses counts for a tool. */
export interface Concept {
  weight: number;
  /** The term that it is itself, if a tool has that. */
  own?: string;
  others: readonly Sense[];
}

export interface Query {
  concepts: Concept[];
  intent: Action | undefined;
  /** 1 for a short query, and less for a long one, which has words enough of its own and may ask for several things. */
  brevity: number;
}

// What a concept counts for, where a plain word counts 1.
const COMMON_VERB = 0.7;
const PAIR = 0.5;
const PHRASE = 1.5;
const WORD_IN_PHRASE = 0.6;

const DROP = 1;
const SHORT_QUERY = 14;
const MOST_WORDS = 200;

export function readQuery(text: string, lexicon: Lexicon): Query {
  const words = wordsOf(text).slice(0, MOST_WORDS);
  const request = requestOf(words);
  const intent = intentOf(request);
  // By key, since saying a thing twice does not make it count twice.
  const concepts = new Map<string, Concept>();
  const addPhrase = (phrase: string[]) => {
    const others = lexicon.relatedTo(phrase);
    if (others.length > 0) concepts.set(`"${phrase.join(' ')}"`, { weight: PHRASE, others });
    return others.length > 0;
  };
  const addTerm = (own: string, weight: number) => {
    if (lexicon.has(own) && !concepts.has(own)) concepts.set(own, { weight, own, others: [] });
  };

  const parted = partedVerbOf(request);
  const inParted = parted && addPhrase(parted) ? parted : [];
  let previous: string | undefined;
  let phraseEnd = 0;
  for (const [at, word] of words.entries()) {
    for (let end = at + 2; end <= Math.min(at + LONGEST_PHRASE, words.length); end++) {
      if (addPhrase(words.slice(at, end))) phraseEnd = Math.max(phraseEnd, end);
    }
    if (at > 0) addTerm(stemOf(words[at - 1] + word), 1);
    if (isStopWord(word)) continue;
    const stem = stemOf(word);
    if (previous) addTerm(`${previous} ${stem}`, PAIR);
    previous = stem;

    const isInPhrase = at < phraseEnd || inParted.includes(word);
    // The `get` of `get rid of` asks for no read.
    if (isInPhrase && isCommonVerb(stem) && intent !== intentOf([word]) && DROP) continue;
    const weight = (isCommonVerb(stem) ? COMMON_VERB : 1) * (isInPhrase ? WORD_IN_PHRASE : 1);
    concepts.set(stem, { weight, own: lexicon.has(stem) ? stem : undefined, others: lexicon.othersOf(word) });
  }
  const brevity = Math.min(1, SHORT_QUERY / words.length);
  return { concepts: [...concepts.values()], intent, brevity };
}
