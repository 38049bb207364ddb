import { expect, test } from 'vitest';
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
