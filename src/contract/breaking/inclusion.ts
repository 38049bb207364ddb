import { canonicalJson } from '../../base/json.js';
import { sketch } from '../../dialects/wire/words.js';
import { includedIn } from '../../schema/applies.js';
import { kindsOf, literalsOf, type Reading } from '../../schema/normal-form/readings.js';
import { type Kind, kindOf, type Term } from '../../schema/normal-form/shape.js';
import { CONSTRAINT_PHRASES, showProblems } from '../../schema/problems.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import type { Validator } from '../../schema/validator.js';
import { Sampler } from '../samples/sampler.js';
import { take } from '../samples/sequences.js';
import { arrayGaps } from './array-gaps.js';
import { Assumptions, equivalenceTest, idMaker } from './equivalence.js';
import { distinct, type Gap, type GapKind, identityOf, unfold } from './gap.js';
import { objectGaps } from './object-gaps.js';
import type { Case, Prover } from './prover.js';
import { allowsKind, shortfallsOf } from './scalar-gaps.js';
import { scalarJudge } from './scalar-judge.js';
import { unionGaps } from './union-gaps.js';

const MAX_STEPS = 600_000;
export const TOO_COMPLEX = 'fit a schema that is too intricate to compare';
const MAX_SUSPECTS = 150;
/** Keywords that are only known to hold where the other schema has the very same ones. */
const OPAQUE: [Kind | undefined, ...string[]][] = [
  [undefined, 'not'],
  [undefined, 'if', 'then', 'else'],
  ['array', 'contains', 'minContains', 'maxContains'],
  ['object', 'propertyNames'],
  ['object', 'dependentSchemas'],
];

/**
 * Tries to prove that every value of the `inner` schema is one of the `outer`, by showing each of the outer's demands
 * to be met. What it cannot show is a gap, so no gaps means that no counterexample exists.
 */
export class Inclusion implements Prover {
  readonly inner: Sampler;
  readonly outer: Sampler;
  readonly same: ReturnType<typeof equivalenceTest>;
  readonly #assumptions = new Assumptions();
  readonly #failing = new Map<string, Gap>();
  readonly #idOf = idMaker();
  readonly #failed = new WeakMap<Reading, Map<string, Gap[]>>();
  readonly #judges: Record<'inner' | 'outer', ReturnType<typeof scalarJudge>>;
  #steps = 0;

  constructor(inner: Validator, outer: Validator) {
    this.inner = new Sampler(inner);
    this.outer = new Sampler(outer);
    this.same = equivalenceTest(inner.resolve, outer.resolve);
    this.#judges = { inner: scalarJudge(inner.resolve), outer: scalarJudge(outer.resolve) };
  }

  /** Whether the last search for gaps was cut short, so that it may have missed some. */
  get isSpent(): boolean {
    return this.#steps > MAX_STEPS;
  }

  /** Other roots than the validators' own may be given. What was proved of the parts that they share is kept. */
  gaps(inner: Schema = this.inner.validator.schema, outer: Schema = this.outer.validator.schema): Gap[] {
    this.#steps = 0;
    this.#renew();
    return unfold(this.ofTerms([[inner]], outer));
  }

  /** A value that the inner schema accepts and the outer refuses, at the gap's own place if there is one. */
  witness(gap: Gap, inner: Schema, outer: Schema): { value: unknown } | undefined {
    this.#renew();
    for (const value of take(gap.suspects(), 20 * MAX_SUSPECTS))
      if (this.inner.validator.accepts(value, inner) && !this.outer.validator.accepts(value, outer)) return { value };
    return undefined;
  }

