// Which defaults could spoil a valid value. The others are always filled in, and they are all that types promise.
//
// A value stays valid if each part that held for it goes on holding, and each that had to fail (under `not`, or as the
// rival of a `oneOf`'s branch) goes on failing. So each part with defaults is compared with each other part that may
// judge the same value. Whatever cannot be shown to be harmless is uncertain.
import { getOwn, isObject } from '../base/json.js';
import { deferringMatches } from '../base/regexp/match.js';
import {
  certainParts,
  includedIn,
  type Judge,
  outcomesOf,
  possibleParts,
  reachedFrom,
  schemaOfItem,
  schemasOfItems,
  schemasOfKey,
  schemasOfOtherKeys,
} from './applies.js';
import { type DeclaredDefaults, type Default, fillingParts } from './declared-defaults.js';
import { reachableRefs } from './references.js';
import { ASSERTIONS, enumValuesOf, isSchemaObject, type Schema, type SchemaObject } from './schema.js';
import { walkSchema } from './walk.js';

/** A schema, and the verdict that it must go on giving. */
type Demand = [schema: Schema | undefined, holds: boolean];

/** Comparing is quadratic. Past this many steps, every default is uncertain. */
const MAX_STEPS = 300_000;

/** The properties whose defaults are uncertain. */
export function uncertainDefaults(root: SchemaObject, declared: DeclaredDefaults, judge: Judge): Set<Schema> {
  const { resolve } = judge;
  const uncertain = new Set<Schema>();
  const isClosed = closedParts(root, judge);
  const pairs: [filling: SchemaObject, judging: SchemaObject, holds: boolean, isInside: boolean][] = [];
  const paired = new Map<Schema, Map<Schema, number>>();
  let steps = 0;

  const fills = (schema: Schema | undefined): schema is SchemaObject => declared.byPart.has(schema);
  const fillersOf = (schema: Schema) => reachedFrom(schema, (it) => fillingParts(it, resolve).filter(fills));
  const doubt = (defaults: Default[]) => {
    for (const { property } of defaults) uncertain.add(property);
  };
  const below = (schemas: Schema[]) => {
    const defaults = declared.below(schemas);
    steps += defaults.length;
    return defaults;
  };

  function demandsOf(part: SchemaObject, holds: boolean): Demand[] {
    const following = [...includedIn(part, resolve), ...(part.anyOf ?? []), ...outcomesOf(part), ...(part.oneOf ?? [])];
    const opposing = [...(part.oneOf ?? []), part.not];
    if (part.then !== undefined || isClosed(part)) opposing.push(part.if);
    if (part.else !== undefined || isClosed(part)) following.push(part.if ?? true);
    return [...following.map((it): Demand => [it, holds]), ...opposing.map((it): Demand => [it, !holds])];
  }

  /** `isInside` says that `filling` applies through `judging`, which so finds its members evaluated. */
  function pair(filling: SchemaObject, judging: SchemaObject, holds: boolean, isInside = false): void {
    const known = paired.get(filling) ?? new Map<Schema, number>();
    const [seen, bit] = [known.get(judging) ?? 0, isInside ? 1 : holds ? 2 : 4];
    steps++;
    if (seen & bit) return;
    paired.set(filling, known.set(judging, seen | bit));
    pairs.push([filling, judging, holds, isInside]);
  }

  /** Pairs each of `fillers` with all that `demands` lead to, short of the parts that are `settled`. */
  function pairAll(fillers: SchemaObject[], demands: Demand[], settled: Schema[]): void {
    const seen = [new Set(settled), new Set(settled)];
    for (const [part, holds] of demands) {
      if (!isSchemaObject(part) || seen[+holds]?.has(part) || steps > MAX_STEPS) continue;
      seen[+holds]?.add(part);
      for (const filling of fillers) pair(filling, part, holds);
      for (const demand of demandsOf(part, holds)) demands.push(demand);
    }
  }

  /** Compares two schemas of one value. What `filling` does to its own parts is found when its turn comes. */
  function compare(filling: Schema | undefined, [judging, holds]: Demand): void {
    if (++steps > MAX_STEPS || !fills(filling) || !isSchemaObject(judging) || filling === judging) return;
    const [own, fillers] = [certainParts(filling, resolve), fillersOf(filling)];
    const isForObjects = fillers.every((it) => schemasOfItems(it).length === 0);
    if (!(isForObjects && areApart(own, certainParts(judging, resolve), judge)))
      pairAll(fillers, [[judging, holds]], own);
  }

  function compareParts(whole: SchemaObject): void {
    const demands = demandsOf(whole, true);
    pair(whole, whole, true);
    pairAll([whole], [...demands], []);
    // Of each group, only one gives its defaults, and it is enough that this one goes on holding.
    const { oneOf = [], anyOf = [], dependentSchemas = {} } = whole;
    const together = [...includedIn(whole, resolve), ...Object.values(dependentSchemas)];
    for (const group of [oneOf, anyOf, [whole.then, whole.else], together]) {
      const rivals = new Set(group === together || (group === anyOf && isClosed(whole)) ? [] : group);
      const others = demands.filter(([it, holds]) => !holds || !rivals.has(it));
      for (const part of group.filter(fills)) {
        if (steps > MAX_STEPS) return;
        for (const filling of fillersOf(part)) pair(filling, whole, true, true);
        for (const demand of others) compare(part, demand);
      }
    }
  }

  function compareKeywords(...[filling, judging, holds, isInside]: (typeof pairs)[number]): void {
    const compareEach = (ours: (Schema | undefined)[], theirs: (Schema | undefined)[], must = holds) => {
      for (const it of ours.filter(fills)) for (const other of theirs) compare(it, [other, must]);
    };
    const judgesOf = (key: string) => (isInside ? schemasOfKey(judging, key) : possibleOfKey(judging, key, judge));
    const otherKeys = (part: SchemaObject) => [...schemasOfOtherKeys(part), part.unevaluatedProperties];

    if (enumValuesOf(judging).some((it) => typeof it === 'object' && it !== null)) doubt(below([filling]));
    if (judging.uniqueItems) doubt(below(schemasOfItems(filling)));
    for (const it of declared.byPart.get(filling) ?? []) {
      const judges = judgesOf(it.key);
      if ((holds ? mayRefuse : mayAdmit)(judging, judges, it, judge)) doubt([it]);
      // A default is not filled into itself, which would never end.
      if (holdsObject(it.source.default)) doubt(below(judges).filter(({ source }) => source === it.source));
    }
    for (const key of Object.keys({ ...filling.properties, ...judging.properties })) {
      steps++;
      compareEach(possibleOfKey(filling, key, judge), judgesOf(key));
    }
    compareEach(otherKeys(filling), isInside ? schemasOfOtherKeys(judging) : otherKeys(judging));
    const positions = Math.max(filling.prefixItems?.length ?? 0, judging.prefixItems?.length ?? 0);
    for (let index = 0; index <= positions; index++) {
      const item = schemaOfItem(filling, index) ?? filling.unevaluatedItems;
      compareEach([item], [schemaOfItem(judging, index) ?? (isInside || judging.unevaluatedItems), judging.contains]);
      if (judging.maxContains !== undefined || isClosed(judging)) compareEach([item], [judging.contains], !holds);
    }
  }

  for (const part of declared.byPart.keys()) if (fills(part) && steps <= MAX_STEPS) compareParts(part);
  for (const next of pairs) if (steps <= MAX_STEPS) compareKeywords(...next);
  if (steps > MAX_STEPS) doubt([...declared.byPart.values()].flat());
  return uncertain;
}

