// What a schema lets a person enter at one place. It may offer more than is valid, and never less: the server judges.
import { canonicalJson } from '../../../../base/json.js';
import { certainParts } from '../../../../schema/parts.js';
import { type Resolve, resolver } from '../../../../schema/references.js';
import { ANNOTATIONS, type JsonType, type Schema, type SchemaObject, typesOf } from '../../../../schema/schema.js';
import { listedValues, type Reading, type Shape, type Variant } from './variant.js';
import { labelled } from './wording.js';

/** Unions side by side multiply. Past this many readings, the rest are left whole. */
const MAX_READINGS = 200;

/** The keywords that tell two variants of a type apart, and that hint at the type where none is stated. */
const KEYWORDS = {
  string: /^(format|pattern|m..Length)$/,
  number: /imum$|^multipleOf$/,
  array: /items$|^contains$/i,
  object: /properties$|^(required|propertyNames|dependent.*|if)$/i,
};

export const unionsOf = (parts: SchemaObject[]): Schema[][] =>
  parts.flatMap(({ anyOf, oneOf }) => [anyOf, oneOf]).filter((it) => it !== undefined);

/** The shapes within one tool's input. Each is worked out when it is first shown, so recursion costs nothing. */
export class Shapes {
  readonly resolve: Resolve;
  readonly root: Shape;
  readonly #ids = new Map<Schema, number>();
  readonly #known = new Map<string, Shape>();

  constructor(input: SchemaObject) {
    this.resolve = resolver(input);
    this.root = this.of([input, { type: 'object' }]);
  }

  /** The shape of a value that must fit all of `schemas`. */
  of(schemas: Schema[]): Shape {
    const key = this.#keyOf(schemas);
    let shape = this.#known.get(key);
    if (!shape) {
      const parts = certainParts(schemas, this.resolve);
      shape = { parts, variants: schemas.includes(false) ? [] : labelled(this.#variantsOf(parts), this.resolve) };
      this.#known.set(key, shape);
    }
    return shape;
  }

  #keyOf(schemas: Schema[]): string {
    for (const schema of schemas) if (!this.#ids.has(schema)) this.#ids.set(schema, this.#ids.size);
    return schemas.map((it) => this.#ids.get(it)).join();
  }

  #readingsOf(reading: Reading, room: number): Reading[] {
    const { parts, taken } = reading;
    const union = unionsOf(parts).find((it) => !taken.some(({ union }) => union === it));
    if (!union || room < 1) return [reading];
    return union.flatMap((branch, index) => {
      if (branch === false) return [];
      const inner = { parts: certainParts([...parts, branch], this.resolve), taken: [...taken, { union, index }] };
      return this.#readingsOf(inner, room / Math.max(union.length, 1.1));
    });
  }

  #variantsOf(parts: SchemaObject[]): Variant[] {
    const found = new Map<string, Variant>();
    const add = (key: string, type: Variant['type'], reading: Reading) =>
      found.get(key) ?? (found.set(key, { ...reading, type, label: '', choices: new Map() }).get(key) as Variant);

    for (const reading of this.#readingsOf({ parts, taken: [] }, MAX_READINGS)) {
      const types = typesUnder(reading.parts);
      const listed = listedValues(reading.parts);
      for (const type of listed ? [] : types) {
        if (type === 'boolean' || type === 'null') continue;
        const kind = type === 'integer' ? 'number' : type;
        const telling = reading.parts.filter((part) => speaksOf(part, kind));
        add(`${type} ${this.#keyOf(telling)}`, kind, reading);
      }
      const title = listed?.length === 1 ? reading.parts.find((it) => 'const' in it)?.title : undefined;
      for (const value of listed ?? [true, false, null])
        if (isAmong(types, value)) add('choice', 'choice', reading).choices.set(canonicalJson(value), title);
    }
    // A field starts as its first variant, which should not be a lone `null`.
    const isLone = (it: Variant) => Number(it.choices.size === 1);
    return [...found.values()].sort((a, b) => isLone(a) - isLone(b));
  }
}

function speaksOf(part: SchemaObject, type: string): boolean {
  const keywords = KEYWORDS[type as keyof typeof KEYWORDS];
  return Object.keys(part).some((keyword) => !ANNOTATIONS.has(keyword) && keywords?.test(keyword));
}

/** The types that all of `parts` allow, the likeliest first. */
function typesUnder(parts: SchemaObject[]): JsonType[] {
  const stated = parts.map(typesOf).filter((it) => it !== undefined);
  if (stated.length === 0) {
    const all: JsonType[] = ['string', 'number', 'boolean', 'null', 'array', 'object'];
    return [...new Set([...all.filter((type) => parts.some((part) => speaksOf(part, type))), ...all])];
  }
  const allows = (types: JsonType[], type: JsonType) =>
    types.includes(type) || (type === 'integer' && types.includes('number'));
  const types = [...new Set(stated.flat())].filter((type) => stated.every((it) => allows(it, type)));
  return types.filter((type) => type !== 'integer' || !types.includes('number'));
}

function isAmong(types: JsonType[], value: unknown): boolean {
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  return types.includes(type as JsonType) || (Number.isInteger(value) && types.includes('integer'));
}
