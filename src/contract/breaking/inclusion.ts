import { canonicalJson, getOwn, isObject } from '../../catalog/json.js';
import { DEMANDS, showProblems } from '../../catalog/problems.js';
import { composition, isSchemaObject, type Schema, type SchemaObject } from '../../catalog/schema.js';
import type { Validator } from '../../catalog/validator.js';
import { draftArray } from '../../dialects/shapes/arrays.js';
import { draftObject, type ObjectDraft, schemasFor } from '../../dialects/shapes/objects.js';
import { kindsOf, literalsOf, type Reading } from '../../dialects/shapes/readings.js';
import { type Kind, kindOf, type Term } from '../../dialects/shapes/shape.js';
import { sketch } from '../../dialects/wire/words.js';
import { omit } from '../samples/edits.js';
import { Sampler } from '../samples/sampler.js';
import { take } from '../samples/sequences.js';
import { type Gap, type GapKind, inside } from './gap.js';
import { Assumptions, idMaker, sameness } from './sameness.js';
import { allowsKind, shortfallsOf } from './scalar-gaps.js';

/** Values of one kind, in one reading of the schema that is to be included. */
interface Case {
  reading: Reading;
  kind: Kind;
}

const MOST_STEPS = 100_000;
const MOST_SUSPECTS = 150;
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
export class Inclusion {
  readonly #inner: Sampler;
  readonly #outer: Sampler;
  readonly #same: ReturnType<typeof sameness>;
  readonly #assumptions = new Assumptions();
  readonly #known = new Map<string, Gap[]>();
  readonly #idOf = idMaker();
  #steps = 0;

  constructor(inner: Validator, outer: Validator) {
    this.#inner = new Sampler(inner);
    this.#outer = new Sampler(outer);
    this.#same = sameness(inner.resolve, outer.resolve);
  }

  gaps(): Gap[] {
    return this.#ofTerms(this.#inner.root, this.#outer.validator.schema);
  }

