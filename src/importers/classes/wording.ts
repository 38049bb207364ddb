import type { Operation } from '../imported.js';
import { wordsOf as split } from '../names.js';
import {
  CARRIERS,
  DETERMINERS,
  isChange,
  isVerb,
  JOINED_VERB,
  LOOKS,
  mayChange,
  PREPOSITIONS,
  plain,
  READS,
  RECORDS,
  set,
  VERBS_THAT_ARE_NOUNS,
} from './vocabulary.js';

/** A verb, if there is one, and the words around it. */
export interface Phrase {
  verb?: string;
  words: string[];
}

/** What an operation's name, path and prose say that it does. */
export interface Wording {
  name: Phrase;
  /** The words of each fixed segment of its path. The action that a query or a fragment names is the last. */
  segments: string[][];
  /** The opening of its title, and of its description. */
  openings: Phrase[];
}

const METHODS = set('get post put patch delete head options');
/** A title such as "Purchase label" has no article to show that it opens with a verb. */
const TITLE_VERBS = set(
  'purchase charge refund invite block share grant transfer upgrade sync trigger launch deploy merge mark lock copy',
);
/** What stands before the verb in a sentence. */
const PREAMBLE =
  /^(?:(?:(?:you can )?(?:use|call) )?(?:this|the) (?:\w+ ){0,2}?(?:api|endpoint|method|operation|call|request|action|service|resource|function|route|tool)\b(?: (?:is used|can be used|will|can))?(?: to\b)?|(?:used?|grants permission|attempts?|tries|api|method|endpoint) to\b|(?:allows?|enables?) (?:\w+ ){0,5}?to\b|lets you\b|send an? (?:\w+ )?request [^.]{0,80}?\bto (?=get|list|retrieve)|\w+ly\b(?<!apply|reply|supply)|(?:\w+ )?description ?:|deprecated|beta|bulk|batch|will\b|\W+)\s*/;

function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const word of split(text)) {
    const verb = JOINED_VERB.exec(word)?.[0];
    if (verb) words.push(verb);
    words.push(verb ? word.slice(verb.length) : word);
  }
  return words;
}

export function wordingOf({ name, subject, title, description, evidence = {} }: Operation): Wording {
  const segments = segmentsOf(evidence.path ?? subject ?? '');
  return {
    name: phraseOfName(name, evidence.method, segments.at(-1)),
    segments,
    openings: [title, description].flatMap((text) => (text?.trim() ? [openingOf(text)] : [])),
  };
}

