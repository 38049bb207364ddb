import { canonicalJson, getOwn, valueAt } from '../../base/json.js';
import type { Resolve } from '../../schema/references.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';

const UNORDERED_DATA = ['type', 'enum', 'required'];
const UNORDERED_SCHEMAS = ['allOf', 'anyOf', 'oneOf'];

/**
 * Proves facts about recursive schemas: a fact that is being proved is taken as true where it comes up again. If its
 * proof fails, all that was concluded on the way is forgotten too.
 */
export class Assumptions {
  readonly #held = new Set<string>();
  readonly #order: string[] = [];

  prove<Result>(fact: string, ifHeld: Result, attempt: () => Result, holds: (result: Result) => boolean): Result {
    if (this.#held.has(fact)) return ifHeld;
    const mark = this.#order.push(fact) - 1;
    this.#held.add(fact);
    const result = attempt();
    if (!holds(result)) for (const undone of this.#order.splice(mark)) this.#held.delete(undone);
    return result;
  }
}

export function idMaker(): (schema: Schema) => number {
  const ids = new Map<Schema, number>();
  return (schema) => ids.get(schema) ?? (ids.set(schema, ids.size).get(schema) as number);
}

/** Makes the test of whether two schemas say the same, whatever their order, their annotations and their references. */
export function equivalenceTest(
  resolveA: Resolve,
  resolveB: Resolve,
): (a: Schema | undefined, b: Schema | undefined) => boolean {
  const assumptions = new Assumptions();
  const different = new Set<string>();
  const idOf = idMaker();

  function same(left: Schema | undefined, right: Schema | undefined): boolean {
    if (left === undefined || right === undefined) return left === right;
    const [a, b] = [unwrap(left, resolveA), unwrap(right, resolveB)];
    if (!isSchemaObject(a) || !isSchemaObject(b)) return a === b;
    const fact = `${idOf(a)} ${idOf(b)}`;
    if (different.has(fact)) return false;
    const keywords = new Set([...assertionsOf(a), ...assertionsOf(b)]);
    const result = assumptions.prove(
      fact,
      true,
      () => [...keywords].every((keyword) => sameKeyword(keyword, a, b)),
      Boolean,
    );
    if (!result) different.add(fact);
    return result;
  }

  function sameKeyword(keyword: string, a: SchemaObject, b: SchemaObject): boolean {
    if (!(keyword in a && keyword in b)) return false;
    if (keyword === '$ref') return same(resolveA(a.$ref as string), resolveB(b.$ref as string));
    if (UNORDERED_DATA.includes(keyword)) return asSet(a[keyword], keyword) === asSet(b[keyword], keyword);
    if (UNORDERED_SCHEMAS.includes(keyword)) {
      const unmatched = [...(b[keyword] as Schema[])];
      const isMatched = (branch: Schema) => {
        const index = unmatched.findIndex((other) => same(branch, other));
        return index >= 0 && unmatched.splice(index, 1);
      };
      return (a[keyword] as Schema[]).every(isMatched) && unmatched.length === 0;
    }
    let isSame = true;
    const outline = (node: SchemaObject, visit: (child: Schema, other: unknown) => void = () => {}) =>
      canonicalJson(
        mapSubschemas({ [keyword]: getOwn(node, keyword) }, (child, steps) => {
          visit(child, valueAt(b, steps));
          return true;
        }),
      );
    const ours = outline(a, (child, other) => {
      isSame &&= same(child, other as Schema | undefined);
    });
    return isSame && ours === outline(b);
  }

  return same;
}

function assertionsOf(node: SchemaObject): string[] {
  return Object.keys(node).filter((keyword) => ASSERTIONS.has(keyword));
}

function unwrap(schema: Schema, resolve: Resolve): Schema {
  if (!isSchemaObject(schema)) return schema;
  const [only, ...more] = assertionsOf(schema);
  if (only === undefined) return true;
  return only === '$ref' && more.length === 0 ? unwrap(resolve(schema.$ref as string) ?? true, resolve) : schema;
}

function asSet(value: unknown, keyword: string): string {
  return [...new Set((keyword === 'type' ? [value].flat() : (value as unknown[])).map(canonicalJson))].sort().join();
}
