import { FORMATS, isMultiple } from '../../schema/ajv.js';
import { kindsOf, type Reading } from '../../schema/normal-form/readings.js';
import type { Kind } from '../../schema/normal-form/shape.js';
import { CONSTRAINT_PHRASES } from '../../schema/problems.js';
import { type SchemaObject, typesOf } from '../../schema/schema.js';
import type { GapKind } from './gap.js';

export type Shortfall = [kind: GapKind, demand: string];

/** For each kind, the keywords that bound it from below and from above. */
const COUNTS: Partial<Record<Kind, [least: string, most: string]>> = {
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
};

const LOWER = [1, 'minimum', 'exclusiveMinimum'] as const;
const UPPER = [-1, 'maximum', 'exclusiveMaximum'] as const;
type Side = typeof LOWER | typeof UPPER;

const demandOf = (keyword: string, node: SchemaObject): string =>
  CONSTRAINT_PHRASES[keyword]?.(node[keyword] as never) ?? keyword;

/** Whether `node`'s `type` lets this kind through at all. */
export function allowsKind(node: SchemaObject, kind: Kind): boolean {
  const types = typesOf(node);
  return !types || types.includes(kind) || (kind === 'number' && types.includes('integer'));
}

/** What `node` asks, by keywords that hold no schema, that a value of this reading and kind may not give. */
export function shortfallsOf(reading: Reading, kind: Kind, node: SchemaObject): Shortfall[] {
  const found: Shortfall[] = [];
  const given = <T>(keyword: string) =>
    reading.nodes.flatMap((it) => (it[keyword] === undefined ? [] : [it[keyword] as T]));
  const need = (keyword: string, gap: GapKind, isMet: (wanted: never) => boolean) => {
    if (node[keyword] !== undefined && !isMet(node[keyword] as never)) found.push([gap, demandOf(keyword, node)]);
  };
  const divisors = [...given<number>('multipleOf'), ...(kindsOf(reading).isInteger ? [1] : [])];
  const isWhole = divisors.some(Number.isInteger);
  /** Seen from below, with the sign turned round for an upper bound. Whole numbers lie at the next whole bound. */
  const atLeast = ([sign, closed, open]: Side) =>
    Math.max(
      ...given<number>(closed).map((it) => (isWhole ? Math.ceil(sign * it) : sign * it)),
      ...(isWhole ? given<number>(open).map((it) => Math.floor(sign * it) + 1) : []),
    );
  const listsWholeRange = (values: unknown[]) => {
    const [low, high] = [atLeast(LOWER), -atLeast(UPPER)];
    const listed = new Set(values.filter((it) => Number.isInteger(it) && Number(it) >= low && Number(it) <= high));
    return kind === 'number' && isWhole && listed.size > high - low;
  };

  need('enum', 'bound', listsWholeRange);
  need('const', 'bound', (value: unknown) => listsWholeRange([value]));
  if (kind === 'string' || kind === 'number') {
    const checksKind = (format: string) =>
      FORMATS.includes(format) &&
      /^int\d/.test(format) === (kind === 'number') &&
      !/^(float|double|password|binary)$/.test(format);
    const formats = given<string>('format').flatMap((it) => (it === 'int32' ? [it, 'int64'] : it));
    need('format', 'format', (format: string) => !checksKind(format) || formats.includes(format));
  }
  if (kind === 'string') need('pattern', 'pattern', (pattern: string) => given('pattern').includes(pattern));
  if (kind === 'array')
    need(
      'uniqueItems',
      'bound',
      (wanted: boolean) => !wanted || given('uniqueItems').includes(true) || Math.min(...given<number>('maxItems')) < 2,
    );

  const [least, most] = COUNTS[kind] ?? [];
  const requiredKeys = kind === 'object' ? new Set(given<string[]>('required').flat()).size : 0;
  if (least) need(least, 'bound', (limit: number) => Math.max(requiredKeys, ...given<number>(least)) >= limit);
  if (most) need(most, 'bound', (limit: number) => Math.min(...given<number>(most)) <= limit);
  if (kind !== 'number') return found;

  need('type', 'type', () => isWhole || typesOf(node)?.includes('number') === true);
  // A multiple of 0.1 is one of 0.01 but for rounding, so only a witness can tell.
  const isFiner = divisors.some((it) => isMultiple(node.multipleOf as number, it));
  need('multipleOf', isFiner ? 'undecided' : 'bound', (wanted: number) =>
    divisors.some((it) => it === wanted || (Number.isInteger(wanted) && it % wanted === 0)),
  );
  for (const side of [LOWER, UPPER]) {
    const [sign, closed, open] = side;
    const above = Math.max(...given<number>(open).map((it) => sign * it));
    need(closed, 'bound', (limit: number) => Math.max(atLeast(side), above) >= sign * limit);
    need(open, 'bound', (limit: number) => atLeast(side) > sign * limit || above >= sign * limit);
  }
  return found;
}
