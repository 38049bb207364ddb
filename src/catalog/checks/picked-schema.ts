// The schema of what `pick` leaves. Whatever fitted the whole schema fits this one once it is picked.

import { canonicalJson, mapValues } from '../../base/json.js';
import { distinctBy } from '../../base/lists.js';
import { claimName } from '../../base/words.js';
import { includedIn, schemasOfKey } from '../../schema/applies.js';
import { kindOf } from '../../schema/normal-form/shape.js';
import { LOCAL, type Resolve, reachableRefs, withUsedDefinitions } from '../../schema/references.js';
import {
  ASSERTIONS,
  allOf,
  isSchemaObject,
  type JsonType,
  type Schema,
  type SchemaObject,
  type Schemas,
  typesOf,
} from '../../schema/schema.js';
import { mapSubschemas, walkSchema } from '../../schema/walk.js';
import { asksForId, type Selection } from '../pick.js';

const SCALARS: JsonType[] = ['string', 'number', 'integer', 'boolean'];
/** What stays true of a value when keys are taken out of it. Examples and enums would also show what was taken. */
const LASTING = ['title', 'description', 'deprecated', 'minItems', 'maxItems'];
/** In definitions. */
const LARGE_MODEL = 50;

export function pickedSchema(output: SchemaObject, selection: Selection, resolve: Resolve): SchemaObject {
  const taken = new Set(Object.keys(output.$defs ?? {}));
  /** A definition is shrunk once for each place that it is picked at, so that one which holds itself comes to an end. */
  const names = new Map<Selection, Map<string, string>>();
  const shrunk = new Map<string, Schema>();
  const typesAllowed = typeReader(resolve);
  const mayBeLeftOut = (schema: Schema) => typesAllowed(schema).some((type) => SCALARS.includes(type));

  function refer(ref: string, at: Selection): string {
    const known = names.get(at) ?? new Map<string, string>();
    names.set(at, known);
    if (!known.has(ref)) {
      const name = LOCAL + claimName(ref.slice(ref.lastIndexOf('/') + 1), taken);
      known.set(ref, name);
      shrunk.set(name, shrink(resolve(ref) ?? true, at));
    }
    return known.get(ref) as string;
  }

  /** An item, or the whole result, cannot be left out, and becomes null. */
  function shrinkOrNull(schema: Schema, at: Selection): Schema {
    const needsNull = mayBeLeftOut(schema) && !typesAllowed(schema).includes('null');
    return needsNull ? { anyOf: [shrink(schema, at), { type: 'null' }] } : shrink(schema, at);
  }

  function shrink(schema: Schema, at: Selection): Schema {
    if (!isSchemaObject(schema)) return schema;
    const keepsId = at !== selection && asksForId(at);
    const types = ownTypes(schema)?.filter((type) => keepsId || !SCALARS.includes(type));
    if (types?.length === 0) return false;
    const [anyOf, ...moreUnions] = unionsOf(schema).map((branches) => branches.map((it) => shrink(it, at)));
    const parts = [...(schema.allOf ?? []).map((it) => shrink(it, at)), ...moreUnions.map((it) => ({ anyOf: it }))];
    return {
      ...(types && { type: types.length > 1 ? types : types[0] }),
      ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => LASTING.includes(keyword))),
      ...(types?.includes('object') !== false && shrinkMembers(schema, at)),
      ...(schema.prefixItems && { prefixItems: schema.prefixItems.map((it) => shrinkOrNull(it, at)) }),
      ...(schema.items !== undefined && { items: shrinkOrNull(schema.items, at) }),
      ...(schema.$ref !== undefined && { $ref: refer(schema.$ref, at) }),
      ...(parts.length > 0 && { allOf: parts }),
      ...(anyOf && { anyOf }),
    };
  }

  /** Of a value that is an id or the object that it stands for, only the types are given, if the object's model is large. */
  function outlined(schema: Schema): Schema {
    if (!isSchemaObject(schema) || 'unevaluatedProperties' in schema || 'contains' in schema) return schema;
    if (schema.items !== undefined) return { ...schema, items: outlined(schema.items) };
    const { anyOf, oneOf, ...rest } = schema;
    const branches = flattened((anyOf && oneOf ? undefined : (anyOf ?? oneOf)) ?? []);
    const isId = (branch: Schema) =>
      ['string', 'number'].includes(
        typesAllowed(branch)
          .filter((it) => it !== 'null')
          .join(),
      );
    if (!branches.some(isId) || !isLarge(schema, resolve)) return schema;
    const others = new Set(branches.filter((it) => !isId(it)).flatMap(typesAllowed));
    return { ...rest, anyOf: [...branches.filter(isId), ...[...others].map((type) => ({ type }))] };
  }

  function shrinkMembers(schema: SchemaObject, at: Selection): SchemaObject {
    const properties: [string, Schema][] = [];
    const required: string[] = [];
    for (const [key, below] of at) {
      // No schema can name this key, and none that has it is closed here.
      if (key === '__proto__') continue;
      const said = schemasOfKey(schema, key);
      const member = allOf(said);
      if (said.length > 0 && member !== false)
        properties.push([key, below === 'whole' ? outlined(member) : shrink(member, below)]);
      if (schema.required?.includes(key) && (below === 'whole' || !mayBeLeftOut(member))) required.push(key);
    }
    return {
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      ...(required.length > 0 && { required }),
      ...(schema.additionalProperties === false && !at.has('__proto__') && { additionalProperties: false }),
    };
  }

  const [root, $defs] = tidied(shrinkOrNull(output, selection), shrunk);
  const whole = isSchemaObject(root) ? root : root ? {} : { not: {} };
  return withUsedDefinitions(whole, { $defs: { ...output.$defs, ...$defs } });
}