  #renew(): void {
    for (const { reader } of [this.inner, this.outer]) reader.renew();
  }

  /** Nothing if the schema is met, or else one gap that stands for all. */
  ofTerms(terms: readonly Term[], schema: Schema | undefined): Gap[] {
    if (schema === undefined || schema === true) return [];
    const { reader } = this.inner;
    if (terms.every((term) => term.some((it) => it === false || this.same(it, schema)))) return [];
    const attempt = () => distinct(reader.readings(terms).flatMap((reading) => this.#ofReading(reading, schema)));
    if (schema === false) {
      const gaps = attempt();
      return [gaps.find(({ kind }) => kind === 'key') ?? gaps].flat();
    }
    const id = `${reader.keyOf(terms)} ${this.#idOf(schema)}`;
    const known = this.#failing.get(id);
    if (known) return [known];
    if (this.#assumptions.prove(id, true, () => attempt().length === 0, Boolean)) return [];

    // The first attempt took the parts around this one for sound. A second, once they are known, finds all.
    let gaps: Gap[] | undefined;
    const [ours, theirs] = [terms.flat(), [schema]].map(referencesOf);
    const gap: Gap = {
      kind: 'undecided',
      path: [],
      demand: 'fit its schema',
      via: ours !== theirs ? id : ours ? '' : undefined,
      part: { id, gaps: () => (gaps ??= attempt()), hold: (values) => values },
      *suspects() {
        for (const below of unfold([gap])) yield* take(below.suspects(), MAX_SUSPECTS);
      },
    };
    this.#failing.set(id, gap);
    return [gap];
  }

  #ofReading(reading: Reading, schema: Schema): Gap[] {
    const literals = literalsOf(reading);
    return kindsOf(reading).kinds.flatMap((kind) => {
      const values =
        literals?.filter((it) => kindOf(it) === kind) ??
        (kind === 'null' ? [null] : kind === 'boolean' ? [false, true] : undefined);
      return values
        ? values.flatMap((value) => this.#ofValue(value, reading, schema))
        : this.ofCase({ reading, kind }, schema);
    });
  }

  #ofValue(value: unknown, reading: Reading, schema: Schema): Gap[] {
    const hasParts = typeof value === 'object' && value !== null;
    const [problem] = hasParts ? this.outer.validator.problems(value, schema) : this.#judges.outer(value, schema);
    const isPossible = () =>
      hasParts
        ? this.inner.fits([reading.nodes], value)
        : reading.nodes.every((node) => this.#judges.inner(value, node).length === 0);
    if (!problem || !isPossible()) return [];
    const isListed = literalsOf(reading) && problem.listsValues;
    const kind = value === null ? 'null' : isListed ? 'enum' : problem.keyword === 'type' ? 'type' : 'bound';
    const demand =
      problem.path.length === 0 && problem.message.startsWith('must ')
        ? problem.message.slice('must '.length)
        : `meet this: ${showProblems([problem], 'it')}`;
    return [
      {
        kind,
        path: [],
        demand,
        demanding: isSchemaObject(schema) ? schema : undefined,
        lacking: reading.nodes[0],
        identity: canonicalJson(value),
        suspects: () => [value],
      },
    ];
  }

  gap(subject: Case, demanding: Schema, kind: GapKind, demand: string): Gap {
    const [inner, outer] = [this.inner, this.outer];
    function* suspects() {
      const { reading } = subject;
      // Held to both schemas' constraints at once, a value lies at the boundaries of each.
      const bounds = isSchemaObject(demanding)
        ? Object.fromEntries(Object.entries(demanding).filter(([, it]) => typeof it === 'number'))
        : {};
      const theirs = take(outer.variations([[demanding]]), MAX_SUSPECTS);
      const ours = take(inner.variationsOf(reading, subject.kind), MAX_SUSPECTS);
      const both = take(
        inner.variationsOf({ ...reading, nodes: [...reading.nodes, bounds] }, subject.kind),
        MAX_SUSPECTS,
      );
      const banned = isSchemaObject(demanding) && demanding.not ? outer.variations([[demanding.not]]) : [];
      for (const source of [theirs, ours, both, take(banned, MAX_SUSPECTS)]) {
        for (const { value } of source)
          if (inner.fits([reading.nodes], value) && !outer.validator.accepts(value, demanding)) yield value;
      }
    }
    return {
      kind,
      path: [],
      demand,
      demanding: isSchemaObject(demanding) ? demanding : undefined,
      lacking: subject.reading.nodes[0],
      isWhole: kind === 'undecided' || (kind === 'type' && ['object', 'array'].includes(subject.kind)),
      identity: `${subject.kind} ${identityOf(...subject.reading.nodes)} ${identityOf(demanding)}`,
      suspects,
    };
  }

  ofCase(subject: Case, node: Schema | undefined): Gap[] {
    if (node === undefined || node === true) return [];
    // Only failures are kept, as a success may rest on an assumption that is withdrawn later.
    const failed = this.#failed.get(subject.reading) ?? new Map<string, Gap[]>();
    const key = `${subject.kind} ${this.#idOf(node)}`;
    const gaps = failed.get(key) ?? distinct(this.#ofKeywords(subject, node));
    if (gaps.length > 0) this.#failed.set(subject.reading, failed.set(key, gaps));
    return gaps;
  }

  #ofKeywords(subject: Case, node: SchemaObject | false): Gap[] {
    const { reading, kind } = subject;
    const gap = (gapKind: GapKind, demand: string) => this.gap(subject, node, gapKind, demand);
    if (node === false) return [gap('key', 'be left out')];
    if (reading.nodes.some((it) => this.same(it, node))) return [];
    this.#steps += reading.nodes.length + 1;
    if (this.isSpent) return [gap('undecided', TOO_COMPLEX)];
    if (!allowsKind(node, kind)) return [gap('type', CONSTRAINT_PHRASES.type?.(node.type as never) as string)];

    const { resolve } = this.outer.validator;
    const isOpaqueMet = (keywords: string[]) => {
      const pick = (it: SchemaObject) =>
        Object.fromEntries(keywords.filter((keyword) => keyword in it).map((keyword) => [keyword, it[keyword]]));
      const bothHold =
        keywords[0] === 'if' && [node.then, node.else].every((it) => this.ofCase(subject, it).length === 0);
      return bothHold || reading.nodes.some((it) => this.same(pick(it), pick(node)));
    };
    const opaque = OPAQUE.filter(
      ([of, ...keywords]) => (of ?? kind) === kind && (keywords[0] as string) in node && !isOpaqueMet(keywords),
    );
    return [
      ...shortfallsOf(reading, kind, node).map(([gapKind, demand]) => gap(gapKind, demand)),
      ...includedIn(node, resolve).flatMap((part) => this.ofCase(subject, part)),
      ...(kind === 'object' ? objectGaps(this, subject, node) : kind === 'array' ? arrayGaps(this, subject, node) : []),
      ...unionGaps(this, subject, node, 'anyOf'),
      ...unionGaps(this, subject, node, 'oneOf'),
      ...opaque.map(([, keyword = '']) =>
        gap(
          'undecided',
          `meet ${keyword} ${sketch(keyword === 'dependentSchemas' ? { [keyword]: node[keyword] } : node[keyword], resolve)}`,
        ),
      ),
    ];
  }
}

/** The references that these schemas are, or are a union of. */
function referencesOf(schemas: Schema[]): string {
  const refs = (node: Schema): string[] =>
    isSchemaObject(node)
      ? [node.$ref ?? [], [node.allOf, node.anyOf, node.oneOf].flatMap((parts) => parts?.flatMap(refs) ?? [])].flat()
      : [];
  return [...new Set(schemas.flatMap(refs))].sort().join();
}
