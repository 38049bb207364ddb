import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import fitsMetaSchema from '#meta-schema';

const ajv = new Ajv2020();
const published = ajv.getSchema('https://json-schema.org/draft/2020-12/schema');
const KEYWORDS = Object.values(ajv.schemas).flatMap(({ schema }) => Object.keys(schema.properties));
const VALUES = [
  ...[undefined, null, true, 0, -1, 1.5, 3, Number.NaN, Number.POSITIVE_INFINITY, '', 'string', '1a', 'a#b'],
  ...[[], ['null', 'string'], ['string', 'string'], [1], [{}], [{ type: 1 }], {}, { type: 1 }],
  ...[{ a: true }, { a: ['b'] }, { a: ['b', 'b'] }, { a: { type: 1 } }],
];

test('the precompiled meta-schema judges each keyword as the published one does', () => {
  const schemas = [...KEYWORDS, 'constructor'].flatMap((keyword) => VALUES.map((value) => ({ [keyword]: value })));
  expect(schemas.filter((schema) => !published(schema)).length).toBeGreaterThan(1000);
  expect([...VALUES, ...schemas].filter((it) => fitsMetaSchema(it) !== published(it))).toEqual([]);
});

test('and keywords together, at any depth', () => {
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...KEYWORDS), tie('value'), { maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...VALUES),
      tie('schema'),
      fc.tuple(tie('schema')),
      fc.record({ a: tie('schema') }, { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(schema, (it) => fitsMetaSchema(it) === published(it)),
    { seed: 1, numRuns: 3000 },
  );
});
