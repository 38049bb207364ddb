// A call's `pick`: paths as a tool's `pick` has them, and the positions that notes give, which apply in their order.
import type { Steps } from '../../base/steps.js';
import { keysOfPath, type Selection, selectionOf } from '../../catalog/pick.js';
import { keySpan, type Member, type Span, Spans } from './spans.js';

/** `#2.0` is the first item or member of the third, `#2~` the key of the third, and `#` the whole. */
const POSITION = /^#(\d+(\.\d+)*~?)?$/;
/** `@0` is the first text that is attached to the result. */
const ATTACHMENT = /^@\d+$/;
const MAX_PATHS = 1000;
const MAX_LENGTH = 20_000;

export const isPosition = (path: string): boolean => POSITION.test(path) || ATTACHMENT.test(path);

export const positionOf = (path: number[], isKey = false): string => `#${path.join('.')}${isKey ? '~' : ''}`;

/** What is wrong with a `pick`, whatever the result. */
export function pickProblem(pick: string[]): string | undefined {
  if (pick.length > MAX_PATHS || pick.join('').length > MAX_LENGTH)
    return `pick takes at most ${MAX_PATHS} paths, of ${MAX_LENGTH} characters in all.`;
  const index = pick.findIndex((path) => keysOfPath(path).includes('') || /(?<!\\)\[(\d*|\*)\]/.test(path));
  if (index < 0) return undefined;
  return `pick[${index}] is not a path. Write keys with dots between them, such as "items.id". A path goes through lists.`;
}

export interface Picked {
  spans: Spans;
  /** The index of the first path that leads nowhere. `spans` is then what the paths before it left. */
  missed?: number;
}

export function* picked(whole: Spans, pick: string[], attachments: string[]): Steps<Picked> {
  let spans = whole;
  for (let index = 0, next = 1; index < pick.length; index = next++) {
    const path = pick[index] as string;
    while (!isPosition(path) && next < pick.length && !isPosition(pick[next] as string)) next++;
    let json: string | undefined;
    if (ATTACHMENT.test(path)) json = attachments[Number(path.slice(1))];
    else json = yield* POSITION.test(path) ? at(spans, path) : selected(spans, selectionOf(pick.slice(index, next)));
    if (json === undefined) return { spans, missed: index };
    if (json !== spans.json) spans = yield* Spans.of(json);
  }
  return { spans };
}

function* at(spans: Spans, position: string): Steps<string | undefined> {
  let found: Member | undefined;
  for (const step of position.match(/\d+/g) ?? []) {
    const members = spans.members(found ?? spans.root);
    do {
      if (spans.isDue()) yield;
      found = members.next().value;
      if (!found) return undefined;
    } while (found.index < Number(step));
  }
  if (!found || !position.endsWith('~')) return spans.text(found ?? spans.root);
  return found.from < found.start ? spans.text(keySpan(found)) : undefined;
}

/** Nothing, if no path leads anywhere. An empty list or a null on the way may hold the path another time. */
function* selected(spans: Spans, selection: Selection): Steps<string | undefined> {
  let isFound = false;

  function* keep(span: Span, wanted: Selection): Steps<string | undefined> {
    const kind = spans.kindOf(span);
    if (span.end - span.start <= 4 && ['null', '[]'].includes(spans.text(span))) {
      isFound = true;
      return spans.text(span);
    }
    if (kind !== 'list' && kind !== 'object') return undefined;
    const kept: string[] = [];
    for (const member of spans.members(span)) {
      if (spans.isDue()) yield;
      const below = kind === 'list' ? wanted : wanted.get(spans.keyOf(member));
      isFound ||= below === 'whole';
      const json = below === 'whole' ? spans.text(member) : below && (yield* keep(member, below));
      if (json !== undefined || kind === 'list')
        kept.push(spans.json.slice(member.from, member.start) + (json ?? 'null'));
    }
    return kind === 'list' ? `[${kept}]` : `{${kept}}`;
  }

  const json = yield* keep(spans.root, selection);
  return isFound ? json : undefined;
}
