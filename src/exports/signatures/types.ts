// Schemas as a graph of TypeScript types. It is unfolded on demand, since one result of Stripe's leads to a thousand schemas.
import { distinctBy } from '../../base/lists.js';
import { literal, stringLiteral } from '../../base/typescript.js';
import { listOf } from '../../base/words.js';
import { branchesOf } from '../../schema/applies.js';
import { draftArray } from '../../schema/normal-form/arrays.js';
import { draftObject, isPossible, type ObjectDraft, separateObjects } from '../../schema/normal-form/objects.js';
import { kindsOf, literalsOf, Reader, type Reading } from '../../schema/normal-form/readings.js';
import type { Kind, Term } from '../../schema/normal-form/shape.js';
import { LOCAL, resolver } from '../../schema/references.js';
import { isSchemaObject, type SchemaObject, type Schemas } from '../../schema/schema.js';

/** The type that stands for what is left out. */
export const OMITTED = 'Omitted';

const MAX_WORK = 200_000;
/** Of lists and maps that hold each other directly, which are unfolded at once. */
const MAX_DEPTH = 12;
const MAX_POSITIONS = 20;
const MAX_LITERAL = 200;

/** A union. */
export interface Type {
  /** Such as `string` and `null`. */
  keywords: string[];
  literals: string[];
  compounds: Compound[];
}

/** An object or an array. Those that are alike are one, whichever tools they belong to. */
export interface Compound {
  kind: 'object' | 'array';
  /** What to call it if it is used twice. */
  name: string;
  fields: Field[];
  positions: { type: Type; isRequired: boolean }[];
  /** Of other keys, or of further items. */
  rest?: Type;
  note?: string;
}

export interface Field {
  key: string;
  isRequired: boolean;
  unfold(): { type: Type; nodes: SchemaObject[] };
}

/** Reads one input or output. */
export class TypeReader {
  readonly #reader: Reader;
  /** Those that lead to this schema's own definitions, whose names mean something else in another. */
  readonly #local = new Map<string, Compound>();
  #depth = 0;

  constructor(
    root: SchemaObject,
    shared: Schemas,
    private readonly known: Map<string, Compound>,
  ) {
    this.#reader = new Reader(resolver(root, shared), MAX_WORK);
  }

  /** `name` is for compounds that no definition names. */
  read(terms: Term[], name: string): { type: Type; nodes: SchemaObject[] } {
    const reader = this.#reader;
    if (reader.isSpent || this.#depth > MAX_DEPTH) return { type: only(OMITTED), nodes: [] };
    const readings = reader.readings(distinctBy(terms, (term) => reader.keyOf([term])));
    const nodes = readings.flatMap((reading) => reading.nodes);
    const [keywords, literals, compounds] = [new Set<string>(), new Set<string>(), new Set<Compound>()];
    const objects: ObjectDraft[] = [];
    for (const reading of readings) {
      const values = literalsOf(reading);
      const kinds = values ? [] : statedKinds(reading);
      if (!kinds) return { type: only('unknown'), nodes };
      for (const value of values ?? []) literals.add(literalType(value));
      for (const kind of kinds) {
        if (kind === 'object') objects.push(draftObject(reading, reader));
        else if (kind === 'array') compounds.add(this.#array(reading, name));
        else keywords.add(kind === 'number' && kindsOf(reading).isInteger ? 'integer' : kind);
      }
    }
    for (const draft of separateObjects(objects.filter(isPossible), reader, true))
      compounds.add(this.#object(draft, name));
    return { type: { keywords: [...keywords], literals: [...literals], compounds: [...compounds] }, nodes };
  }

  #object(draft: ObjectDraft, fallback: string): Compound {
    const { properties, others, readings } = draft;
    const note = choiceOfKeys(draft);
    const name = (readings.length === 1 && this.#nameOf(readings[0] as Reading)) || fallback;
    return this.#once('object', name, [[...properties], others, note], () => ({
      fields: [...properties].map(([key, { isRequired, terms }]) => ({
        key,
        isRequired,
        unfold: () => this.read(terms, key),
      })),
      rest: others && this.read(others.terms, name).type,
      note,
    }));
  }

  #array(reading: Reading, fallback: string): Compound {
    const { positions, rest, minItems } = draftArray(reading, this.#reader);
    const required = Math.min(minItems, positions.length);
    const name = this.#nameOf(reading) ?? fallback;
    const typeOf = (terms: Term[]) => this.read(terms, name).type;
    return this.#once('array', name, [positions, rest, required], () => {
      if (positions.length > MAX_POSITIONS) return { rest: only(OMITTED) };
      return {
        positions: positions.map((terms, index) => ({ type: typeOf(terms), isRequired: index < required })),
        rest: rest.length > 0 ? typeOf(rest) : undefined,
      };
    });
  }

  /** The compound is known before it is filled, so that it can hold itself. */
  #once(kind: Compound['kind'], name: string, contents: unknown, fill: () => Partial<Compound>): Compound {
    const key = kind + JSON.stringify(contents);
    const known = key.includes(LOCAL) ? this.#local : this.known;
    const found = known.get(key);
    if (found) return found;
    const compound: Compound = { kind, name, fields: [], positions: [] };
    known.set(key, compound);
    this.#depth++;
    Object.assign(compound, fill());
    this.#depth--;
    return compound;
  }

  /** That of the first definition that is not a union of others. */
  #nameOf({ nodes }: Reading): string | undefined {
    const named = nodes.find(({ $ref }) => {
      const target = $ref && this.#reader.resolve($ref);
      return isSchemaObject(target) && branchesOf(target).length === 0;
    });
    return named?.$ref?.split('/').at(-1);
  }
}

const only = (keyword: string): Type => ({ keywords: [keyword], literals: [], compounds: [] });

function literalType(value: unknown): string {
  const text = typeof value === 'string' ? stringLiteral(value) : literal(value);
  return text.length > MAX_LITERAL ? OMITTED : text;
}

/** As in generated types, a schema without `type` that lists keys or items is taken at its word. */
function statedKinds(reading: Reading): Kind[] | undefined {
  const { kinds, isTyped } = kindsOf(reading);
  if (isTyped) return kinds;
  if (reading.nodes.some((node) => node.properties ?? node.required)) return ['object'];
  return reading.nodes.some((node) => node.items) ? ['array'] : undefined;
}

/** What the branches that were merged into one object require, beyond what all of them do. */
function choiceOfKeys({ readings, properties }: ObjectDraft): string | undefined {
  const choices = readings.map(({ nodes }) => {
    const keys = nodes.flatMap((node) => node.required ?? []).filter((key) => !properties.get(key)?.isRequired);
    return [...new Set(keys)].join(' + ');
  });
  return choices.includes('') ? undefined : `Has ${listOf([...new Set(choices)], 'or', 6)}.`;
}
