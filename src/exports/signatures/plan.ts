// The order in which the details of signatures get room: breadth first, arguments before results, the first tool ahead.
import type { Catalog, Tool } from '../../catalog/model.js';
import type { SchemaObject } from '../../schema/schema.js';
import { fieldComments, toolComments } from './comments.js';
import { type Compound, type Field, type Type, TypeReader } from './types.js';

/** How many turns later than what it belongs to each detail comes. */
const DELAYS = {
  optional: 1,
  result: 2,
  level: 1,
  /** The level below a record in a result, which mostly holds other records that it refers to. */
  related: 3,
  argumentComment: 2,
  resultComment: 7,
  longerComment: 6,
  moreLiterals: 3,
};
/** An object with no more keys is taken for a wrapper, such as a page of a list. */
const WRAPPER_KEYS = 5;
/** So that one wide object or long enum does not take all the room. */
const FIELDS_A_TURN = 50;
export const LITERALS_A_TURN = 16;
/** These show every tool's arguments and result, and the records in the lists of the first three. */
const ESSENTIAL_TURNS = 5;
/** This also bounds how deep the printer recurses. */
const MAX_TURNS = 200;

/** It is shown once more than `step` steps are taken. */
interface Detail {
  step: number;
}

export interface Comment extends Detail {
  text: string;
}

export interface Signature extends Detail {
  name: string;
  input: Type;
  output: Type;
  comments: Comment[];
}

interface Side {
  isInput: boolean;
  /** The earliest turn for all but the arguments themselves, which every tool gets first. */
  start: number;
}

export class Plan {
  steps = 0;
  /** How many of them a first call is likely to need. */
  essentialSteps = 0;
  readonly signatures: Signature[] = [];
  readonly fields = new Map<Field, Detail & { field: Field; type: Type; comments: Comment[] }>();
  /** The steps that each show more of a type's literals. */
  readonly literals = new Map<Type, number[]>();
  /** Each task takes one step, and gives the least that it adds to the text. */
  readonly #turns: ((step: number) => number)[][] = [];
  readonly #opened = new Set<Compound>();
  readonly #said = new Set<string>();

  /** Plans no further than `maxChars` could hold. */
  constructor(tools: readonly Tool[], { schemas }: Pick<Catalog, 'schemas'>, maxChars: number) {
    const known = new Map<string, Compound>();
    const typeOf = (schema: SchemaObject, name: string) =>
      new TypeReader(schema, schemas, known).read([[schema]], name).type;
    tools.forEach((tool, index) => {
      this.#at(0, (step) => {
        const { name } = tool;
        const start = Math.ceil(index / 2);
        const [input, output] = [typeOf(tool.input, `${name} input`), typeOf(tool.output ?? {}, `${name} result`)];
        const comments = this.#comments(toolComments(tool), step, start + DELAYS.longerComment);
        this.signatures.push({ step, name, input, output, comments });
        this.#open(input, 0, { isInput: true, start });
        this.#open(output, start + DELAYS.result, { isInput: false, start });
        return name.length + (comments[0]?.text.length ?? 0);
      });
    });
    let size = 0;
    for (const [turn, tasks = []] of this.#turns.entries()) {
      for (const task of tasks) {
        if (size > maxChars) return;
        size += task(this.steps++);
        if (turn < ESSENTIAL_TURNS) this.essentialSteps = this.steps;
      }
    }
  }

  #at(turn: number, task: (step: number) => number): void {
    if (turn > MAX_TURNS) return;
    this.#turns[turn] ??= [];
    this.#turns[turn].push(task);
  }

  #open(type: Type, turn: number, side: Side): void {
    const more: number[] = [];
    this.literals.set(type, more);
    for (let page = 1; page * LITERALS_A_TURN < type.literals.length; page++) {
      this.#at(Math.max(turn, side.start) + page * (side.isInput ? 1 : DELAYS.moreLiterals), (step) => {
        more.push(step);
        return LITERALS_A_TURN;
      });
    }
    for (const compound of type.compounds) {
      if (this.#opened.has(compound)) continue;
      this.#opened.add(compound);
      const { fields, positions, rest } = compound;
      for (const inner of [...positions.map((it) => it.type), ...(rest ? [rest] : [])]) this.#open(inner, turn, side);
      const below = side.isInput || fields.length <= WRAPPER_KEYS ? DELAYS.level : DELAYS.related;
      const delayOf = (field: Field) => (side.isInput && !field.isRequired ? DELAYS.optional : 0);
      // Where not all have room, short keys such as `id` and `status` tend to be the ones that matter.
      const ordered = fields.toSorted((a, b) => delayOf(a) - delayOf(b) || a.key.length - b.key.length);
      ordered.forEach((field, index) => {
        this.#field(field, turn + delayOf(field) + Math.floor(index / FIELDS_A_TURN), below, side);
      });
    }
  }

  #field(field: Field, turn: number, below: number, side: Side): void {
    this.#at(turn, (step) => {
      const { type, nodes } = field.unfold();
      const description = nodes.find((node) => node.description)?.description ?? '';
      // Tools of one API repeat their arguments, and a reader needs each explained once.
      const said = `${field.key} ${description}`;
      const texts = fieldComments(nodes, this.#said.has(said) ? '' : description, side.isInput);
      this.#said.add(said);
      const from = Math.max(turn, side.start);
      const delay = side.isInput ? DELAYS.argumentComment : DELAYS.resultComment;
      this.fields.set(field, { step, field, type, comments: this.#comments(texts, step, from + delay) });
      this.#open(type, from + below, side);
      return `${field.key}: ${[...type.keywords, ...type.literals.slice(0, LITERALS_A_TURN)].join(' | ')}; `.length;
    });
  }

  /** The first of `texts` comes with `step`, the second at `turn`, and any others later. */
  #comments(texts: string[], step: number, turn: number): Comment[] {
    const [first = '', ...longer] = new Set(texts);
    const comments = [{ step, text: first }];
    longer.forEach((text, index) => {
      this.#at(turn + index * DELAYS.longerComment, (step) => {
        comments.push({ step, text });
        return text.length - (longer[index - 1] ?? first).length;
      });
    });
    return comments;
  }
}
