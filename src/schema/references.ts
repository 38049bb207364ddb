import { getOwn } from '../base/json.js';
import { claimName } from '../base/words.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject, type Schemas } from './schema.js';
import { transformSchema, walkSchema } from './walk.js';

export const LOCAL = '#/$defs/';
export const SHARED = '#/schemas/';

export function mapRefs<S extends Schema>(schema: S, change: (ref: string) => string): S {
  return transformSchema(schema, (node) =>
    typeof node.$ref === 'string' ? { ...node, $ref: change(node.$ref) } : node,
  ) as S;
}

/** Follows one of the two forms that bundling leaves a reference in. */
export type Resolve = (ref: string) => Schema | undefined;

export function resolver(root: SchemaObject, shared?: Schemas): Resolve {
  return (ref) =>
    ref.startsWith(SHARED) ? getOwn(shared, ref.slice(SHARED.length)) : getOwn(root.$defs, ref.slice(LOCAL.length));
}

/** Every reference that `schema` leads to, directly or through others, in the order met. */
export function reachableRefs(schema: Schema, resolve: Resolve): Set<string> {
  const refs = new Set<string>();
  const collect = (node: SchemaObject) => node.$ref !== undefined && refs.add(node.$ref);
  walkSchema(schema, collect);
  for (const ref of refs) walkSchema(resolve(ref), collect);
  return refs;
}

/** A schema of the catalog with the shared schemas that it needs copied into its `$defs`. */
export function standalone(schema: SchemaObject, shared: Schemas): SchemaObject {
  const resolve = resolver(schema, shared);
  const needed = [...reachableRefs(schema, resolve)].filter((ref) => ref.startsWith(SHARED));
  if (needed.length === 0) return schema;
  const taken = new Set(Object.keys(schema.$defs ?? {}));
  const names = new Map(needed.map((ref) => [ref, claimName(ref.slice(SHARED.length), taken)]));
  const $defs = { ...schema.$defs, ...Object.fromEntries([...names].map(([ref, name]) => [name, resolve(ref)])) };
  return mapRefs({ ...schema, $defs: $defs as Schemas }, (ref) => (names.has(ref) ? LOCAL + names.get(ref) : ref));
}

/** `schema` with those of `root`'s definitions that it leads to, and no others. */
export function withUsedDefinitions({ $defs: _all, ...schema }: SchemaObject, root: SchemaObject): SchemaObject {
  const used = reachableRefs(schema, resolver(root));
  const $defs = Object.fromEntries(Object.entries(root.$defs ?? {}).filter(([name]) => used.has(LOCAL + name)));
  return Object.keys($defs).length > 0 ? { ...schema, $defs } : schema;
}

/** A schema that only refers to another is that other. Gives it, and the schema that its keywords were written in. */
export function inlineRoot(schema: SchemaObject, resolve: Resolve): [SchemaObject, SchemaObject] {
  const { $ref, ...rest } = schema;
  const target = $ref === undefined ? undefined : resolve($ref);
  const saysMore = Object.keys(rest).some((keyword) => ASSERTIONS.has(keyword) && keyword !== 'type');
  if (!isSchemaObject(target) || saysMore) return [schema, schema];
  const [{ $anchor, ...inner }, written] = inlineRoot(target, resolve);
  return [{ ...inner, ...rest, ...(inner.type && { type: inner.type }) }, written];
}
