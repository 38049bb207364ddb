import { expect, test } from 'vitest';
import { Inclusion } from '../../../dist/contract/breaking/inclusion.js';
import { Validator } from '../../../dist/schema/validator.js';
import { plainAjv } from './catalogs.js';

const [S, N] = [{ type: 'string' }, { type: 'integer' }];
const [A, B] = [{ properties: { a: S } }, { properties: { b: N }, required: ['b'] }];
const crossed = (type, firsts, seconds) => firsts.flatMap((a) => seconds.map((b) => ({ type, ...a, ...b })));
const each = (keyword, ...values) => values.map((value) => ({ [keyword]: value }));
const optional = (key) => [{}, ...each(key, 'x', 1)];

/** Keywords whose meaning depends on their neighbours, which random schemas seldom put side by side. */
const FAMILIES = {
  objects: [
    crossed(
      'object',
      [
        ...[{}, A, B, { required: ['a'] }, { dependentRequired: { a: ['b'] } }, { maxProperties: 1 }],
        ...each('patternProperties', { '^a': S }, { '^k': N }, { '^k': true }),
        ...each(
          'anyOf',
          [A, B],
          [B, { required: ['a'] }],
          [B, { additionalProperties: S }],
          [B, { patternProperties: { '^k': S } }],
        ),
        ...each('oneOf', [A, B], [{ required: ['a'] }, { required: ['b'] }]),
        ...each('allOf', [A, B], [{ additionalProperties: S }], [{ ...A, unevaluatedProperties: N }]),
        ...each('dependentSchemas', { b: A }, { a: B }),
        { if: B, else: A },
        { if: A, else: B },
      ],
      [{}, ...each('additionalProperties', false, S), ...each('unevaluatedProperties', false, S)],
    ),
    optional('a').flatMap((a) => optional('b').flatMap((b) => optional('k').map((k) => ({ ...a, ...b, ...k })))),
  ],
  arrays: [
    crossed(
      'array',
      [
        {},
        ...each('prefixItems', [S], [S, N]),
        { maxItems: 1 },
        { minItems: 1 },
        { uniqueItems: true },
        { allOf: [{ prefixItems: [N] }] },
      ],
      [{}, ...each('items', false, S), ...each('unevaluatedItems', false, N)],
    ),
    [[], ['x'], [1], ['x', 1], ['x', 'x'], [1, 1], [1, 'x'], ['x', 1, 1], ['x', 1, 'x']],
  ],
  numbers: [
    ['number', 'integer'].flatMap((type) =>
      crossed(
        type,
        [{}, ...['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'].flatMap((it) => each(it, 1, 1.5))],
        [{}, ...each('multipleOf', 0.5, 2), ...each('format', 'int32', 'int64'), { maximum: 2 }, { enum: [1, 2] }],
      ),
    ),
    [-2, 0, 0.25, 0.5, 1, 1.25, 1.5, 1.75, 2, 3, 2 ** 32],
  ],
};

test.each(Object.entries(FAMILIES))(
  'of any two small %s, none is proved to include one that it does not',
  (_, [schemas, values]) => {
    const all = schemas.map((schema) => {
      const fits = plainAjv(schema);
      return { schema, validator: new Validator(schema), valid: values.filter((it) => fits(it)) };
    });
    const faults = all.flatMap((inner) =>
      all.flatMap((outer) => {
        const witness = inner.valid.find((it) => !outer.valid.includes(it));
        const isWrong = witness !== undefined && new Inclusion(inner.validator, outer.validator).gaps().length === 0;
        return isWrong ? [JSON.stringify([witness, inner.schema, outer.schema])] : [];
      }),
    );
    expect(faults).toEqual([]);
  },
);