/** Makes the test of whether a part is under an `unevaluated` keyword, where it matters which of its branches hold. */
function closedParts(root: SchemaObject, { resolve }: Judge): (part: SchemaObject) => boolean {
  const closers: SchemaObject[] = [];
  const { $defs: _definitions, ...own } = root;
  const isCloser = (it: SchemaObject) => it.unevaluatedProperties !== undefined || it.unevaluatedItems !== undefined;
  for (const unit of [root, ...[...reachableRefs(own, resolve)].map(resolve)])
    walkSchema(unit, (it) => isCloser(it) && closers.push(it));
  const closed = new Set(possibleParts(closers, resolve));
  return (part) => closed.has(part);
}

function possibleOfKey(part: SchemaObject, key: string, { resolve }: Judge): Schema[] {
  const { unevaluatedProperties: rest } = part;
  const isEvaluated = rest === undefined || certainParts(part, resolve).some((it) => schemasOfKey(it, key).length > 0);
  return isEvaluated ? schemasOfKey(part, key) : [rest];
}

/** Whether a part that holds may fail once the default is there. `judges` are what it asks of the key. */
function mayRefuse(part: SchemaObject, judges: Schema[], { key, source }: Default, judge: Judge): boolean {
  if (part.required?.includes(key)) return false;
  return (
    part.maxProperties !== undefined ||
    (getOwn(part.dependentRequired, key) ?? getOwn(part.dependentSchemas, key)) !== undefined ||
    verdictOf(key, part.propertyNames ?? true, judge) !== true ||
    judges.some((it) => !isImplied(it, source, judge) && verdictOf(source.default, it, judge) !== true)
  );
}

