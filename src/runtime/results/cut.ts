import type { Steps } from '../../base/steps.js';
import { isHandleName } from './handles.js';
import { keySpan, type Member, type Span, type Spans, withKey } from './spans.js';

/** A list, text or object of which only the part from `from` up to `to` is shown. */
export interface Cut {
  kind: 'list' | 'text' | 'object' | 'key';
  /** The number of the item or member at each level. Keys are the result's own text, so a note cannot name them. */
  path: number[];
  from: number;
  to: number;
  total: number;
  /** Whether `offset` alone continues it. */
  isMain: boolean;
}

interface Place {
  path: number[];
  room: number;
  offset: number;
  /** Nothing above or beside it is cut. */
  isMain: boolean;
}

interface Survey {
  count: number;
  size: number;
  /** The largest first. */
  largest: (Member & { size: number })[];
  /** The members of an object that each of its pages has. */
  kept: Member[];
}

/** Any scalar fits in this. */
const MIN_ROOM = 32;
const SMALL_MEMBER = 200;
const MAX_SHARING = 16;
const MAX_HANDLES = 8;

/**
 * Cuts JSON to a size and keeps its shape. An envelope, whose size comes from a few of its members, keeps them all, and
 * the large ones are cut. Any other list or object is paged. Which is which never depends on the offset.
 */
export class Cutter {
  readonly cuts: Cut[] = [];

  /** `sizeOf` gives the length of JSON once it is escaped. `spare` is more room for the main cut, which sways no choice. */
  constructor(
    private readonly spans: Spans,
    private readonly sizeOf: (json: string) => number,
    private readonly room: number,
    private readonly spare = 0,
  ) {}

  /** With `isPaged`, the root itself is what `offset` counts in, even if it is an envelope. */
  cut(offset: number, isPaged: boolean): Steps<string> {
    return this.#fit(this.spans.root, { path: [], room: this.room, offset, isMain: true }, isPaged);
  }

