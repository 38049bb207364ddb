import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diff } from '../../../dist/contract/breaking/diff.js';
import { randomSchema, sampler } from '../../dialects/random-schemas.js';
import { catalog, closed, open, plainAjv } from './catalogs.js';

const RUNS = Number(process.env.BREAKING_RUNS ?? 30);
const SEED = Number(process.env.BREAKING_SEED ?? 1);

const ADDITIONS = [
  ...['string', 'integer', 'number', 'object', ['string', 'null']].map((type) => ({ type })),
  ...[false, true, { type: 'string' }].flatMap((it) => [
    { additionalProperties: it },
    { unevaluatedProperties: it },
    { items: it },
    { unevaluatedItems: it },
    { patternProperties: { '^k': it } },
    { patternProperties: { '^a': it } },
    { prefixItems: [it] },
  ]),
  ...['minLength', 'maxLength', 'minimum', 'exclusiveMaximum', 'multipleOf'].map((it) => ({ [it]: 1 })),
  ...['minItems', 'maxItems', 'minProperties', 'maxProperties'].map((it) => ({ [it]: 1 })),
  { enum: ['x', 1, null] },
  { const: 'y' },
  { uniqueItems: true },
  { contains: { type: 'string' } },
  { propertyNames: { maxLength: 1 } },
  { not: { const: 'x' } },
  { dependentRequired: { a: ['b'] } },
];

function nodesOf(node) {
  if (typeof node !== 'object') return [];
  const maps = [node.properties, node.patternProperties, node.$defs, node.anyOf, node.oneOf, node.allOf];
  const below = [...maps, node.prefixItems].flatMap((it) => Object.values(it ?? {}));
  return [node, ...[...below, node.items, node.additionalProperties, node.if, node.then].flatMap(nodesOf)];
}

function mutate(root, random) {
  const pick = (items) => items[random(items.length)];
  const node = pick(nodesOf(root));
  const union = node.anyOf ?? node.oneOf ?? node.allOf;
  const names = Object.keys(node.properties ?? {});
  const edits = [
    () => Object.assign(node, structuredClone(pick(ADDITIONS))),
    () => delete node[pick(Object.keys(node).filter((it) => !['$defs', 'required'].includes(it)))],
    names.length > 0 && (() => delete node.properties[pick(names)]),
    names.length > 0 && (() => Object.assign(node, { required: names.filter(() => random(2)) })),
    node.properties &&
      (() => Object.assign(node.properties, { [pick(['a', 'b', 'k'])]: pick([{}, { type: 'string' }]) })),
    union?.length > 1 && (() => union.splice(random(union.length), 1)),
    union && (() => union.push(structuredClone(pick([...union, open({ b: { type: 'string' } })])))),
    node.anyOf && (() => delete Object.assign(node, { oneOf: node.anyOf }).anyOf),
    node.oneOf && (() => delete Object.assign(node, { anyOf: node.oneOf }).oneOf),
  ];
  pick(edits.filter(Boolean))();
}

/** Random schemas, each with an edited copy and values of both. */
function* mutations(start) {
  for (const [a, seed] of fc.sample(fc.tuple(randomSchema, fc.nat()), { numRuns: RUNS, seed: start })) {
    let state = seed;
    const random = (count) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return Math.floor((state / 2 ** 32) * count);
    };
    const b = structuredClone(a);
    for (let left = random(2); left >= 0; left--) mutate(b, random);
    const [fitsA, fitsB] = [plainAjv(a), plainAjv(b)];
    const values = [a, b].flatMap((it) => Array.from({ length: 100 }, sampler(it, random)));
    values.push(...values.slice(1).map((it, index) => ({ ...values[index], ...it })));
    yield { a, b, values, fitsA, fitsB, random };
  }
}

test('no change is called safe while a value shows otherwise, and every witness is one', { timeout: 600_000 }, () => {
  const seen = { safe: 0, witnesses: 0 };
  const faults = [];
  for (const { a, b, values, fitsA, fitsB, random } of mutations(SEED)) {
    for (const [inner, outer, shows] of [
      [a, b, (it) => fitsA(it) && !fitsB(it)],
      [b, a, (it) => fitsB(it) && !fitsA(it)],
    ]) {
      const changes = random(2)
        ? diff(catalog({ input: inner }), catalog({ input: outer }))
        : diff(catalog({ output: outer }), catalog({ output: inner }));
      const isSafe = changes.every((it) => it.class === 'safe');
      const witnesses = changes.filter((it) => 'witness' in it).map((it) => it.witness);
      const wrong = isSafe ? values.filter(shows) : witnesses.filter((it) => !shows(it));
      if (wrong.length > 0) faults.push(JSON.stringify({ isSafe, value: wrong[0], inner, outer }));
      seen.safe += Number(isSafe);
      seen.witnesses += witnesses.length;
    }
  }
  expect(
    faults
      .sort((x, y) => x.length - y.length)
      .slice(0, 4)
      .join('\n'),
  ).toBe('');
  expect(Math.min(seen.safe, seen.witnesses)).toBeGreaterThan(RUNS / 10);
});

test('a write that takes a value which it refused is never safe', { timeout: 600_000 }, () => {
  const faults = [];
  let loosened = 0;
  for (const { a, b, values, fitsA, fitsB } of mutations(SEED + 1)) {
    for (const [before, after, isNew] of [
      [a, b, (it) => fitsB(it) && !fitsA(it)],
      [b, a, (it) => fitsA(it) && !fitsB(it)],
    ]) {
      const value = values.find(isNew);
      if (value === undefined) continue;
      loosened++;
      const changes = diff(...[before, after].map((input) => catalog({ class: 'write', input })));
      const gains = changes.filter((it) => ['input-loosened', 'argument-added', 'undecided'].includes(it.code));
      const isWrong = (it) => it.code !== 'undecided' && 'witness' in it && !isNew(it.witness);
      if (gains.length === 0 || gains.some(isWrong)) faults.push(JSON.stringify({ value, before, after }));
    }
  }
  expect(faults.slice(0, 4).join('\n')).toBe('');
  expect(loosened).toBeGreaterThan(RUNS / 10);
});

const chain = (link) => (leaf) => ({
  ...closed({ v: { $ref: '#/$defs/d0' } }),
  $defs: Object.fromEntries(
    Array.from({ length: 31 }, (_, i) => [`d${i}`, i === 30 ? leaf : link(() => ({ $ref: `#/$defs/d${i + 1}` }))]),
  ),
});

test.each(
  Object.entries({
    'properties that double at each level': chain((next) => closed({ a: next(), b: next() })),
    'required properties that double': chain((next) => closed({ a: next(), b: next() }, ['a', 'b'])),
    'unions that double': chain((next) => ({ anyOf: [next(), { ...next(), minLength: 0 }] })),
    'intersections that double': chain((next) => ({ allOf: [next(), next()] })),
    'lists of long lists': chain((next) => ({ type: 'array', minItems: 5, items: next() })),
    'unions that multiply': (leaf) => ({
      ...open({ v: leaf }),
      allOf: Array.from({ length: 24 }, (_, i) => ({ anyOf: [{ required: [`a${i}`] }, { required: [`b${i}`] }] })),
    }),
  }),
)('%s are compared to the end', (_, make) => {
  const [before, after] = [9, 3].map((maxLength) => catalog({ input: make({ type: 'string', maxLength }) }));
  expect(diff(before, after).filter((it) => it.class !== 'safe')).not.toEqual([]);
});