  /** A value that the inner schema accepts and the outer refuses, at the gap's own place if there is one. */
  witness(gap: Gap): { value: unknown } | undefined {
    const [inner, outer] = [this.#inner.validator, this.#outer.validator];
    for (const value of take(gap.suspects(), 20 * MOST_SUSPECTS))
      if (inner.accepts(value) && !outer.accepts(value)) return { value };
    return undefined;
  }

  #ofTerms(terms: readonly Term[], schema: Schema | undefined): Gap[] {
    if (schema === undefined || schema === true) return [];
    const { reader } = this.#inner;
    if (terms.every((term) => term.some((it) => it === false || this.#same(it, schema)))) return [];
    const fact = `${reader.keyOf(terms)} ${this.#idOf(schema)}`;
    const attempt = () => reader.readings(terms).flatMap((reading) => this.#ofReading(reading, schema));
    const gaps = this.#known.get(fact) ?? this.#assumptions.prove(fact, [], attempt, (found) => found.length === 0);
    if (gaps.length > 0) this.#known.set(fact, distinct(gaps));
    return this.#known.get(fact) ?? [];
  }

  #ofReading(reading: Reading, schema: Schema): Gap[] {
    const literals = literalsOf(reading);
    return kindsOf(reading).kinds.flatMap((kind) => {
      const values =
        literals?.filter((it) => kindOf(it) === kind) ??
        (kind === 'null' ? [null] : kind === 'boolean' ? [false, true] : undefined);
      return values
        ? values.flatMap((value) => this.#ofValue(value, reading, schema))
        : this.#ofCase({ reading, kind }, schema);
    });
  }

  #ofValue(value: unknown, reading: Reading, schema: Schema): Gap[] {
    const [problem] = this.#outer.validator.problems(value, schema);
    if (!problem || !this.#inner.fits([reading.nodes], value)) return [];
    const isListed = literalsOf(reading) && /must be (one of |"|-?\d|true|false)/.test(problem.message);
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
        suspects: () => [value],
      },
    ];
  }

  #gap(subject: Case, demanding: Schema, kind: GapKind, demand: string): Gap {
    const [inner, outer] = [this.#inner, this.#outer];
    function* suspects() {
      const { reading } = subject;
      // Held to both schemas' constraints at once, a value lies at the boundaries of each.
      const bounds = isSchemaObject(demanding)
        ? Object.fromEntries(Object.entries(demanding).filter(([, it]) => typeof it === 'number'))
        : {};
      const theirs = take(outer.variations([[demanding]]), MOST_SUSPECTS);
      const ours = take(inner.variationsOf(reading, subject.kind), MOST_SUSPECTS);
      const both = take(
        inner.variationsOf({ ...reading, nodes: [...reading.nodes, bounds] }, subject.kind),
        MOST_SUSPECTS,
      );
      for (const source of [theirs, ours, both]) {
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
      suspects,
    };
  }

  #ofCase(subject: Case, node: Schema | undefined): Gap[] {
    if (node === undefined || node === true) return [];
    const { reading, kind } = subject;
    const gap = (gapKind: GapKind, demand: string) => this.#gap(subject, node, gapKind, demand);
    if (node === false) return [gap('key', 'be left out')];
    if (reading.nodes.some((it) => this.#same(it, node))) return [];
    if (this.#steps++ > MOST_STEPS) return [gap('undecided', 'fit a schema that is too intricate to compare')];
    if (!allowsKind(node, kind)) return [gap('type', DEMANDS.type?.(node.type as never) as string)];

    const { resolve } = this.#outer.validator;
    const isOpaqueMet = (keywords: string[]) => {
      const pick = (it: SchemaObject) =>
        Object.fromEntries(keywords.filter((keyword) => keyword in it).map((keyword) => [keyword, it[keyword]]));
      const bothHold =
        keywords[0] === 'if' && [node.then, node.else].every((it) => this.#ofCase(subject, it).length === 0);
      return bothHold || reading.nodes.some((it) => this.#same(pick(it), pick(node)));
    };
    const opaque = OPAQUE.filter(
      ([of, ...keywords]) => (of ?? kind) === kind && (keywords[0] as string) in node && !isOpaqueMet(keywords),
    );
    return [
      ...shortfallsOf(reading, kind, node).map(([gapKind, demand]) => gap(gapKind, demand)),
      ...[node.$ref === undefined ? true : resolve(node.$ref), ...(node.allOf ?? [])].flatMap((part) =>
        this.#ofCase(subject, part),
      ),
      ...(kind === 'object' ? this.#ofObject(subject, node) : kind === 'array' ? this.#ofArray(subject, node) : []),
      ...this.#ofUnion(subject, node, 'anyOf'),
      ...this.#ofUnion(subject, node, 'oneOf'),
      ...opaque.map(([, keyword = '']) =>
        gap(
          'undecided',
          `meet ${keyword} ${sketch(keyword === 'dependentSchemas' ? { [keyword]: node[keyword] } : node[keyword], resolve)}`,
        ),
      ),
    ];
  }

  #ofUnion(subject: Case, node: SchemaObject, keyword: 'anyOf' | 'oneOf'): Gap[] {
    const branches = node[keyword];
    if (!branches) return [];
    const possible = branches.filter((branch) => !this.#excludes(subject, branch));
    if (possible.length === 0)
      return [
        this.#gap(subject, node, 'type', `fit ${sketch({ [keyword]: branches }, this.#outer.validator.resolve)}`),
      ];
    const tried = possible.map((branch) => this.#ofCase(subject, branch));
    const [nearest = []] = tried.toSorted((a, b) => a.length - b.length);
    // Several branches together may cover what none does alone, so only a witness settles it.
    if (nearest.length > 0)
      return possible.length === 1
        ? nearest
        : [...nearest, this.#gap(subject, node, 'undecided', 'fit one of its forms')].map(unsure);
    const rivals = possible.filter((_, index) => index !== tried.indexOf(nearest));
    const wasRival = (branch: Schema) =>
      subject.reading.choices.some(([union, chosen]) =>
        union.some((it, index) => index !== chosen && this.#same(it, branch)),
      );
    return keyword === 'anyOf' || rivals.every(wasRival)
      ? []
      : [this.#gap(subject, node, 'undecided', 'fit exactly one of its forms')];
  }

  /** Whether no value of the case can fit `branch`, by its type, a tag, or a key that one needs and the other refuses. */
  #excludes({ reading, kind }: Case, branch: Schema): boolean {
    const [inner, outer] = [this.#inner.reader, this.#outer.reader];
    const tagsOf = (terms: Term[], reader: typeof inner) => reader.readings(terms).map(literalsOf);
    return outer.readings([[branch]]).every((other) => {
      if (!kindsOf(other).kinds.includes(kind) || literalsOf(other)?.every((it) => kindOf(it) !== kind)) return true;
      if (kind !== 'object') return false;
      const [ours, theirs] = [draftObject(reading, inner), draftObject(other, outer)];
      const needsRefused = (a: ObjectDraft, b: ObjectDraft) =>
        b.isClosed && [...a.properties].some(([name, it]) => it.isRequired && !b.properties.has(name));
      const isTagged = [...ours.properties].some(([name, property]) => {
        const rival = theirs.properties.get(name);
        if (!rival || !(property.isRequired || rival.isRequired)) return false;
        const [a, b] = [tagsOf(property.terms, inner), tagsOf(rival.terms, outer)];
        const taken = new Set(b.flat().map(canonicalJson));
        return ![...a, ...b].includes(undefined) && !a.flat().some((it) => taken.has(canonicalJson(it)));
      });
      return isTagged || needsRefused(ours, theirs) || needsRefused(theirs, ours);
    });
  }

  #ofArray(subject: Case, node: SchemaObject): Gap[] {
    const { reading } = subject;
    const { positions, rest, minItems } = draftArray(reading, this.#inner.reader);
    const most = Math.min(...reading.nodes.map((it) => it.maxItems ?? Number.POSITIVE_INFINITY));
    const length = Math.max(positions.length, node.prefixItems?.length ?? 0) + 1;
    // Holding every further item to `unevaluatedItems` asks more than it does, which errs on the side of a gap.
    return Array.from({ length: Math.min(length, most) }, (_, index) => index).flatMap((index) => {
      const holders = (value: unknown) =>
        [this.#inner.arrayOf(reading, Math.max(minItems, index))]
          .filter((it) => it !== undefined)
          .map((items) => Object.assign(items, { [index]: value }));
      const stated = node.prefixItems?.[index] ?? node.items;
      const gaps = this.#ofTerms(positions[index] ?? rest, stated ?? node.unevaluatedItems);
      return gaps.map((gap) => inside(stated === undefined ? unsure(gap) : gap, index, holders));
    });
  }

  #ofObject(subject: Case, node: SchemaObject): Gap[] {
    const { reading } = subject;
    const draft = draftObject(reading, this.#inner.reader);
    const others: Term[] = draft.isClosed ? [] : (draft.others?.terms ?? [[]]);
    const bases = () =>
      [...take(this.#inner.candidates(reading, 'object'), 60)]
        .filter(isObject)
        .filter((it) => this.#inner.fits([reading.nodes], it))
        .slice(0, 4);
    const at =
      (name: string, key = name) =>
      (gap: Gap) =>
        inside(gap, name, (value) => bases().map((base) => ({ ...base, [key]: value })));
    const about = (name: string, kind: GapKind, demand: string, suspects: Gap['suspects']): Gap => ({
      kind,
      path: [name],
      demand,
      demanding: [getOwn(node.properties, name), node].find(isSchemaObject),
      lacking: [draft.properties.get(name)?.terms[0]?.[0], reading.nodes[0]].find(isSchemaObject),
      suspects,
    });
    const isRequired = (name: string) => draft.properties.get(name)?.isRequired === true;
    const gaps = (node.required ?? [])
      .filter((name) => !isRequired(name))
      .map((name) => about(name, 'required', 'be present', () => bases().map((base) => omit(base, name))));

    const leftover = this.#unevaluated(subject, node);
    for (const name of new Set([...draft.properties.keys(), ...Object.keys(node.properties ?? {})])) {
      const terms = draft.properties.get(name)?.terms ?? others;
      const stated = schemasFor(node, name);
      const found = (stated.length > 0 ? stated : [leftover(name)])
        .flatMap((schema) => this.#ofTerms(terms, schema))
        .map(at(name));
      const suspects = function* () {
        for (const gap of found) yield* take(gap.suspects(), 20);
      };
      const isRefused = stated.length > 0 ? stated.includes(false) : leftover(name) === false;
      const wasFree =
        !draft.properties.has(name) && terms.some((term) => this.#inner.reader.essence(term).length === 0);
      if (found.length > 0 && isRefused) gaps.push(about(name, 'key', 'be left out', suspects));
      else if (found.length > 0 && wasFree) gaps.push(about(name, 'claimed', 'fit its schema', suspects));
      else gaps.push(...found);
    }

    const patterns = Object.keys(node.patternProperties ?? {});
    const twin = reading.nodes.find(
      (it) =>
        patterns.length > 0 &&
        Object.keys(it.patternProperties ?? {})
          .sort()
          .join() === patterns.toSorted().join(),
    );
    const orOthers = (schema: Schema | undefined) => (schema === undefined || draft.isClosed ? others : [[schema]]);
    const further = [
      ...patterns.flatMap((pattern) => {
        const key = this.#outer.smallest([[{ type: 'string', pattern }]]) as string | undefined;
        return this.#ofTerms(orOthers(twin?.patternProperties?.[pattern]), node.patternProperties?.[pattern])
          .map(twin ? (it) => it : unsure)
          .map(at('*', key));
      }),
      ...this.#ofTerms(orOthers(twin?.additionalProperties), node.additionalProperties ?? leftover(undefined)).map(
        at('*', 'further_key'),
      ),
    ];

    const needs = (it: SchemaObject, name: string, needed: string) =>
      getOwn(it.dependentRequired, name)?.includes(needed);
    const unmet = Object.entries(node.dependentRequired ?? {}).flatMap(([name, all]) =>
      all
        .filter(
          (needed) =>
            !isRequired(needed) &&
            !(draft.isClosed && !draft.properties.has(name)) &&
            !reading.nodes.some((it) => needs(it, name, needed)),
        )
        .map((needed) => this.#gap(subject, node, 'undecided', `have ${needed} where it has ${name}`)),
    );
    return [...gaps, ...further, ...unmet];
  }

  /** Makes the function that gives what `unevaluatedProperties` asks of a key, unless a part is sure to evaluate it. */
  #unevaluated(subject: Case, node: SchemaObject): (name: string | undefined) => Schema | undefined {
    if (node.unevaluatedProperties === undefined || node.additionalProperties !== undefined) return () => undefined;
    const [inner, outer] = [this.#inner.validator, this.#outer.validator];
    const sure = new Set([node]);
    for (const part of sure) {
      const branches = [...(part.anyOf ?? []), ...(part.oneOf ?? [])].filter(
        (it) => this.#ofCase(subject, it).length === 0,
      );
      for (const it of [part.$ref && outer.resolve(part.$ref), ...(part.allOf ?? []), ...branches])
        if (isSchemaObject(it)) sure.add(it);
    }
    const evaluates = (name: string | undefined) => (part: SchemaObject) =>
      name === undefined ? part.additionalProperties !== undefined : schemasFor(part, name).length > 0;
    // A key that got past the inner schema's own closing did so through one of its parts, and so it does through that part's twin.
    const closer = subject.reading.nodes.find(
      (it) => it.unevaluatedProperties === false && it.additionalProperties === undefined,
    );
    const [ours, theirs] = [closer ? composition(closer, inner.resolve) : [], composition(node, outer.resolve)];
    const conditions = (parts: SchemaObject[]) =>
      parts
        .filter((it) => it.if !== undefined || it.dependentSchemas)
        .map(({ if: when, then, else: otherwise, dependentSchemas }) =>
          JSON.parse(JSON.stringify({ if: when, then, else: otherwise, dependentSchemas })),
        );
    const branches = (parts: SchemaObject[]) => parts.flatMap((it) => [...(it.anyOf ?? []), ...(it.oneOf ?? [])]);
    const hasTwin = (among: Schema[]) => (it: Schema) => among.some((other) => this.#same(it, other));
    const isChosen = (it: Schema) => subject.reading.nodes.includes(it as SchemaObject);
    const rivals = branches(ours).filter(
      (it) => !isChosen(it) && !subject.reading.choices.some(([union]) => union.includes(it)),
    );
    const areConditionsKept = closer && conditions(ours).every(hasTwin(conditions(theirs)));
    return (name) => {
      if ([...sure].some(evaluates(name))) return undefined;
      const isOwn = subject.reading.nodes.some(evaluates(name));
      const naming = rivals.filter((it) => isSchemaObject(it) && composition(it, inner.resolve).some(evaluates(name)));
      return name !== undefined && !isOwn && areConditionsKept && naming.every(hasTwin(branches(theirs)))
        ? undefined
        : node.unevaluatedProperties;
    };
  }
}

function unsure(gap: Gap): Gap {
  return gap.kind === 'claimed' ? gap : { ...gap, isUnsure: true };
}

/** Gaps with one place and one demand are one gap, with the suspects of all. */
function distinct(gaps: Gap[]): Gap[] {
  const groups = new Map<string, Gap[]>();
  for (const gap of gaps) {
    const key = JSON.stringify([gap.kind, gap.path, gap.demand]);
    groups.set(key, [...(groups.get(key) ?? []), gap]);
  }
  return [...groups.values()].slice(0, 50).map((group) => ({
    ...(group.find((gap) => !gap.isUnsure) ?? (group[0] as Gap)),
    *suspects() {
      for (const gap of group) yield* gap.suspects();
    },
  }));
}
