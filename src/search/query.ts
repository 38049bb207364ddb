import { type Action, intentOf, isCommonVerb, partedVerbOf, requestOf } from './actions.js';
import type { Spelling } from './spelling.js';
import { LONGEST_PHRASE, relatedTo } from './vocabulary/index.js';
import { isStopWord, splitsOf, stemOf, wordsOf } from './words.js';

/** A term that the query may mean, and how surely. */
type Sense = [term: string, weight: number];

/** One word or phrase of a query. Only the best of its senses counts for a tool. */
export interface Concept {
  weight: number;
  /** The word's own stem, if it is one word. */
  stem?: string;
  senses: Sense[];
}

export interface Query {
  concepts: Concept[];
  intent: Action | undefined;
  /** 1 for a short query. A long one has words enough of its own, and may ask for several things. */
  brevity: number;
}

export interface Lexicon {
  has(term: string): boolean;
  spelling: Spelling;
}

// What a concept counts for, where a plain word counts 1.
const COMMON_VERB = 0.7;
const PAIR = 0.5;
const PHRASE = 1.5;
const WORD_IN_PHRASE = 0.6;

// What a sense counts for, where the word itself counts 1.
const RELATED = 1.1;
const RELATED_TO_KNOWN = 0.85;
const COMPOUND = 0.5;
const GUESS = 0.5;

const SHORT_QUERY = 14;

export function readQuery(text: string, lexicon: Lexicon): Query {
  const words = wordsOf(text);
  const request = requestOf(words);
  const brevity = Math.min(1, SHORT_QUERY / words.length);
  // By key, since saying a thing twice does not make it count twice.
  const concepts = new Map<string, Concept>();
  const related = (phrase: string[], weight: number) => sensesOf(phrase, weight * Math.sqrt(brevity), lexicon);
  const addPhrase = (phrase: string[]) => {
    const senses = related(phrase, RELATED);
    if (senses.length > 0) concepts.set(`"${phrase.join(' ')}"`, { weight: PHRASE, senses });
    return senses.length > 0;
  };
  const addTerm = (term: string, weight: number) => {
    if (lexicon.has(term) && !concepts.has(term)) concepts.set(term, { weight, senses: [[term, 1]] });
  };

  const parted = partedVerbOf(request);
  if (parted) addPhrase(parted);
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

    const isKnown = lexicon.has(stem);
    const senses = related([word], isKnown ? RELATED_TO_KNOWN : RELATED);
    if (isKnown) senses.push([stem, 1]);
    else if (!/\d/.test(word)) senses.push(...guessesFor(word, stem, lexicon));
    for (const term of lexicon.spelling.compoundsWith(stem)) senses.push([term, COMPOUND]);
    const weight = (isCommonVerb(stem) ? COMMON_VERB : 1) * (at < phraseEnd ? WORD_IN_PHRASE : 1);
    if (senses.length > 0) concepts.set(stem, { weight, stem, senses });
  }
  return { concepts: [...concepts.values()], intent: intentOf(request), brevity };
}

function sensesOf(phrase: string[], factor: number, lexicon: Lexicon): Sense[] {
  const senses: Sense[] = [];
  for (const [related, weight] of relatedTo(phrase)) {
    const term = related.includes(' ') ? pairOf(related) : related;
    if (lexicon.has(term)) senses.push([term, weight * factor]);
  }
  return senses;
}

/** A phrase as an index has it. Without its stop word, `log in` is no pair and would be taken for `log`. */
function pairOf(phrase: string): string {
  const terms = phrase.split(' ').filter((word) => !isStopWord(word));
  return terms.length === 2 ? terms.join(' ') : phrase;
}

/** For a word that no tool has. One that the vocabulary has is spelled rightly. */
function guessesFor(word: string, stem: string, { has, spelling }: Lexicon): Sense[] {
  const halves = splitsOf(word, has).map((term): Sense => [term, COMPOUND]);
  if (relatedTo([word]).length > 0) return halves;
  return [...halves, ...spelling.guessesFor(stem).map((term): Sense => [term, GUESS])];
}
