import { distinctBy } from '../../base/lists.js';
import { LOCAL, resolver } from '../references.js';
import { isSchemaObject, type SchemaObject } from '../schema.js';
import { walkSchema } from '../walk.js';
import { type ArrayDraft, draftArray, mergeArrays } from './arrays.js';
import {
  draftObject,
  isPossible,
  mergeObjects,
  namesIn,
  type ObjectDraft,
  type PropertyDraft,
  separateObjects,
} from './objects.js';
import { constraintsOf, kindsOf, literalsOf, ownConstraints, Reader, type Reading } from './readings.js';
import {
  KINDS,
  type Kind,
  kindOf,
  type ObjectForm,
  type Property,
  positionField,
  REST_FIELD,
  type ScalarForm,
  type Shape,
  type Slot,
  type Term,
} from './shape.js';

/** A tool's input in normal form. */
export interface Normal {
  /** Providers take only a plain object here, so every branch of the root is merged into this one. */
  root: ObjectForm;
  /** Every key that is declared anywhere. */
  names: Set<string>;
  shapeCount: number;
}

/** What the dialects that a normal form is for do to a schema. */
export interface Wires {
  /** Whether a schema stands in for a part that is not shown. */
  isAbbreviation(schema: SchemaObject): boolean;
  mayRename(key: string): boolean;
}

/** Merging can be exponential, so it may cost only so much more than reading the schema. The rest is left opaque. */
const WORK = { base: 50_000, perNode: 100 };

/** The whole graph is built at once and in a fixed order, so that every process agrees on where its bound cut it short. */
export function normalise(schema: SchemaObject, wires: Wires): Normal {
  return new Normaliser(schema, wires).run();
}

class Normaliser {
  readonly #reader: Reader;
  readonly #shapes = new Map<string, Shape>();
  readonly #restLists = new Map<string, SchemaObject>();
  readonly #names = new Set<string>();
  readonly #isNeverRenamed: boolean;

  constructor(
    private readonly schema: SchemaObject,
    private readonly wires: Wires,
  ) {
    let nodes = 0;
    walkSchema(schema, (node) => {
      nodes++;
      for (const name of namesIn(node)) this.#names.add(name);
    });
    this.#reader = new Reader(resolver(schema), WORK.base + WORK.perNode * nodes);
    this.#isNeverRenamed = ![...this.#names].some(wires.mayRename);
  }

