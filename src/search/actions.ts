// What a tool does, and what a query asks for. The nouns alone do not tell `get_order` from `delete_order`.
import type { Tool } from '../catalog/model.js';
import { pathOf } from './fields.js';
import { relatedTo } from './vocabulary/index.js';
import { isStopWord, stemOf, wordsOf } from './words.js';

/** `read` and `write` are for when no more is known. */
export const ACTIONS = ['list', 'get', 'read', 'create', 'update', 'delete', 'write'] as const;
export type Action = (typeof ACTIONS)[number];

const VERBS = {
  list: 'list search find browse query enumerate',
  get: 'get retrieve fetch read return show view look lookup check see display describe tell download',
  create: 'create add new make insert register upload post start generate',
  update: 'update edit modify change set patch rename replace put adjust',
  delete: 'delete remove destroy erase drop purge clear',
};
const ACTION_OF_STEM = new Map(
  Object.entries(VERBS).flatMap(([action, verbs]) => verbs.split(' ').map((verb) => [stemOf(verb), action as Action])),
);

const QUESTION = /^(what|which|whose|who|when|where|why|how|is|are|was|were|do|does|did|has|have|any|all)$/;
const PREAMBLE = /^(want|need|like|help)$|..[^p]ly$/;
const OBJECT = /^(a|an|the|this|that|these|my|our|all|it|me|off|up|out)$/;
const PARTICLE = /^(up|off|out|back|down|away|over)$/;
const MANY = /^(all|every|everyone|everything)$/;

const isPlural = (word = '') => word.length > 3 && /[^sui]s$/.test(word);
const reads = (action?: Action) => action === 'list' || action === 'get' || action === 'read';

/** Whether the stem is that of a verb which many tools share. */
export function isCommonVerb(stem: string): boolean {
  return ACTION_OF_STEM.has(stem);
}

/** `verbs` are the stems that may be its verb, likeliest first. */
export function actionOf(tool: Tool, verbs: string[], summary: string): Action {
  const method = tool.http?.method;
  if (method === 'DELETE') return 'delete';
  // A name that was made of the method and the path says nothing more than they do.
  const said = verbs.flatMap((verb) =>
    verb !== method?.toLowerCase() || verb === 'get' ? (ACTION_OF_STEM.get(verb) ?? []) : [],
  );
  const [first = 'read'] = said;
  const isRead = tool.class === 'read' ? method !== undefined || reads(first) : method === 'GET' && reads(first);
  if (!isRead) return said.find((it) => !reads(it)) ?? (method === 'PUT' || method === 'PATCH' ? 'update' : 'write');
  if (said.includes('list') || /^(\S+ ){0,3}(list|all)\b/i.test(summary)) return 'list';
  const last = pathOf(tool).at(-1);
  if (last === undefined) return 'read';
  return !last.includes('{') && isPlural(wordsOf(last).at(-1)) ? 'list' : 'get';
}

/** A query's words from its verb or question word on: `delete it` of `could you please delete it`. */
export function requestOf(words: string[]): string[] {
  const start = words.findIndex((word, at) =>
    QUESTION.test(word) ? !/^(i|we)$/.test(words[at + 1] ?? '') : !isStopWord(word) && !PREAMBLE.test(word),
  );
  return start < 0 ? [] : words.slice(start);
}

/** `take off` of `take her off the team`. */
export function phrasalVerbOf([verb, , ...rest]: string[]): string[] | undefined {
  const particle = rest.slice(0, 4).find((word) => PARTICLE.test(word));
  return verb && particle ? [verb, particle] : undefined;
}

/** What a request asks for, if its wording tells. */
export function intentOf(request: string[]): Action | undefined {
  const [first, ...rest] = request;
  if (first === undefined) return undefined;
  const action = QUESTION.test(first) ? 'get' : actionOfVerb(request);
  if (reads(action)) {
    const nouns = rest.filter((word) => !isStopWord(word)).slice(0, 3);
    return /^(list|who|which)$/.test(first) || nouns.some(isPlural) || rest.some((it) => MANY.test(it))
      ? 'list'
      : 'get';
  }
  if (action) return action;
  if (OBJECT.test(rest[0] ?? '')) return 'write';
  return isPlural(first) || rest.slice(0, 3).includes('of') ? 'read' : undefined;
}

function actionOfVerb(request: string[]): Action | undefined {
  for (const verb of [request.slice(0, 3), request.slice(0, 2), phrasalVerbOf(request) ?? [], request.slice(0, 1)]) {
    const related = relatedTo(verb).flatMap(([term, weight]) => (weight >= 0.5 ? term : []));
    const action = [verb.map(stemOf).join(' '), ...related].map((term) => ACTION_OF_STEM.get(term)).find(Boolean);
    if (action) return action;
    if (verb.length > 1 && related.length > 0) return 'write';
  }
  return undefined;
}

const SAME_ACTION = 0.7;
const NEAR_ACTION = 0.35;
const OTHER_CHANGE = 0.2;

/** By what share a tool's score grows for doing what was asked. */
export function intentBoost(intent: Action | undefined, action: Action): number {
  if (intent === undefined || reads(intent) !== reads(action)) return 0;
  if (intent === 'write' || action === 'write') return NEAR_ACTION;
  if (intent === action) return SAME_ACTION;
  return reads(intent) ? NEAR_ACTION : OTHER_CHANGE;
}