function segmentsOf(path: string): string[][] {
  const [, route = '', selector = ''] = /^([^?#]*)(.*)$/s.exec(path) ?? [];
  // A target starts with its service, which says nothing of one operation.
  const action = /(?:target=(?:\w+\.)*|(?:action|method|op|operation|command|cmd|do)=)([^&#{]+)/i.exec(selector)?.[1];
  return [...route.replace(/\{[^{}]*\}|\.(json|xml|php|aspx?|do)\b/g, '').split(/[/:.]/), ...(action?.split('.') ?? [])]
    .map(wordsOf)
    .filter((words) => words.length > 0 && !/^v?\d/.test(words[0] ?? ''));
}

function phraseOfName(name: string, method = '', end: string[] = []): Phrase {
  const bare = name.replace(/Using(GET|POST|PUT|PATCH|DELETE)(_\d+)?$/, '').replace(/^(GET|POST)_(?=[A-Z][a-z])/, '');
  const all = wordsOf(bare);
  // `postOrders` only repeats its method. `getOrders` does too, and its verb still keeps `Orders` a noun.
  const words = method === 'post' && all[0] === method && all.length > 1 ? all.slice(1) : all;
  // A name often starts with its group, as `issues/list` and `Builds_List` do, and only the rest holds its verb.
  const own = wordsOf(bare.split(/[/.]|_(?=[A-Z])/).at(-1) ?? '');
  const isClear = (word: string) => READS.has(word) || isChange(word);
  const isGrouped = own.length < all.length && (/[/.]/.test(bare) || bare.split('_').length === 2);
  const first = isGrouped && isVerb(own[0] ?? '') && !METHODS.has(all[0] ?? '') ? own[0] : words[0];
  const last = words.at(-1) ?? '';
  const verb =
    (isClear(first ?? '') || (first !== words[0] && first) ? first : undefined) ??
    (end.join() === last && isClear(last) ? last : undefined) ??
    (end.join() === 'validate' && first === 'test' ? 'validate' : undefined) ??
    // In `order_list` and `OrderFind` the first word is a noun, and in `shareList` the last is.
    (mayChange(first ?? '') && !/[_-]|(Find|Get|Search|Create|Add|Update|Delete)$/.test(bare) && words === all
      ? first
      : undefined) ??
    // In `saved_query_delete` the first of them is a noun.
    words.find((it) => isClear(it) && !VERBS_THAT_ARE_NOUNS.has(it)) ??
    words.find(isClear) ??
    [first, last].find((word) => mayChange(word ?? ''));
  return { verb, words };
}

function openingOf(text: string): Phrase {
  let sentence = text
    .slice(0, 600)
    .replace(/(?<=\])\([^)]*\)/g, '')
    .replace(/<h\d[^<>]*>[^<>]*<\/h\d>|^#+ .*\n|&#?\w+;/gm, ' ')
    .replace(/<[^<>]*>|^\s*[[(][^\])]*[\])]/g, ' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/\s+/g, ' ');
  let isInfinitive = false;
  for (let found = PREAMBLE.exec(sentence); found; found = PREAMBLE.exec(sentence)) {
    isInfinitive = / to $/.test(found[0]);
    sentence = sentence.slice(found[0].length);
  }
  const clause = (sentence.split(/[.;:!](?:\s|$)/)[0] ?? '')
    .replace(/\b(log|sign|opt|check|hang|shut|roll|top|cash)s? (in|out|on|off|up|down|back)\b/, '$1$2')
    .replace(/\bkicks? off\b/, 'start')
    .replace(/\blooks? up\b/, 'lookup')
    .replace(/^(perform|execute|run|do)(e?s)? (an? )?(\w+ ){0,2}?(search|lookup)\b/, '$5')
    .replace(/^tests? (for|if|whether)\b/, 'check $1');
  const words = wordsOf(clause).slice(0, 16);
  const [first = '', second = ''] = words;
  const verb = plain(first);
  // "Updates for a feed" and "Order status" open with nouns. "Orders a part" and "Frobs the bin" do not.
  const isShown =
    isInfinitive ||
    (TITLE_VERBS.has(first) &&
      words.length > 1 &&
      words.length < 7 &&
      !words.some((it) => RECORDS.has(plain(it))) &&
      !PREPOSITIONS.has(second)) ||
    READS.has(verb) ||
    LOOKS.has(verb) ||
    (isChange(verb) && (verb === first || !PREPOSITIONS.has(second))) ||
    (DETERMINERS.has(second) &&
      !PREPOSITIONS.has(first) &&
      !DETERMINERS.has(first) &&
      !/(ing|ed)$|^(if|when|is|are)$/.test(first));
  return { verb: isShown ? verb : undefined, words };
}

const PEOPLE = set('user member admin account team directory distribution tester employee');
const TECHNICAL = set(`storage database ledger retention lifecycle management alert backup maintenance cache snapshot
  scaling autoscaling placement escalation return shipping`);
const GENERIC = set(`action lifecycle batch bulk all detail info information setting config configuration status state
  value data id v1 v2 v3 async item entry list json me self current and or`);

/** The words before a preposition or a further clause. */
export function headOf(words: string[]): string[] {
  const end = words.findIndex((word) => PREPOSITIONS.has(word) || /^(that|which|when|if|so)$/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** The things that a phrase acts on: the last noun of its head, or of each part that "and" or "or" joins. */
export function objectsOf({ verb, words }: Phrase): string[] {
  const groups: string[][] = [[]];
  for (const word of headOf(words)) {
    if (word === 'and' || word === 'or') groups.push([]);
    else if (plain(word) !== verb) groups.at(-1)?.push(word);
  }
  return groups.flatMap((group) => {
    const [thing, before] = group.map(plain).filter(isThing).reverse();
    // A group of parameters, a storage account and a retention policy are not about who has access.
    const isTechnical =
      thing === 'group'
        ? !PEOPLE.has(before ?? '')
        : /^(account|policy)$/.test(thing ?? '') && TECHNICAL.has(before ?? '');
    if (before && thing && CARRIERS.has(thing)) return [thing, before];
    return before && isTechnical ? before : (thing ?? []);
  });
}

/** The thing that a path names last. In `/users/{id}/actions/suspend` that is `user`. */
export function subjectOf({ segments }: Wording): string | undefined {
  return segments.flatMap((words) => objectsOf({ words })).at(-1);
}

function isThing(word: string): boolean {
  return (
    !GENERIC.has(word) &&
    !DETERMINERS.has(word) &&
    !isChange(word) &&
    !READS.has(word) &&
    !/^\d+$|...ed$/.test(word) &&
    word.length > 1
  );
}
