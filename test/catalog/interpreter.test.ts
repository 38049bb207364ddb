import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_RESULT_DEPTH } from '../../dist/base/json-data.js';
import { compilingAll } from '../../dist/schema/deferred.js';
import { Validator } from '../../dist/schema/validator.js';

const KEYS = ['a', 'b', 'constructor', 'x/y~', '', '0', '__proto__'];
const SCALARS = [null, true, 0, 1, 2.5, -3, 2 ** 53, '', 'a', 'ab', '😀', '2027-01-01', 'https://example.com'];
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];

const key = fc.constantFrom(...KEYS);
const few = (arbitrary, minLength = 0) => fc.array(arbitrary, { minLength, maxLength: 3 });
const byKey = (arbitrary, keys = key) => few(fc.tuple(keys, arbitrary)).map(Object.fromEntries);
const names = fc.uniqueArray(key, { maxLength: 2 });

const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...SCALARS), few(tie('value')), byKey(tie('value'))),
}));

/** Any few of all the keywords, whether or not they make sense together. */
function schemaOf(subschema, more = {}) {
  const each = (keywords, arbitrary) => Object.fromEntries(keywords.split(' ').map((it) => [it, arbitrary]));
  const keywords = {
    ...more,
    ...each('minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength', fc.nat(2)),
    ...each('minItems maxItems minProperties maxProperties', fc.nat(2)),
    ...each('not if then else items contains propertyNames additionalProperties', subschema),
    ...each('unevaluatedProperties unevaluatedItems', subschema),
    ...each('anyOf oneOf allOf prefixItems', few(subschema, 1)),
    ...each('properties dependentSchemas', byKey(subschema)),
    patternProperties: byKey(subschema, fc.constantFrom('^a', '.', '/')),
    dependentRequired: byKey(names),
    required: names,
    const: value,
    enum: few(value),
    multipleOf: fc.constantFrom(2, 0.5),
    uniqueItems: fc.boolean(),
    pattern: fc.constantFrom('^a', 'b$'),
    format: fc.constantFrom('date', 'url', 'email', 'int32', 'password', 'unknown'),
  };
  const entry = (name) => keywords[name].map((it) => [name, it]);
  const usual = ['properties', 'items', 'anyOf', 'oneOf', 'required', 'additionalProperties', ...Object.keys(more)];
  const type = fc.oneof(fc.constantFrom(...TYPES), fc.uniqueArray(fc.constantFrom(...TYPES), { minLength: 1 }));
  const entries = few(fc.oneof(fc.oneof(...usual.map(entry)), fc.oneof(...Object.keys(keywords).map(entry))), 1);
  return fc
    .tuple(fc.option(type, { freq: 2 }), entries)
    .map(([type, entries]) => ({ ...(type && { type }), ...Object.fromEntries(entries) }));
}

const nested = (depth, more) =>
  depth === 0
    ? fc.boolean()
    : fc.oneof(fc.boolean(), { weight: 6, arbitrary: schemaOf(nested(depth - 1, more), more) });
const referring = { $ref: fc.constant('#/$defs/A') };
const schema = fc
  .tuple(schemaOf(nested(2, referring), referring), nested(2))
  .map(([root, A]) => ({ ...root, $defs: { A } }));

/** Each validator numbers the references that a message quotes in its own way. */
const outcomes = (validator, values) =>
  values.map((it) => JSON.stringify([validator.accepts(it), validator.problems(it)]).replace(/schema\d+/g, 'A'));

test('a schema gives the same verdicts and problems before and after it is compiled', () => {
  const property = fc.property(schema, fc.array(value, { minLength: 20, maxLength: 20 }), (schema, values) => {
    const fresh = () => new Validator(structuredClone(schema), { exactIntegers: true });
    const interpreted = outcomes(fresh(), values);
    const compiled = fresh();
    compilingAll(() => outcomes(compiled, values));
    expect(interpreted).toEqual(outcomes(compiled, values));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a schema that is compiled in the middle of a value still finds what is wrong with it', () => {
  const item = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
  const validator = new Validator({ items: { $ref: '#/$defs/Item' }, $defs: { Item: item } });
  const items = Array.from({ length: 5000 }, (_, id) => ({ id }));
  expect(validator.problems([{}, ...items, { id: 'last' }])).toMatchObject([
    { path: [0, 'id'], message: 'is required (an integer)' },
    { path: [5001, 'id'], message: 'must be an integer' },
  ]);
});

const A = { $ref: '#/$defs/A' };
test.each([
  ['a union', { A: { oneOf: [{ type: 'null' }, { type: 'object', additionalProperties: A }] } }],
  [
    'a union of extended types',
    {
      A: { oneOf: [{ $ref: '#/$defs/B' }, { type: 'null' }] },
      B: { allOf: [{ type: 'object' }, { properties: { a: { anyOf: [{ allOf: [A] }, { type: 'string' }] } } }] },
    },
  ],
])('the first value of %s may be as deep as any result', (_, $defs) => {
  const around = (leaf) => Array.from({ length: MAX_RESULT_DEPTH }).reduce((a) => ({ a }), leaf);
  const fresh = () => new Validator(structuredClone({ ...A, $defs }));
  expect(fresh().problems(around(null))).toEqual([]);
  expect(fresh().problems(around(1))).toHaveLength(1);
});
