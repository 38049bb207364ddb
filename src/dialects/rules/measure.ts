import { resolver } from '../../schema/references.js';
import { enumValuesOf, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { walkSchema } from '../../schema/walk.js';
import type { StrictLimits } from './rules.js';

function childrenOf(node: SchemaObject): (Schema | undefined)[] {
  return [node.items, ...Object.values(node.properties ?? {}), ...(node.anyOf ?? [])];
}

/** A strict schema's size, as OpenAI limits it. Levels are not counted far past `deepest`. */
export function measure(schema: SchemaObject, deepest: number) {
  const size = { properties: 0, enumValues: 0, characters: 0, levels: 0 };
  walkSchema(schema, (node) => {
    const values = enumValuesOf(node);
    for (const name in node.properties) {
      size.properties++;
      size.characters += name.length;
    }
    for (const name in node.$defs) size.characters += name.length;
    size.enumValues += values.length;
    size.characters += values.join('').length;
  });
  // Each definition is entered once for each level, so the count is quick, and exact unless cycles cross each other.
  const seen = new Set<string>();
  size.levels = levelsOf(schema, deepest, (ref, above) => !seen.has(above + ref) && Boolean(seen.add(above + ref)));
  return size;
}

/** Whether no way down, through cycles that cross each other too, passes `deepest`. False if there are too many to try. */
export function isSurelyWithin(schema: SchemaObject, deepest: number): boolean {
  let tries = 20_000;
  return levelsOf(schema, deepest, () => tries-- > 0) <= deepest && tries >= 0;
}

/** A way down ends where it would enter a definition that it is already inside. */
function levelsOf(schema: SchemaObject, deepest: number, mayEnter: (ref: string, above: number) => boolean): number {
  const resolve = resolver(schema);
  let levels = 0;
  const descend = (node: Schema | undefined, above: number, trail: string[]): void => {
    if (!isSchemaObject(node) || levels > deepest) return;
    const { $ref } = node;
    if ($ref !== undefined && !trail.includes($ref) && mayEnter($ref, above))
      descend(resolve($ref), above, [...trail, $ref]);
    const level = above + (node.type === 'object' || node.type === 'array' ? 1 : 0);
    levels = Math.max(levels, level);
    for (const child of childrenOf(node)) descend(child, level, trail);
  };
  descend(schema, 0, []);
  return levels;
}

/** What a strict schema without recursion takes of Anthropic's budget. A definition counts each time it is used. */
export function usageOf(schema: SchemaObject): StrictLimits {
  const resolve = resolver(schema);
  const known = new Map<SchemaObject, StrictLimits>();
  const of = (node: SchemaObject): StrictLimits => {
    let usage = known.get(node);
    if (usage) return usage;
    usage = {
      tools: 1,
      optionals: Object.keys(node.properties ?? {}).filter((name) => !node.required?.includes(name)).length,
      unions: node.anyOf || Array.isArray(node.type) ? 1 : 0,
    };
    for (const inner of [...childrenOf(node), node.$ref && resolve(node.$ref)].filter(isSchemaObject).map(of)) {
      usage.optionals += inner.optionals;
      usage.unions += inner.unions;
    }
    known.set(node, usage);
    return usage;
  };
  return of(schema);
}
