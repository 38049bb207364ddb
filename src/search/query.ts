import { type Action, intentOf, isCommonVerb, phrasalVerbOf, requestOf } from './actions.js';
import type { Lexicon, Sense } from './lexicon.js';
import { MAX_PHRASE_WORDS } from './vocabulary/index.js';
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
const REPEATED = 1.25;
const FILLER = 0.3;

/** Words of conversation, and numbers, which are mostly an argument's value. A tool may still be about one. */
const FILLERS = /^(want|need|like|help|hi|hello|hey|thanks?|kindly|think|know|tell|give|provide|\d+)$/;

const SHORT_QUERY = 14;
const MAX_WORDS = 200;

function weightOf(word: string, stem: string): number {
  if (FILLERS.test(word)) return FILLER;
  return isCommonVerb(stem) ? COMMON_VERB : 1;
}

export function readQuery(text: string, lexicon: Lexicon): Query {
  const words = wordsOf(text).slice(0, MAX_WORDS);
  const request = requestOf(words);
  const intent = intentOf(request);
  // By key, since a thing that is said twice counts only a little more.
  const concepts = new Map<string, Concept>();
  const addPhrase = (phrase: string[]) => {
    const others = lexicon.relatedTo(phrase);
    if (others.length > 0) concepts.set(`"${phrase.join(' ')}"`, { weight: PHRASE, others });
    return others.length > 0;
  };
  const addTerm = (own: string, weight: number) => {
    if (lexicon.has(own) && !concepts.has(own)) concepts.set(own, { weight, own, others: [] });
  };

  const parted = phrasalVerbOf(request);
  const inParted = parted && addPhrase(parted) ? parted : [];
  let previous: string | undefined;
  let phraseEnd = 0;
  for (const [at, word] of words.entries()) {
    for (let end = at + 2; end <= Math.min(at + MAX_PHRASE_WORDS, words.length); end++) {
      if (addPhrase(words.slice(at, end))) phraseEnd = Math.max(phraseEnd, end);
    }
    if (at > 0) addTerm(stemOf(words[at - 1] + word), 1);
    if (isStopWord(word)) continue;
    const stem = stemOf(word);
    if (previous) addTerm(`${previous} ${stem}`, PAIR);
    previous = stem;

    const isInPhrase = at < phraseEnd || inParted.includes(word);
    const weight = weightOf(word, stem) * (isInPhrase ? WORD_IN_PHRASE : 1) * (concepts.has(stem) ? REPEATED : 1);
    concepts.set(stem, { weight, own: lexicon.has(stem) ? stem : undefined, others: lexicon.othersOf(word) });
  }
  const brevity = Math.min(1, SHORT_QUERY / words.length);
  return { concepts: [...concepts.values()], intent, brevity };
}
