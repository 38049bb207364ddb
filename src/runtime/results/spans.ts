// A long result is read in place. Parsing it would hold up other calls, and the size of each part would be lost.
import { endOfString } from '../../base/json-tokens.js';
import type { Steps } from '../../base/steps.js';

/** Where a value is in the text. */
export interface Span {
  start: number;
  end: number;
}

/** An item of a list, or the value of an object's member. `from` is where its key begins, if it has one. */
export interface Member extends Span {
  index: number;
  from: number;
}

/** The end of a shorter list or object is found again each time, which costs less than keeping it. */
const INDEXED_LENGTH = 2048;
const STEP_LENGTH = 2 ** 16;
const [QUOTE, COMMA] = [0x22, 0x2c];

const opens = (code: number): boolean => code === 0x5b || code === 0x7b;
const closes = (code: number): boolean => code === 0x5d || code === 0x7d;

/** Valid JSON without white space, as `JSON.stringify` writes it. */
export class Spans {
  readonly root: Span;
  readonly #ends = new Map<number, number>();
  #visits = 0;

  private constructor(readonly json: string) {
    this.root = { start: 0, end: json.length };
  }

  static *of(json: string): Steps<Spans> {
    const spans = new Spans(json);
    const open: number[] = [];
    for (let at = 0; at < json.length; yield) at = spans.#index(at, open);
    return spans;
  }

  #index(from: number, open: number[]): number {
    const { json } = this;
    const until = Math.min(from + STEP_LENGTH, json.length);
    let at = from;
    while (at < until) {
      const code = json.charCodeAt(at);
      if (opens(code)) open.push(at);
      at = code === QUOTE ? endOfString(json, at) : at + 1;
      if (!closes(code)) continue;
      const start = open.pop() as number;
      if (at - start >= INDEXED_LENGTH) this.#ends.set(start, at);
    }
    return at;
  }

  text({ start, end }: Span): string {
    return this.json.slice(start, end);
  }

  kindOf({ start }: Span): 'text' | 'list' | 'object' | 'scalar' {
    const first = this.json[start];
    return first === '"' ? 'text' : first === '[' ? 'list' : first === '{' ? 'object' : 'scalar';
  }

  keyOf(member: Member): string {
    return JSON.parse(this.text(keySpan(member)));
  }

  /** Nothing, for what is neither a list nor an object. */
  *members(span: Span): Generator<Member> {
    if (!opens(this.json.charCodeAt(span.start))) return;
    const hasKeys = this.kindOf(span) === 'object';
    for (let from = span.start + 1, index = 0; from < span.end - 1; index++) {
      const start = hasKeys ? endOfString(this.json, from) + 1 : from;
      const end = this.#endOf(start);
      yield { index, from, start, end };
      from = end + 1;
    }
  }

  /** Asked at each member that is visited. True when it is time for a step to end. */
  isDue(): boolean {
    return ++this.#visits % 1024 === 0;
  }

  #endOf(start: number): number {
    const { json } = this;
    const known = opens(json.charCodeAt(start)) && this.#ends.get(start);
    if (known) return known;
    for (let at = start, depth = 0; ; ) {
      const code = json.charCodeAt(at);
      if (depth === 0 && (code === COMMA || closes(code))) return at;
      depth += opens(code) ? 1 : closes(code) ? -1 : 0;
      at = code === QUOTE ? endOfString(json, at) : at + 1;
    }
  }
}

/** Empty for an item of a list. */
export const keySpan = ({ from, start }: Member): Span => ({ start: from, end: Math.max(from, start - 1) });

/** A member with its key. */
export const withKey = ({ from, end }: Member): Span => ({ start: from, end });
