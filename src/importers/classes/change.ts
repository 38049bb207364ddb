import { valueAt } from '../../base/json.js';
import type { Operation } from '../imported.js';
import { wordsOf } from '../names.js';
import { ANNOTATIONS, CREATES, DESTROYS, isChange, plain } from './vocabulary.js';
import { objectsOf, subjectOf, type Wording } from './wording.js';

/** What an operation that is no read does, gathered from all that tells of it. */
export interface Change {
  verbs: string[];
  /** What it acts on. */
  things: string[];
  /** The words of its name and path, in their plain form. */
  words: string[];
  /** The words of its tags, and those that all its scopes share. */
  labels: string[];
  /** The words of its API's title. */
  domain: string[];
  /** It changes only what describes a thing, such as a tag or a note. */
  isAnnotation: boolean;
  /** Its arguments' names, in snake case. */
  takes: string[];
  /** The start of its description, in lower case. */
  prose: string;
  destroys: boolean;
  /** It makes or starts something, where others edit what is there. */
  isNew: boolean;
}

export function changeOf(operation: Operation, wording: Wording): Change {
  const { input, tags = [], description = '', effect, evidence = {} } = operation;
  const { name, segments, openings } = wording;
  const told = [name, ...openings].flatMap(({ verb }) => verb ?? []);
  const end = segments.at(-1) ?? [];
  const isEdit = effect === 'changes' || (isChange(name.verb ?? '') && !CREATES.has(name.verb ?? ''));
  const verbs = [...told, ...(end.length === 1 && !isEdit ? end : []), ...[...name.words, ...end].filter(isChange)];

  // In `addUserToGroup` and `removeFromTeam`, what follows the preposition changes too.
  const joined = [name, ...openings].flatMap(({ words }) => {
    const target = words.findIndex((it) => it === 'to' || it === 'from');
    const joins = words === name.words ? /^(group|team|organization|installation|public|private)$/ : /^team$/;
    return target > 0 ? objectsOf({ words: words.slice(target + 1) }).filter((it) => joins.test(it)) : [];
  });
  const things = [
    ...[name, ...openings.filter(({ verb }) => verb)].flatMap(objectsOf),
    ...joined,
    subjectOf(wording) ?? '',
    // `/courses/{id}/students/{userId}` is about a user, whatever it calls one.
    ...wordsOf(/\{([^{}]+)\}\/?$/.exec(evidence.path ?? '')?.[1] ?? '')
      .filter((it) => /^(user|username|member)$/.test(it))
      .map(() => 'user'),
  ];

  const [scope = [], ...others] = (evidence.scopes ?? []).map((it) => wordsOf(it.split('/').at(-1) ?? ''));
  const shared = scope.filter((word) => others.every((it) => it.includes(word)));
  return {
    verbs,
    things,
    words: [...name.words, ...segments.slice(-3).flat()].map(plain),
    labels: [...tags.flatMap(wordsOf), ...shared].map(plain),
    domain: wordsOf(evidence.api ?? '').map(plain),
    isAnnotation: [...things, ...verbs].some((it) => ANNOTATIONS.has(it.replace(/^un/, ''))),
    takes: Object.keys(valueAt(input, ['properties']) ?? {}).map((key) => wordsOf(key).join('_')),
    prose: description.slice(0, 1000).toLowerCase(),
    destroys: evidence.method === 'delete' || told.some((verb) => DESTROYS.has(verb)),
    isNew: !isEdit || (CREATES.has(name.verb ?? '') && name.verb !== 'put'),
  };
}