/** A union's branches, with those of the unions among them: a nullable one is often written as a union in a union. */
function flattened(branches: Schema[]): Schema[] {
  return branches.flatMap<Schema>((it) =>
    isSchemaObject(it) && it.anyOf && Object.keys(it).length === 1 ? flattened(it.anyOf) : [it],
  );
}

function isLarge(schema: Schema, resolve: Resolve): boolean {
  let followed = 0;
  return reachableRefs(schema, (ref) => (followed++ < LARGE_MODEL ? resolve(ref) : undefined)).size > LARGE_MODEL;
}

/** Picking can make the branches of a `oneOf` alike, and take away what an `if` looks at, so each is only a union. */
export function unionsOf({ anyOf, oneOf, if: condition, then, else: otherwise }: SchemaObject): Schema[][] {
  const outcomes = condition !== undefined && then !== undefined && otherwise !== undefined && [then, otherwise];
  return [anyOf, oneOf, outcomes].filter((it) => Array.isArray(it));
}

function ownTypes(schema: SchemaObject): JsonType[] | undefined {
  const values = 'const' in schema ? [schema.const] : schema.enum;
  return typesOf(schema) ?? (values && [...new Set(values.map(kindOf))]);
}

/** Makes the function that gives the types which a schema may allow, with an integer counted as a number. */
export function typeReader(resolve: Resolve): (schema: Schema) => JsonType[] {
  const every: JsonType[] = ['object', 'array', 'null', 'string', 'number', 'boolean'];
  const known = new Map<Schema, JsonType[]>([
    [true, every],
    [false, []],
  ]);
  return function typesAllowed(schema): JsonType[] {
    if (isSchemaObject(schema) && !known.has(schema)) {
      const limits = [
        ownTypes(schema)?.map((type) => (type === 'integer' ? 'number' : type)) ?? every,
        ...includedIn(schema, resolve).map(typesAllowed),
        ...unionsOf(schema).map((branches) => branches.flatMap(typesAllowed)),
      ];
      known.set(
        schema,
        every.filter((type) => limits.every((limit) => limit.includes(type))),
      );
    }
    return known.get(schema) as JsonType[];
  };
}

/** Writes in place each of `definitions` that is used once, and drops the branches that shrinking emptied or made alike. */
function tidied(root: Schema, definitions: Map<string, Schema>): [Schema, Schemas] {
  const uses = new Map<string | undefined, number>();
  for (const unit of [root, ...definitions.values()])
    walkSchema(unit, ({ $ref }) => uses.set($ref, (uses.get($ref) ?? 0) + 1));

  function tidy(schema: Schema): Schema {
    if (!isSchemaObject(schema)) return schema;
    const node = mapSubschemas(schema, tidy);
    const parts = node.allOf ?? [];
    const target = uses.get(node.$ref) === 1 ? definitions.get(node.$ref ?? '') : undefined;
    if (target !== undefined) {
      parts.push(tidy(target));
      delete node.$ref;
    }
    if (node.anyOf) {
      const branches = flattened(node.anyOf);
      node.anyOf = distinctBy(branches.filter(Boolean), canonicalJson);
      if (node.anyOf.length < 2) {
        parts.push(node.anyOf[0] ?? false);
        delete node.anyOf;
      }
    }
    const { allOf: _written, ...own } = node;
    const rest = allOf(parts);
    if (!isSchemaObject(rest)) return rest && own;
    const asserts = Object.keys(own).some((keyword) => ASSERTIONS.has(keyword));
    return asserts ? { ...own, allOf: parts.filter((it) => it !== true) } : { ...rest, ...own };
  }

  const kept = [...definitions].filter(([ref]) => uses.get(ref) !== 1);
  return [tidy(root), mapValues(Object.fromEntries(kept.map(([ref, it]) => [ref.slice(LOCAL.length), it])), tidy)];
}
