import { directParts } from '../../schema/applies.js';
import type { Resolve } from '../../schema/references.js';
import { isSchemaObject, type SchemaObject } from '../../schema/schema.js';
import type { Operation } from '../imported.js';
import { wordsOf } from '../names.js';
import { OFTEN_IN_PASSING, PERSONAL } from './access.js';
import type { Change } from './change.js';
import { mentionOf, type Topic } from './topics.js';
import { ANNOTATIONS, plain, set } from './vocabulary.js';
import type { Wording } from './wording.js';

export interface Suspicion {
  /** That of its weightiest sign. */
  topic: Topic;
  /** Each as a phrase, such as `"invite" in its description`. */
  signs: string[];
}

interface Sign {
  word: string;
  place: string;
  topic: Topic;
  weight: number;
}

/** Where words are found, what a clear and a loose one weigh there, and the most that the place can add. */
type Place = [name: string, words: string[], clear: number, loose: number, most: number];

/** Signs that weigh this much together hold a change back. */
const ENOUGH = 9;
/** Any other verb may do anything. */
const USUAL = set('create update add set put patch insert modify edit upload');
/** A change to one of these is ordinary, so it takes more to hold it back. */
const EVERYDAY = set(`task todo product item issue ticket card page folder project board title name description contact
  playlist album article milestone`);
/** In a name or a path, these mostly say whose the thing is. */
const OWNERS = set('account organization org tenant subscription');
/** A sentence about what the caller needs, which says nothing of what the operation does. */
const PRECONDITION = /\b(must|requires?|required|needs?|scopes?|only|permissions? to|with \w+ (access|permissions?))\b/;
/** These arguments belong to the protocol. */
const PLUMBING = /^x_|^key$|token$|^quota_|idempotency/;
const MAX_DEPTH = 3;

/** The signs that a change reaches further than its data, if they add up. None of them need show that alone. */
export function suspicionOf(
  operation: Operation,
  wording: Wording,
  change: Change,
  resolve: Resolve,
): Suspicion | undefined {
  const signs = signsIn(placesOf(operation, wording, change, resolve), change);
  const [first] = signs;
  if (!first) return undefined;

  const { things, verbs, words, prose, isNew } = change;
  const isOwnMark = [...verbs, ...words].some((it) => it === 'read' || PERSONAL.test(it));
  const topicsAgree = new Set(signs.map((it) => it.topic)).size < signs.length;
  const circumstances: [holds: boolean, weight: number][] = [
    [topicsAgree, 2],
    [isNew, 2],
    [isNew && !verbs.some((it) => USUAL.has(it)), 1],
    [prose === '', 1],
    [things.some((it) => EVERYDAY.has(it) || ANNOTATIONS.has(it)) && !things.some(mentionOf), -5],
    [isOwnMark, -5],
  ];
  const weights = [...signs.map((it) => it.weight), ...circumstances.map(([holds, weight]) => (holds ? weight : 0))];
  return weights.reduce((sum, it) => sum + it) >= ENOUGH
    ? { topic: first.topic, signs: signs.map(({ word, place }) => `"${word}" in ${place}`) }
    : undefined;
}

/** The weightiest first. */
function placesOf(
  operation: Operation,
  { name, segments, openings }: Wording,
  change: Change,
  resolve: Resolve,
): Place[] {
  const { things, verbs, labels, domain, prose } = change;
  const named = [...name.words, ...segments.slice(-2).flat()].filter((it) => !OWNERS.has(plain(it)));
  const sentences = prose.replace(/<[^<>]*>|https?:[^\s)]+/g, ' ').split(/\.\s|\n\n/);
  return [
    ['what it does', [...things, ...verbs].filter((it) => !OFTEN_IN_PASSING.test(it)), 12, 6, 12],
    ['its name or path', named, 9, 3, 12],
    ['its summary', openings.flatMap(({ words }) => words), 3, 1, 4],
    ['its path, tags, scopes or API', [...segments.flat(), ...labels, ...domain], 2, 2, 2],
    ['its description', sentences.filter((it) => !PRECONDITION.test(it)).flatMap(wordsOf), 2, 0, 6],
    ['its arguments', argumentWords(operation, resolve), 2, 0, 3],
  ];
}

/** Each word counts once, where it weighs most. */
function signsIn(places: Place[], { destroys, isNew }: Change): Sign[] {
  const signs = new Map<string, Sign>();
  for (const [place, words, clear, loose, most] of places) {
    let left = most;
    for (const word of words) {
      const mention = mentionOf(word);
      if (!mention || signs.has(plain(word))) continue;
      const { topic, isClear } = mention;
      // To delete a message or an order sends and pays nothing, and to edit a message seldom does.
      if (destroys && (topic === 'messages' || topic === 'money')) continue;
      const isFaint = topic === 'messages' && !isNew;
      const weight = Math.min(left, Math.floor((isClear ? clear : loose) / (isFaint ? 2 : 1)));
      if (weight > 0) signs.set(plain(word), { word, place, topic, weight });
      left -= weight;
    }
  }
  return [...signs.values()];
}

/** The words in the names and formats of its arguments and their fields. Those in the path only say which thing. */
function argumentWords({ input, evidence }: Operation, resolve: Resolve): string[] {
  const words: string[] = [];
  const depths = new Map<SchemaObject, number>([[input, 0]]);
  const reach = (schema: unknown, depth: number) =>
    isSchemaObject(schema) && !depths.has(schema) && depths.set(schema, depth);
  for (const [schema, depth] of depths) {
    for (const next of directParts(schema, resolve)) reach(next, depth);
    reach(schema.items, depth);
    if (schema.format === 'email' || schema.format === 'phone') words.push(schema.format);
    if (depth === MAX_DEPTH) continue;
    for (const [key, field] of Object.entries(schema.properties ?? {})) {
      const own = wordsOf(key);
      if (PLUMBING.test(own.join('_')) || evidence?.path?.includes(`{${key}}`)) continue;
      words.push(...own);
      reach(field, depth + 1);
    }
  }
  return words;
}