  run(): Normal {
    const reader = this.#reader;
    const readings = reader.readings([[this.schema]]).filter((reading) => kindsOf(reading).kinds.includes('object'));
    const drafts = (readings.length > 0 ? readings : reader.readings([[{ additionalProperties: false }]])).map(
      (reading) => {
        const draft = draftObject(reading, reader);
        const values = literalsOf(reading);
        return values ? { ...draft, constraints: [...draft.constraints, ['enum', values] as const] } : draft;
      },
    );
    const root = this.#object(mergeObjects(drafts, reader));
    for (const shape of this.#shapes.values()) this.#fill(shape);
    return { root, names: this.#names, shapeCount: this.#shapes.size };
  }

  #slot(terms: Term[]): Slot {
    const reader = this.#reader;
    const distinct = distinctBy(terms, (term) => reader.keyOf([term]));
    const essences = distinct.map((term) => reader.essence(term)).filter((term) => !term.includes(false));
    const key = reader.keyOf(essences);
    const written = distinct.flatMap((term) => reader.included(term)).filter(isSchemaObject);
    const name = written.find((node) => node.$ref)?.$ref?.slice(LOCAL.length);
    const shape = this.#shapes.get(key) ?? { terms: essences, name, scalars: [], objects: [], opaque: new Set() };
    this.#shapes.set(key, shape);
    const first = (keyword: string) => written.find((node) => node[keyword] !== undefined)?.[keyword];
    return {
      shape,
      source: distinct.length === 1 && distinct[0]?.length === 1 ? distinct[0][0] : undefined,
      title: first('title') as string | undefined,
      description: first('description') as string | undefined,
      default: first('default'),
    };
  }

  #fill(shape: Shape): void {
    const reader = this.#reader;
    const objects: ObjectDraft[] = [];
    const arrays: ArrayDraft[] = [];
    const isFree = (terms: Term[]) => terms.some((term) => reader.essence(term).length === 0);
    const readings = reader.readings(shape.terms);
    for (const reading of readings) {
      const { kinds, isTyped } = kindsOf(reading);
      const literals = literalsOf(reading);
      for (const kind of kinds) {
        const values = literals?.filter((value) => kindOf(value) === kind);
        if (values?.length === 0) continue;
        if (kind !== 'object' && kind !== 'array') {
          const isShown = isTyped || values || ownConstraints(reading, kind).length > 0;
          if (isShown) shape.scalars.push(scalarOf(reading, kind, values));
          else shape.opaque.add(kind);
        } else if (values || reader.isSpent || reading.nodes.some(this.wires.isAbbreviation)) shape.opaque.add(kind);
        else if (kind === 'object') objects.push(...[draftObject(reading, reader)].filter(isPossible));
        else arrays.push(draftArray(reading, reader));
      }
    }
    if (objects.some(({ properties, others }) => properties.size === 0 && others && isFree(others.terms)))
      shape.opaque.add('object');
    if (arrays.some(({ positions, rest }) => positions.length === 0 && isFree(rest))) shape.opaque.add('array');
    shape.opaque = new Set(KINDS.filter((kind) => shape.opaque.has(kind)));

    const shown = shape.scalars.filter(({ type }) => !shape.opaque.has(type === 'integer' ? 'number' : type));
    shape.scalars = distinctBy(shown, (form) => form.type === 'null' || JSON.stringify(form));
    if (!shape.opaque.has('object'))
      shape.objects = separateObjects(objects, reader, this.#isNeverRenamed).map((it) => this.#object(it));
    if (!shape.opaque.has('array') && arrays.length > 0) this.#array(shape, mergeArrays(arrays));

    const open = shape.scalars.filter((form) => !form.values).map(({ type }) => type.replace('integer', 'number'));
    const overlaps =
      new Set(open).size < open.length || (shape.objects.length > 0 && shape.objects.length < objects.length);
    shape.isExclusive = overlaps && readings.some((reading) => reading.choices.length > 0);
  }

  #property({ terms, isRequired, isLoose }: PropertyDraft): Property {
    return { ...this.#slot(terms), isRequired, isLoose };
  }

  #object({ properties, isClosed, others, description, constraints }: ObjectDraft): ObjectForm {
    for (const name of properties.keys()) this.#names.add(name);
    return {
      properties: new Map([...properties].map(([name, property]) => [name, this.#property(property)])),
      isClosed,
      others: others && this.#property(others),
      description,
      constraints,
    };
  }

  #array(shape: Shape, { positions, rest, minItems, description, constraints }: ArrayDraft): void {
    if (positions.length === 0) {
      shape.list = { items: this.#slot(rest), description, constraints };
      return;
    }
    const properties = new Map(
      positions.map((terms, index) => [positionField(index), { terms, isRequired: index < minItems, isLoose: false }]),
    );
    if (rest.length > 0)
      properties.set(REST_FIELD, { terms: [[this.#listOf(rest)]], isRequired: false, isLoose: false });
    shape.tuple = {
      positions: positions.map((terms) => this.#slot(terms)),
      rest: rest.length > 0 ? this.#slot(rest) : undefined,
      fields: this.#object({ properties, isClosed: true, constraints: [], readings: [] }),
      description,
      constraints,
    };
  }

  #listOf(terms: Term[]): SchemaObject {
    const key = this.#reader.keyOf(terms);
    const items = this.#reader.unionOf(terms);
    const list: SchemaObject = this.#restLists.get(key) ?? { type: 'array', description: 'Any further items.', items };
    this.#restLists.set(key, list);
    return list;
  }
}

function scalarOf(
  reading: Reading,
  kind: Exclude<Kind, 'object' | 'array'>,
  values: unknown[] | undefined,
): ScalarForm {
  if (kind === 'null') return { type: kind, constraints: [] };
  const { isTyped, isInteger } = kindsOf(reading);
  const isWhole = kind === 'number' && (isTyped ? isInteger : values?.every(Number.isInteger));
  return {
    type: isWhole ? 'integer' : kind,
    values,
    isConst: values && reading.nodes.some((node) => 'const' in node),
    description: reading.description,
    constraints: constraintsOf(reading, kind),
  };
}
