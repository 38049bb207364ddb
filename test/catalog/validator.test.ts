import { expect, test } from 'vitest';
import { defaultsFiller } from '../../dist/catalog/defaults.js';
import { Validator } from '../../dist/catalog/validator.js';

test('remembered verdicts still say which keys were evaluated', () => {
  const part = { $ref: '#/$defs/Part' };
  const validator = new Validator({
    type: 'array',
    items: { anyOf: [{ ...part, required: ['never'] }, part], unevaluatedProperties: false },
    $defs: {
      Part: { anyOf: [{ properties: { a: { type: 'integer' } } }, { properties: { b: { type: 'integer' } } }] },
    },
  });
  const many = Array.from({ length: 3000 }, (_, index) => (index % 2 ? { a: 1 } : { b: 1 }));
  expect(validator.accepts(many)).toBe(true);
  expect(validator.accepts([...many, { a: 'not evaluated, as its branch fails' }])).toBe(false);
});

test('many failing references, and a long URL, are refused without quadratic work', () => {
  const items = new Validator({ items: { $ref: '#/$defs/Item' }, $defs: { Item: { type: 'object' } } });
  expect(items.problems(Array(95_000).fill(0))).toMatchObject([{ path: [0], message: 'must be an object' }]);
  const url = new Validator({ format: 'url' });
  expect([url.accepts(`http://${':'.repeat(1_000_000)}`), url.accepts('https://example.com/a?b')]).toEqual([
    false,
    true,
  ]);
});

test('defaults are filled once where composed parts lead to one definition many times over', () => {
  const child = { $ref: '#/$defs/Node' };
  const Base = {
    properties: { child, x: { default: 1 } },
    dependentSchemas: { child: { properties: { y: { default: 2 } } } },
  };
  const validator = new Validator({
    ...child,
    $defs: { Base, Node: { allOf: [{ $ref: '#/$defs/Base' }], properties: { child } } },
  });
  const nested = (fields, last) => Array.from({ length: 60 }).reduce((inner) => ({ child: inner, ...fields }), last);
  const value = nested({}, {});
  defaultsFiller(validator)(value);
  expect(value).toEqual(nested({ x: 1, y: 2 }, { x: 1 }));
});
