import type { JsonObject, Path } from '../../base/json.js';
import { draftArray } from '../../schema/normal-form/arrays.js';
import { draftObject } from '../../schema/normal-form/objects.js';
import { constraintsOf, kindsOf, literalsOf, Reader, type Reading } from '../../schema/normal-form/readings.js';
import { type Kind, kindOf, type Term } from '../../schema/normal-form/shape.js';
import { ASSERTIONS, type SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { omit } from './edits.js';
import { numberEdges, stringEdges } from './scalars.js';
import { inTurn } from './sequences.js';
import { isHuge } from './size.js';

/** A value that differs from a small valid one in one place. It may be valid or not. */
export interface Variation {
  value: unknown;
  path: Path;
}

const MAX_WORK = 500_000;
const MAX_ARRAY_LENGTH = 2000;
const MAX_DEPTH = 8;
const OF_EACH_KIND = ['a', 1, true, null, [], {}];
const UNKNOWN_KEY = 'unexpected_key';

/** Catalogs repeat a few plain constraints, and compiling a check is the dear part of sampling. */
const scalarValidators = new Map<string, Validator>();

/** Makes values for a schema and its parts. The same seed gives the same values. `undefined` means that none was found. */
export class Sampler {
  readonly reader: Reader;
  readonly root: Term[];
  readonly #smallest = new Map<string, unknown>();
  readonly #open = new Set<string>();
  #state: number;

  constructor(
    readonly validator: Validator,
    private readonly seed = 1,
  ) {
    this.reader = new Reader(validator.resolve, MAX_WORK);
    this.root = [[validator.schema]];
    this.#state = seed;
  }

  fits(terms: readonly Term[], value: unknown): boolean {
    return terms.some((term) => term.every((schema) => this.validator.accepts(value, schema)));
  }

  /** A small valid value. */
  smallest(terms: readonly Term[]): unknown {
    const key = this.reader.keyOf(terms);
    if (this.#smallest.has(key) || this.#open.has(key) || this.reader.isSpent) return this.#smallest.get(key);
    this.#open.add(key);
    const [found] = this.#valid(terms);
    this.#open.delete(key);
    // A failure may be owed only to a recursion that was under way.
    if (found !== undefined) this.#smallest.set(key, found);
    return found;
  }

  /** A valid value with its optional parts filled in, as far as that stays valid. */
  fullest(terms: readonly Term[] = this.root): unknown {
    const full = this.#grow(terms, 0, (count) => count - 1);
    return full !== undefined && this.fits(terms, full) ? full : this.smallest(terms);
  }

  /** A value that is likely to be valid, and another one each time. */
  random(terms: readonly Term[] = this.root): unknown {
    return this.#grow(terms, 0, (count) => {
      this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
      return Math.floor((this.#state / 2 ** 32) * count);
    });
  }

  /** Values at and just past each boundary of the schema. Every property has a turn before any has a second. */
  *variations(terms: readonly Term[], trail: string[] = []): Generator<Variation> {
    const key = this.reader.keyOf(terms);
    if (trail.filter((it) => it === key).length > 1 || trail.length > MAX_DEPTH) return;
    const ofReadings = this.reader
      .readings(terms)
      .flatMap((reading) => kindsOf(reading).kinds.map((kind) => this.variationsOf(reading, kind, [...trail, key])));
    yield* inTurn([...ofReadings, OF_EACH_KIND.map((value) => ({ value, path: [] })).values()]);
  }

  *variationsOf(reading: Reading, kind: Kind, trail: string[] = []): Generator<Variation> {
    for (const value of this.candidates(reading, kind)) yield { value, path: [] };
    if (literalsOf(reading)) return;
    if (kind === 'array') yield* this.#arrayVariations(reading, trail);
    if (kind !== 'object') return;
    const [base] = this.#objects(reading);
    if (!base) return;
    const { properties, others } = draftObject(reading, this.reader);
    for (const name of Object.keys(base)) yield { value: omit(base, name), path: [name] };
    const places = [...properties, [UNKNOWN_KEY, others ?? { terms: [[]] }] as const];
    yield* inTurn(
      places.map(([name, { terms }]) =>
        placed(this.variations(terms, trail), name, (value) => ({ ...base, [name]: value })),
      ),
    );
  }

  /** Values of one kind that are made to fit a reading, or that lie just outside it. */
  *candidates(reading: Reading, kind: Kind): Generator<unknown> {
    const literals = literalsOf(reading)?.filter((value) => kindOf(value) === kind);
    const suggested = reading.nodes.flatMap((node) => [
      ...(Array.isArray(node.examples) ? node.examples : []),
      node.default,
    ]);
    yield* literals ?? suggested.filter((value) => kindOf(value) === kind);
    if (literals?.length === 0) return;
    if (kind === 'string') yield* stringEdges(constraintsOf(reading, kind), this.seed);
    else if (kind === 'number') yield* numberEdges(constraintsOf(reading, kind));
    else if (kind === 'object') yield* this.#objects(reading);
    else if (kind === 'array') yield* this.#arrays(reading);
    else yield* kind === 'null' ? [null] : [false, true];
  }

  /** An array with `length` items, which differ from each other as far as they can. */
  arrayOf(reading: Reading, length: number): unknown[] | undefined {
    if (length > MAX_ARRAY_LENGTH) return undefined;
    const { positions, rest } = draftArray(reading, this.reader);
    const others = length > positions.length ? this.#distinct(rest, length - positions.length) : [];
    const items = Array.from({ length }, (_, index) =>
      positions[index] ? this.smallest(positions[index]) : others[(index - positions.length) % others.length],
    );
    return items.includes(undefined) || isHuge(items) ? undefined : items;
  }

  #distinct(terms: readonly Term[], count: number): unknown[] {
    const first = this.smallest(terms);
    if (count === 1 || first === undefined) return [first];
    const found = new Map([[JSON.stringify(first), first]]);
    const more = (index: number) =>
      typeof first === 'string' ? `${first}${index}` : typeof first === 'number' ? first + index : undefined;
    for (let index = 1; found.size < count && index < count + 20; index++) {
      const value = [more(index), index < 20 && this.#open.size < 4 ? this.random(terms) : undefined].find(
        (it) => it !== undefined && this.fits(terms, it),
      );
      if (value !== undefined) found.set(JSON.stringify(value), value);
    }
    return [...found.values()];
  }

  *#valid(terms: readonly Term[]): Generator<unknown> {
    for (const reading of this.reader.readings(terms)) {
      for (const kind of kindsOf(reading).kinds) {
        for (const value of this.candidates(reading, kind)) if (this.#fitsReading(terms, reading, value)) yield value;
      }
    }
  }

  #fitsReading(terms: readonly Term[], reading: Reading, value: unknown): boolean {
    const constraints = constraintsOf(reading, kindOf(value));
    const isIntricate = reading.choices.length > 0 || constraints.some(([, it]) => typeof it === 'object');
    if (typeof value === 'object' && value !== null) {
      const isMadeToFit =
        !isIntricate &&
        constraints.length === 0 &&
        !literalsOf(reading) &&
        !reading.nodes.some((it) => it.default ?? it.examples);
      return isMadeToFit || this.fits(terms, value);
    }
    if (isIntricate) return this.fits(terms, value);
    const plain = (node: SchemaObject) =>
      Object.fromEntries(
        Object.entries(node).filter(
          ([keyword, it]) =>
            ASSERTIONS.has(keyword) &&
            keyword !== '$ref' &&
            (typeof it !== 'object' || ['type', 'enum', 'const'].includes(keyword)),
        ),
      );
    const schema = { allOf: reading.nodes.map(plain) };
    const key = JSON.stringify(schema);
    if (!scalarValidators.has(key)) scalarValidators.set(key, new Validator(schema));
    return (scalarValidators.get(key) as Validator).accepts(value);
  }

  /** With what is required alone, then with each optional key, then with all: one of these meets most conditions. */
  *#objects(reading: Reading): Generator<JsonObject> {
    const { properties, others } = draftObject(reading, this.reader);
    const entriesOf = (isRequired: boolean) =>
      [...properties]
        .filter(([, it]) => it.isRequired === isRequired)
        .map(([name, { terms }]) => [name, this.smallest(terms)] as const);
    const required = entriesOf(true);
    if (required.some(([, value]) => value === undefined) || isHuge(required)) return;
    yield Object.fromEntries(required);
    const optional = entriesOf(false).filter(([, value]) => value !== undefined);
    const further = others
      ? ['a', 'b', 'c']
          .map((name) => [name, this.smallest(others.terms)] as const)
          .filter(([name, it]) => it !== undefined && !properties.has(name))
      : [];
    for (const added of [
      ...optional.slice(0, 50).map((entry) => [entry]),
      optional,
      further.slice(0, 1),
      [...optional, ...further],
    ]) {
      if (added.length > 0 && !isHuge(added)) yield Object.fromEntries([...required, ...added]);
    }
  }

  *#arrays(reading: Reading): Generator<unknown[]> {
    const { minItems, positions, constraints } = draftArray(reading, this.reader);
    const most = constraints.filter(([keyword]) => keyword === 'maxItems').map(([, limit]) => limit as number);
    for (const length of new Set([
      minItems,
      1,
      2,
      positions.length,
      ...most,
      ...most.map((it) => it + 1),
      Math.max(0, minItems - 1),
    ])) {
      const items = this.arrayOf(reading, length);
      if (items) yield items;
    }
  }

  *#arrayVariations(reading: Reading, trail: string[]): Generator<Variation> {
    const { minItems, positions, rest } = draftArray(reading, this.reader);
    yield* inTurn(
      [...positions, rest].map((terms, index) => {
        const base = this.arrayOf(reading, Math.max(minItems, index));
        return placed(base ? this.variations(terms, trail) : [], index, (value) =>
          Object.assign([...(base ?? [])], { [index]: value }),
        );
      }),
    );
    const items = this.arrayOf(reading, Math.max(minItems, 1));
    if (items) yield { value: [...items, items.at(-1)], path: [] };
  }

  /** `choose(count)` picks among `count` options, of which the last is the most. */
  #grow(terms: readonly Term[], depth: number, choose: (count: number) => number): unknown {
    const readings = depth > 3 || this.reader.isSpent ? [] : this.reader.readings(terms);
    const options = readings.flatMap((reading) => kindsOf(reading).kinds.map((kind) => ({ reading, kind })));
    const { reading, kind } = options.sort((a, b) => roomIn(a) - roomIn(b))[choose(options.length)] ?? {};
    if (!reading || !kind || !kindsOf(reading).isTyped) return this.smallest(terms);
    if (kind === 'object' && !literalsOf(reading)) {
      const wanted = [...draftObject(reading, this.reader).properties].filter(
        ([, { isRequired }]) => isRequired || choose(2) === 1,
      );
      return Object.fromEntries(
        wanted
          .map(([name, it]) => [name, this.#grow(it.terms, depth + 1, choose)])
          .filter(([, value]) => value !== undefined),
      );
    }
    if (kind === 'array' && !literalsOf(reading)) {
      const { minItems, positions, rest } = draftArray(reading, this.reader);
      if (minItems > 1 && positions.length === 0) return this.smallest(terms);
      const places = positions.length > 0 ? positions : minItems + choose(2) > 0 ? [rest] : [];
      return places.map((it) => this.#grow(it, depth + 1, choose)).filter((item) => item !== undefined);
    }
    const valid = [...this.candidates(reading, kind)].filter((value) => this.#fitsReading(terms, reading, value));
    return valid.length > 0 ? valid[valid.length - 1 - choose(valid.length)] : this.smallest(terms);
  }
}

/** How much a value of that kind can hold. A union's last branch is often the least, such as a deleted record. */
function roomIn({ reading, kind }: { reading: Reading; kind: Kind }): number {
  if (kind !== 'object') return kind === 'null' ? -1 : 0;
  return new Set(reading.nodes.flatMap((node) => Object.keys(node.properties ?? {}))).size;
}

function* placed(
  variations: Iterable<Variation>,
  key: string | number,
  put: (value: unknown) => unknown,
): Generator<Variation> {
  for (const { value, path } of variations) yield { value: put(value), path: [key, ...path] };
}
