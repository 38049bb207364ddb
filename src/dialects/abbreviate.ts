// A huge input is shown with its deep parts in a few words each. What is shown admits all that the input does, so the
// dialects are written from it and read by it, and only validation needs the whole.

import { claimName, listOf, shorten } from '../base/words.js';
import { declaredKeys, directParts } from '../schema/applies.js';
import { LOCAL, type Resolve, resolver, standalone } from '../schema/references.js';
import {
  isSchemaObject,
  type JsonType,
  type Schema,
  type SchemaObject,
  type Schemas,
  typesOf,
} from '../schema/schema.js';
import { mapSubschemas, walkSchema } from '../schema/walk.js';

/** In characters of compact JSON. `perProperty` is set aside for what a strict wire says of each. */
const SIZES = { huge: 48_000, abbreviated: 28_000, perProperty: 200, longEnum: 500 };
/** Past this, a strict wire would write shared parts out again for each depth. */
const MAX_LEVELS = 3;
const MAX_NAMED = 16;
/** Starts what a description says of the deep part that its schema stands for. */
export const STAND_IN = 'Abbreviated';
const TYPES: JsonType[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

const known = new WeakMap<SchemaObject, SchemaObject>();
const small = new WeakSet<SchemaObject>();
const abbreviations = new WeakSet<SchemaObject>();

/** Whether a schema is an abbreviated input, or stands in one for a deep part. */
export const isAbbreviation = (schema: SchemaObject): boolean => abbreviations.has(schema);

/**
 * A tool's input as models are shown it, self-contained. The work is bounded whatever the size of `shared`, and the
 * parts that are shown are the same whether or not those were copied into the input first.
 */
export function shownInput(input: SchemaObject, shared: Schemas = {}): SchemaObject {
  if (isAbbreviation(input)) return input;
  const resolve = resolver(input, shared);
  if (!known.has(input) && !small.has(input)) {
    if (isHuge(input, resolve)) known.set(input, new Abbreviator(resolve).run(input));
    else small.add(input);
  }
  const shown = known.get(input) ?? standalone(input, shared);
  // A `Source` of this copy asks again, and need not measure it.
  if (small.has(input)) small.add(shown);
  return shown;
}

/** A self-contained input in about `size` characters, for a model that reads it as text. */
export function abbreviate(input: SchemaObject, size: number): SchemaObject {
  return new Abbreviator(resolver(input), { abbreviated: size, perProperty: 0 }).run(input);
}

/** References count alike, since one may be written in two ways. */
function sizeOf(value: unknown): number {
  return JSON.stringify(value).replace(/"\$ref":"#[^"]*"/g, '"$ref":"#/$defs/AnAverageName"').length;
}

function isHuge({ $defs, ...root }: SchemaObject, resolve: Resolve): boolean {
  const refs = new Set<string>();
  let size = 0;
  const overflows = (schema: Schema) => {
    walkSchema(schema, ({ $ref }) => $ref !== undefined && refs.add($ref));
    size += sizeOf(schema);
    return size > SIZES.huge;
  };
  if (overflows(root)) return true;
  for (const ref of refs) if (overflows(resolve(ref) ?? true)) return true;
  return false;
}

/** A property's schema, and what stands in its place until there is room for it. */
interface Cut {
  schema: SchemaObject;
  standIn: SchemaObject;
}

/** A schema down to its properties, with the definitions that it newly needs. */
interface Layer {
  schema: SchemaObject;
  definitions: Map<string, Schema>;
  cuts: Cut[];
  size: number;
}

class Abbreviator {
  readonly #shown = new Map<string, Schema>();
  readonly #names = new Map<string, string>();
  readonly #taken = new Set<string>();

  constructor(
    private readonly resolve: Resolve,
    private readonly sizes: Pick<typeof SIZES, 'abbreviated' | 'perProperty'> = SIZES,
  ) {}

  /** Opens the input a level at a time while there is room, and within a level the smallest parts first. */
  run({ $defs, ...input }: SchemaObject): SchemaObject {
    let room = this.sizes.abbreviated;
    let next: Cut[] = [];
    const show = ({ schema, definitions, cuts, size }: Layer) => {
      for (const [ref, definition] of definitions) this.#shown.set(ref, definition);
      next = next.concat(cuts);
      room -= size;
      return schema;
    };
    const root = show(this.#layer(input));
    // However large the root, its arguments get some room.
    room = Math.max(room, this.sizes.abbreviated / 2);
    const unshown: Resolve = (ref) => (this.#shown.has(ref) ? undefined : this.resolve(ref));
    const leastSize = ({ schema }: Cut) => declaredKeys(partsOf(schema, unshown)).length * this.sizes.perProperty;
    for (let depth = 0; depth < MAX_LEVELS; depth++) {
      const level = next.map((cut) => ({ cut, size: leastSize(cut) })).sort((a, b) => a.size - b.size);
      next = [];
      for (const { cut } of level) {
        const { schema, standIn } = cut;
        const freed = sizeOf(standIn);
        const layer = leastSize(cut) <= room + freed ? this.#layer(schema) : undefined;
        if (!layer || layer.size > room + freed) continue;
        room += freed;
        abbreviations.delete(standIn);
        for (const keyword of Object.keys(standIn)) delete standIn[keyword];
        Object.assign(standIn, show(layer));
      }
    }
    if (this.#shown.size > 0)
      root.$defs = Object.fromEntries([...this.#shown].map(([ref, definition]) => [this.#nameOf(ref), definition]));
    abbreviations.add(root);
    return root;
  }

  #nameOf(ref: string): string {
    if (!this.#names.has(ref)) this.#names.set(ref, claimName(nameIn(ref), this.#taken));
    return this.#names.get(ref) as string;
  }

  #layer(schema: SchemaObject): Layer {
    const definitions = new Map<string, Schema>();
    const cuts: Cut[] = [];
    let properties = 0;
    const copy = (node: Schema): Schema => {
      if (!isSchemaObject(node)) return node;
      const { $ref } = node;
      if ($ref !== undefined && !this.#shown.has($ref) && !definitions.has($ref)) definitions.set($ref, true);
      const copied = mapSubschemas(this.#widened(node), (child, [keyword]) => {
        if (keyword !== 'properties') return copy(child);
        properties++;
        if (!this.#isDeep(child)) return copy(child);
        const standIn = standInFor(child as SchemaObject, this.resolve);
        cuts.push({ schema: child as SchemaObject, standIn });
        return standIn;
      });
      return $ref === undefined ? copied : { ...copied, $ref: LOCAL + this.#nameOf($ref) };
    };
    const top = copy(schema) as SchemaObject;
    for (const ref of definitions.keys()) definitions.set(ref, copy(this.resolve(ref) ?? true));
    const size = sizeOf([top, ...definitions.values()]) + properties * this.sizes.perProperty;
    return { schema: top, definitions, cuts, size };
  }

  #isDeep(schema: Schema): boolean {
    return partsOf(schema, this.resolve).some((it) => it.properties || sizeOf(it.enum ?? []) > SIZES.longEnum);
  }

  /** Without the keywords under which a part that admits more would make the whole admit less. */
  #widened(node: SchemaObject): SchemaObject {
    const mayBeCut = (schema: Schema | undefined) => {
      let found = false;
      walkSchema(schema, ({ $ref, properties = {} }) => {
        found ||= $ref !== undefined || Object.values(properties).some((it) => this.#isDeep(it));
      });
      return found;
    };
    const wide = { ...node };
    if (mayBeCut(node.not)) delete wide.not;
    if (mayBeCut(node.contains)) delete wide.maxContains;
    if (node.oneOf?.some(mayBeCut)) {
      delete wide.oneOf;
      if (node.anyOf) wide.allOf = [...(node.allOf ?? []), { anyOf: node.oneOf }];
      else wide.anyOf = node.oneOf;
    }
    if (mayBeCut(node.if)) {
      delete wide.then;
      wide.if = { anyOf: [{ allOf: [node.if as Schema, node.then ?? {}] }, node.else ?? {}] };
      wide.else = false;
    }
    return wide;
  }
}

const nameIn = (ref: string) => ref.replace(/^#\/[^/]+\//, '');

/** A schema with all that it is composed of, and the same for the members of a list or a map. */
function partsOf(schema: Schema, resolve: Resolve): SchemaObject[] {
  const parts = new Set([schema].filter(isSchemaObject));
  for (const part of parts) {
    const members = [part.items, part.additionalProperties, ...(part.prefixItems ?? [])].filter(isSchemaObject);
    for (const next of [...directParts(part, resolve), ...members]) parts.add(next);
  }
  return [...parts];
}

function standInFor(schema: SchemaObject, resolve: Resolve): SchemaObject {
  const parts = partsOf(schema, resolve);
  const possible = possibleTypes(schema, resolve);
  const types = possible.filter((type) => type !== 'integer' || !possible.includes('number'));
  const required = new Set(parts.flatMap((it) => it.required ?? []));
  const keys = declaredKeys(parts).sort((a, b) => Number(required.has(b)) - Number(required.has(a)));
  const values = keys.length > 0 ? [] : parts.flatMap((it) => it.enum ?? []).map((it) => JSON.stringify(it));
  const named = listOf([...keys, ...values], 'and', MAX_NAMED);
  const words = `${STAND_IN}${named && `. ${keys.length > 0 ? 'Keys' : 'Values'} include ${named}`}.`;
  const standIn: SchemaObject = {
    type: types.length > 1 ? types : (types[0] ?? 'null'),
    ...(types.includes('array') && { items: {} }),
    description: [schema.description ?? shorten(parts.find((it) => it.description)?.description ?? '', 300), words]
      .filter(Boolean)
      .join(' '),
  };
  abbreviations.add(standIn);
  return standIn;
}

/** At least the types that a valid value may have. */
function possibleTypes(schema: Schema, resolve: Resolve, above: Schema[] = []): JsonType[] {
  if (!isSchemaObject(schema) || above.includes(schema) || above.length > 4) return TYPES;
  const inner = (it: Schema | undefined) => possibleTypes(it ?? true, resolve, [...above, schema]);
  const own = typesOf(schema) ?? TYPES;
  const limits = [
    own.includes('number') ? [...own, 'integer'] : own,
    ...(schema.$ref === undefined ? [] : [inner(resolve(schema.$ref))]),
    ...(schema.allOf ?? []).map(inner),
    ...[schema.anyOf, schema.oneOf].flatMap((union) => (union ? [union.flatMap(inner)] : [])),
  ];
  return TYPES.filter((type) => limits.every((types) => types.includes(type)));
}