  *#fit(span: Span, place: Place, isPaged = false): Steps<string> {
    const kind = this.spans.kindOf(span);
    if (kind === 'scalar' || (place.offset === 0 && this.#size(span) <= place.room)) return this.spans.text(span);
    // What deep nesting leaves would take very many pages, so the note leads to its position.
    const isMain = place.isMain && place.room * 8 >= this.room;
    const own = { ...place, isMain, room: place.room + (isMain ? this.spare : 0) };
    yield;
    if (kind === 'text') return this.#text(span, own, kind);
    const survey = yield* this.#survey(span, place.room);
    const sharing = isPaged ? 0 : sharingIn(survey, kind, place.room);
    const members = yield* sharing > 0 ? this.#envelope(span, place, survey, sharing) : this.#page(span, own, survey);
    return kind === 'list' ? `[${members}]` : `{${members}}`;
  }

  *#survey(span: Span, room: number): Steps<Survey> {
    const hasKeys = this.spans.kindOf(span) === 'object';
    const largest: Survey['largest'] = [];
    const small = { members: [] as Member[], size: 0 };
    const handles = { members: [] as Member[], size: 0 };
    let [count, total] = [0, 1];
    for (const member of this.spans.members(span)) {
      if (this.spans.isDue()) yield;
      const size = this.#size(member);
      const whole = size + 1 + (hasKeys ? this.#size(keySpan(member)) + 1 : 0);
      count++;
      total += whole;
      if (size > (largest[MAX_SHARING - 1]?.size ?? 0)) {
        largest.splice(largest.findLastIndex((it) => it.size >= size) + 1, 0, { ...member, size });
        largest.splice(MAX_SHARING);
      }
      if (!hasKeys) continue;
      const hasRoom = handles.members.length < MAX_HANDLES && handles.size + whole <= room / 3;
      const isHandle = hasRoom && isHandleName(this.spans.keyOf(member));
      for (const group of isHandle ? [handles, small] : whole <= SMALL_MEMBER ? [small] : []) {
        group.size += whole;
        if (group.size <= room / 2) group.members.push(member);
      }
    }
    return { count, size: total, largest, kept: (small.size <= room / 2 ? small : handles).members };
  }

  *#envelope(span: Span, place: Place, { size, largest }: Survey, sharing: number): Steps<string[]> {
    const large = largest.slice(0, sharing);
    let left = place.room - size + large.reduce((sum, it) => sum + it.size, 0);
    let isMain = place.isMain;
    const fitted = new Map<number, string>();
    // The smallest goes first, so that what it does not need goes to the others.
    for (const [rank, member] of [...large.entries()].reverse()) {
      const room = Math.floor(left / (rank + 1));
      const path = [...place.path, member.index];
      const isLargest = rank === 0;
      const offset = isLargest ? place.offset : 0;
      fitted.set(member.index, yield* this.#fit(member, { path, room, offset, isMain: isMain && isLargest }));
      isMain &&= member.size <= room;
      left -= Math.min(member.size, room);
    }
    return [...this.spans.members(span)].map(
      (it) => this.spans.json.slice(it.from, it.start) + (fitted.get(it.index) ?? this.spans.text(it)),
    );
  }

  *#page(span: Span, place: Place, { count, kept }: Survey): Steps<string[]> {
    const { path, room, offset, isMain } = place;
    const shown = new Map(kept.map((it) => [it.index, this.spans.text(withKey(it))]));
    let left = kept.reduce((rest, it) => rest - this.#size(withKey(it)) - 1, room - 2);
    let [to, isEmpty] = [offset, true];
    for (const member of this.spans.members(span)) {
      if (this.spans.isDue()) yield;
      if (member.index < offset) continue;
      const size = shown.has(member.index) ? 0 : this.#size(withKey(member), room) + 1;
      if (size <= left) {
        if (size > 0) shown.set(member.index, this.spans.text(withKey(member)));
        left -= size;
      } else {
        // The main cut must move on. Elsewhere only what no page could hold is shown in part.
        const hasRoom = left > room / 2 && this.#size(keySpan(member)) < left / 2 - 2;
        const isWanted = (isMain && isEmpty) || (size > this.room + this.spare && hasRoom);
        if (!isWanted || left < 2 * MIN_ROOM + 2) break;
        shown.set(member.index, yield* this.#part(member, path, left - 1));
        left = 0;
      }
      isEmpty &&= size === 0;
      to++;
    }
    const kind = this.spans.kindOf(span) as 'list' | 'object';
    if (offset > 0 || to < count)
      this.cuts.push({ kind, path, from: offset, to, total: count, isMain: isMain && (to > offset || to >= count) });
    return [...shown].sort(([a], [b]) => a - b).map(([, json]) => json);
  }

  *#part(member: Member, above: number[], room: number): Steps<string> {
    const place = { path: [...above, member.index], offset: 0, isMain: false };
    const hasKey = member.from < member.start;
    const key = hasKey ? `${this.#text(keySpan(member), { ...place, room: room / 2 - 1 }, 'key')}:` : '';
    return key + (yield* this.#fit(member, { ...place, room: room - this.sizeOf(key) }));
  }

  #text(span: Span, { path, room, offset, isMain }: Place, kind: 'text' | 'key'): string {
    const text: string = JSON.parse(this.spans.text(span));
    // A surrogate pair is not split.
    const endNear = (end: number) => (end > offset && (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end);
    const quoted = (end: number) => JSON.stringify(text.slice(offset, endNear(end)));
    let [low, high] = [offset, Math.min(text.length, offset + Math.floor(room))];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.sizeOf(quoted(middle)) <= room) low = middle;
      else high = middle - 1;
    }
    const to = endNear(low);
    if (offset > 0 || to < text.length) this.cuts.push({ kind, path, from: offset, to, total: text.length, isMain });
    return quoted(to);
  }

  /** Exact for what may fit. */
  #size(span: Span, room = this.room): number {
    const length = span.end - span.start;
    return length > room ? length : this.sizeOf(this.spans.text(span));
  }
}

/** How many of the largest members share the room that the others leave, or 0 if it is no envelope. */
function sharingIn({ size, largest }: Survey, kind: 'list' | 'object', room: number): number {
  // A list's items are kept whole, unless a single one makes it too long.
  const candidates = kind === 'list' ? largest.slice(0, 1).filter((it) => it.size > room) : largest;
  let rest = size;
  for (const [rank, member] of candidates.entries()) {
    rest -= member.size;
    if (rest <= room / 2) return room - rest >= (rank + 1) * MIN_ROOM ? rank + 1 : 0;
  }
  return 0;
}
