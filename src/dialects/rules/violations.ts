import { isObject } from '../../base/json.js';
import { show } from '../../base/words.js';
import { LOCAL, resolver } from '../../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject, typesOf } from '../../schema/schema.js';
import { mapSubschemas, walkSchema } from '../../schema/walk.js';
import { refusesKey } from '../providers/index.js';
import { measure, usageOf } from './measure.js';
import { refusesPattern } from './patterns.js';
import type { Rules } from './rules.js';

/** The offline checker: each of a provider's rules that a wire schema breaks, in words. */
export function violationsOf(schema: SchemaObject, rules: Rules): string[] {
  const found = new Set(rootViolations(schema, rules));
  const resolve = resolver(schema);
  walkSchema(schema, (node) => {
    for (const violation of nodeViolations(node, rules)) found.add(violation);
    if (node.$ref !== undefined && resolve(node.$ref) === undefined)
      found.add(`the $ref ${show(node.$ref)} leads nowhere`);
  });
  const isCyclic = refusedCycles(schema, rules).size > 0;
  if (isCyclic) found.add('it recurs in a way that is refused');

  if (rules.limits) {
    const { largeEnum, ...limits } = rules.limits;
    const size = measure(schema, limits.levels);
    for (const [what, limit] of Object.entries(limits) as [keyof typeof limits, number][]) {
      if (size[what] > limit) found.add(`it has more than ${limit} ${what.replace('enumV', 'enum v')}`);
    }
  }
  if (rules.budget && !isCyclic) {
    const usage = usageOf(schema);
    if (usage.optionals > rules.budget.optionals)
      found.add(`it has more than ${rules.budget.optionals} optional properties`);
    if (usage.unions > rules.budget.unions) found.add(`it has more than ${rules.budget.unions} unions`);
  }
  return [...found];
}

export function rootViolations(root: SchemaObject, rules: Rules): string[] {
  return [
    ...(root.type === 'object' ? [] : ['the root is not an object']),
    ...(rules.rootNeedsProperties && !root.properties ? ['the root has no properties'] : []),
    ...(rules.refusedAtRoot ?? []).filter((keyword) => keyword in root).map((keyword) => `the root has ${keyword}`),
  ];
}

/** What is wrong with one schema object, leaving aside the schemas inside it. */
export function nodeViolations(node: SchemaObject, rules: Rules): string[] {
  const types = typesOf(node);
  const names = Object.keys(node.properties ?? {});
  const isObjectNode = types?.includes('object') || node.properties !== undefined;
  const children = () => [
    node.items,
    ...Object.values(node.properties ?? {}),
    ...(node.prefixItems ?? []),
    ...(node.anyOf ?? []),
  ];
  const required = names.length > 0 ? new Set(node.required) : undefined;
  const found: unknown[] = Object.keys(node).map((keyword) => refusalOf(keyword, node[keyword], rules));
  for (const name of names) if (refusesKey(rules, name)) found.push(`the key ${show(name)} is refused`);
  found.push(
    rules.arraysNeedItems && types?.includes('array') && node.items === undefined && 'an array has no items',
    rules.noBooleanSchemas &&
      children().some((child) => typeof child === 'boolean') &&
      'true or false stands for a schema',
    rules.bareRefs && '$ref' in node && Object.keys(node).length > 1 && 'a $ref has keywords beside it',
    rules.bareUnions && node.anyOf && (node.type ?? node.properties) && 'anyOf stands beside type or properties',
    rules.strict && !(node.type ?? node.anyOf ?? node.$ref) && 'a schema has no type, anyOf or $ref',
    rules.strict && isObjectNode && node.additionalProperties !== false && 'an object is not closed',
    rules.allRequired && !names.every((name) => required?.has(name)) && 'a property is optional',
    rules.allRequired && node.enum?.includes(null) && 'null is in an enum, and not a branch of its own',
  );
  return found.filter((violation) => typeof violation === 'string');
}

/** Why a provider would not take this keyword with this value; nothing if it would. */
export function refusalOf(keyword: string, value: unknown, rules: Rules): string | undefined {
  if (rules.keywords && !rules.keywords.includes(keyword)) return `the keyword ${keyword} is refused`;
  if (keyword === 'format' && rules.formats && !rules.formats.includes(value as string))
    return `the format ${value} is refused`;
  if (keyword === 'minItems' && (value as number) > (rules.largestMinItems ?? Number.POSITIVE_INFINITY))
    return 'minItems is too large';
  if (keyword === 'pattern' || keyword === 'patternProperties') {
    const patterns = isObject(value) ? Object.keys(value) : [String(value)];
    const refused = patterns.find((pattern) => refusesPattern(rules, pattern));
    if (refused !== undefined) return `the pattern ${show(refused)} uses syntax that is refused`;
  }
  if (keyword === 'enum' || keyword === 'const') {
    const values = keyword === 'enum' ? (value as unknown[]) : [value];
    if (rules.noBooleanSchemas && values.length === 0) return 'an enum is empty';
    if (rules.primitiveEnums && values.some((it) => typeof it === 'object' && it !== null))
      return `${keyword} holds an object or an array`;
    if (values.some((it) => typeof it === 'string' && rules.refusedInEnums?.test(it)))
      return `${keyword} holds a quote or a line break`;
    const large = rules.limits?.largeEnum;
    if (large && values.length > large.values && values.join('').length > large.characters)
      return 'an enum is too large';
  }
  return undefined;
}

/** The references that are on a cycle that the provider refuses, or that lead to one. */
export function refusedCycles(root: SchemaObject, rules: Rules): Set<string> {
  if (!rules.refusedCycles) return new Set();
  const edges = new Map<string, Set<string>>();
  for (const [name, definition] of Object.entries(root.$defs ?? {})) {
    const targets = new Set<string>();
    const visit = (schema: Schema): Schema => {
      if (!isSchemaObject(schema)) return schema;
      if (schema.$ref !== undefined) targets.add(schema.$ref);
      return mapSubschemas(schema, (child, [keyword, key]) => {
        const isOptional = keyword === 'properties' && !schema.required?.includes(key as string);
        return isOptional && rules.refusedCycles === 'required' ? child : visit(child);
      });
    };
    visit(definition);
    edges.set(LOCAL + name, targets);
  }
  // Peel off what leads to nothing that is left. What cannot be peeled is on a cycle, or above one.
  for (let size = -1; size !== edges.size; ) {
    size = edges.size;
    for (const [ref, targets] of [...edges].reverse())
      if (![...targets].some((target) => edges.has(target))) edges.delete(ref);
  }
  return new Set(edges.keys());
}
