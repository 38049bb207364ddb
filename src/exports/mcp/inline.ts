import { mapValues } from '../../base/json.js';
import { LOCAL, reachableRefs, resolver } from '../../schema/references.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { transformSchema, walkSchema } from '../../schema/walk.js';

/** A schema may double, or grow by this many characters if that is more. */
const MIN_GROWTH_ALLOWED = 4000;
/** Definitions inside definitions. Some clients refuse JSON that nests deeply. */
const MAX_LEVELS = 12;

/**
 * `schema` with its definitions written where they are used, since some clients cannot follow a `$ref`. What recurs,
 * or would add too much, stays a reference.
 */
export function inlined(schema: SchemaObject): SchemaObject {
  if (!schema.$defs) return schema;
  const refs = Object.keys(schema.$defs).map((name) => LOCAL + name);
  const waiting = new Set(refs.filter((ref) => !recurs(ref, schema)));
  let room = Math.max(MIN_GROWTH_ALLOWED, JSON.stringify(schema).length);
  let root = schema;
  for (let level = 0; level < MAX_LEVELS && waiting.size > 0; level++) {
    const uses = new Map<string | undefined, number>();
    walkSchema(root, ({ $ref }) => uses.set($ref, (uses.get($ref) ?? 0) + 1));
    const innermost = [...waiting]
      .map((ref) => ({ ref, target: resolver(root)(ref) as Schema }))
      .filter(({ target }) => ![...reachableRefs(target, () => undefined)].some((ref) => waiting.has(ref)))
      .map((it) => ({ ...it, growth: Math.max(0, (uses.get(it.ref) ?? 0) - 1) * JSON.stringify(it.target).length }))
      .sort((a, b) => a.growth - b.growth);
    const chosen = new Map<string | undefined, Schema>();
    for (const { ref, target, growth } of innermost) {
      waiting.delete(ref);
      if (growth > room) continue;
      room -= growth;
      chosen.set(ref, target);
    }
    // A definition with an anchor has been given a name for others to use, so it is also kept.
    const kept = Object.entries(root.$defs ?? {}).filter(
      ([name, it]) => !chosen.has(LOCAL + name) || (isSchemaObject(it) && it.$anchor !== undefined),
    );
    const { $defs: _all, ...body } = root;
    root = transformSchema(kept.length > 0 ? { ...body, $defs: Object.fromEntries(kept) } : body, (node) =>
      chosen.has(node.$ref) ? joined(node, chosen.get(node.$ref) as Schema) : node,
    ) as SchemaObject;
  }
  return root;
}

function recurs(ref: string, root: SchemaObject): boolean {
  const resolve = resolver(root);
  return reachableRefs(resolve(ref) ?? true, resolve).has(ref);
}

/** Keywords side by side can change each other's meaning, so only a node that asserts nothing more is merged. */
function joined({ $ref: _ref, ...own }: SchemaObject, target: Schema): SchemaObject {
  const { $anchor: _anchor, ...body } = asObject(target);
  const saysMore = Object.keys(own).some((key) => ASSERTIONS.has(key) && !(key === 'type' && own.type === body.type));
  return saysMore ? { ...own, allOf: [body, ...(own.allOf ?? [])] } : { ...body, ...own };
}

export function asObject(schema: Schema): SchemaObject {
  return schema === true ? {} : schema || { not: {} };
}

/** A tool's input for MCP. The official clients take only objects for a root's properties. */
export function mcpInput(schema: SchemaObject): SchemaObject {
  const root = inlined(schema);
  return root.properties ? { ...root, properties: mapValues(root.properties, asObject) } : root;
}