/** Whether a part that fails may hold once the default is there. */
function mayAdmit(part: SchemaObject, _judges: Schema[], { key, source }: Default, judge: Judge): boolean {
  const wanted = [part.required ?? [], ...Object.values(part.dependentRequired ?? {})];
  const isWanted =
    part.minProperties !== undefined ||
    getOwn(part.dependentSchemas, key) !== undefined ||
    wanted.some((keys) => keys.includes(key));
  return isWanted && schemasOfKey(part, key).every((it) => verdictOf(source.default, it, judge) !== false);
}

/** Whether `schema` asks nothing that `source` does not. The compiler has held its default to that. */
function isImplied(schema: Schema, source: SchemaObject, { resolve }: Judge): boolean {
  if (schema === source || schema === false) return schema === source;
  const asks = (part: SchemaObject) =>
    includedIn(part, resolve).includes(false) ||
    Object.keys(part).some((keyword) => ASSERTIONS.has(keyword) && keyword !== '$ref' && keyword !== 'allOf');
  const checked = certainParts(source, resolve);
  return certainParts(schema, resolve).every((part) => checked.includes(part) || !asks(part));
}

/** Nothing where a costly pattern would have to be waited for. */
function verdictOf(value: unknown, schema: Schema, judge: Judge): boolean | undefined {
  if (!isSchemaObject(schema)) return schema;
  const { result, asked } = deferringMatches(() => judge.accepts(value, schema));
  return asked ? undefined : result;
}

/** Whether an object that fits `ours` has a key, such as a tag, for which `theirs` fail whatever is added to it. */
function areApart(ours: SchemaObject[], theirs: SchemaObject[], { resolve }: Judge): boolean {
  const said = (parts: SchemaObject[], key: string) => parts.flatMap((part) => schemasOfKey(part, key));
  const tagsOf = (schemas: Schema[]) =>
    certainParts(schemas, resolve)
      .map(enumValuesOf)
      .find((it) => it.length > 0);
  return ours.some(({ required = [] }) =>
    required.some((key) => {
      const [tags, others] = [tagsOf(said(ours, key)), tagsOf(said(theirs, key))];
      const differ = others && tags?.every((it) => (typeof it !== 'object' || it === null) && !others.includes(it));
      return differ || said(theirs, key).includes(false);
    }),
  );
}

function holdsObject(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsObject) : isObject(value);
}
