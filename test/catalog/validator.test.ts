import { adapt } from 'toolc';
import { expect, test } from 'vitest';
import { TIMED_OUT, withinTime } from '../../dist/base/deadline.js';
import { compilingAll } from '../../dist/schema/deferred.js';
import { Validator } from '../../dist/schema/validator.js';
import { DIALECTS } from '../dialects/laws.js';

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

const KIND = { properties: { kind: { const: 'a' } }, required: ['kind'] };
const ID = { properties: { id: { type: 'integer' } } };
const EXTRA = { properties: { extra: { type: 'integer' } } };

test.each([
  ['a failed if', { if: KIND, then: { maxProperties: 9 } }, [{}, { kind: 'a' }], [{ kind: 'b' }]],
  ['a failed if beside a union', { anyOf: [ID], if: KIND, then: EXTRA }, [{ id: 1, kind: 'a' }], [{ kind: [] }]],
  ['a failed if beside allOf', { allOf: [ID], if: KIND, then: EXTRA }, [{ id: 1 }], [{ id: 1, extra: 1 }]],
  ['an if with only an else', { if: KIND, else: EXTRA }, [{ kind: 'a' }, { extra: 1 }], [{ kind: 'a', extra: 1 }]],
  ['an if that stands alone', { if: KIND }, [{ kind: 'a' }], [{ kind: 'b' }]],
  ['a dependency that does not apply', { ...ID, dependentSchemas: { extra: EXTRA } }, [{ id: 1 }], [{ kind: 'a' }]],
  ['a failed branch beside a reference', { $ref: '#/$defs/Id', anyOf: [KIND, EXTRA] }, [{ id: 1 }], [{ kind: 'b' }]],
  [
    'a failed branch with patterns',
    { anyOf: [{ patternProperties: { '^k': { const: 'a' } } }, ID] },
    [{ k: 'a' }],
    [{ k: 'b' }],
  ],
])('unevaluatedProperties is exact after %s, in every dialect', (_, parts, valid, invalid) => {
  const schema = { type: 'object', ...parts, unevaluatedProperties: false, $defs: { Id: ID } };
  const validator = new Validator(schema);
  expect([...valid, ...invalid].filter((value) => validator.accepts(value))).toEqual(valid);
  for (const dialect of DIALECTS) {
    const { schema: wire, encode, decode } = adapt(schema, dialect);
    for (const value of valid) {
      expect(new Validator(wire).problems(encode(value)), dialect).toEqual([]);
      expect(decode(encode(value)), dialect).toEqual(value);
    }
    for (const value of invalid) expect(() => decode(value), dialect).toThrow('Invalid arguments');
  }
});

test('a message quotes a union as it was written', () => {
  const not = { anyOf: [{ required: ['a'] }] };
  expect(new Validator({ not }).problems({ a: 1 })[0].message).toBe(`must not match ${JSON.stringify(not)}`);
});

test('keys that one item of a list had evaluated do not count for the next', () => {
  const validator = new Validator({ items: { if: KIND, then: EXTRA, unevaluatedProperties: false } });
  expect(validator.accepts([{ kind: 'a', extra: 1 }, { extra: 1 }])).toBe(false);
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

test('a required property is missed even if its name is empty', () => {
  for (const schema of [{ required: [''] }, { dependentRequired: { a: [''] } }]) {
    const validator = new Validator(schema);
    expect([validator.accepts({ a: 1 }), validator.accepts({ a: 1, '': 1 })]).toEqual([false, true]);
  }
});

test.each([
  [{ if: { prefixItems: [{ const: 'a' }] }, then: { minItems: 1 } }, ['a'], ['b']],
  [{ if: { items: { const: 'a' } } }, ['a', 'a'], ['b']],
  [{ anyOf: [{ prefixItems: [{ const: 'a' }] }, { maxItems: 5 }] }, ['a'], ['b']],
  [{ anyOf: [{ items: { const: 'a' } }, { maxItems: 5 }] }, ['a', 'a'], ['a', 'b']],
  [{ $ref: '#/$defs/A', $defs: { A: { contains: { const: 'a' } } } }, ['a', 'a'], ['a', 'b']],
])('only the parts that fit evaluate items: %j', (schema, valid, invalid) => {
  const validator = new Validator({ ...schema, unevaluatedItems: false });
  expect(validator.problems(valid)).toEqual([]);
  expect(validator.problems(invalid)).toMatchObject([{ message: 'has more items than its form allows' }]);
});

test.each(['constructor', 'toString', '__proto__'])('%s does not pass for an evaluated key', (key) => {
  const validator = new Validator({ anyOf: [{ properties: { a: true } }, {}], unevaluatedProperties: false });
  expect([validator.accepts({ a: 1 }), validator.accepts({ a: 1, [key]: 1 })]).toEqual([true, false]);
});

test('schemas with the same text keep their own meanings for a reference', () => {
  const of = (type) => new Validator({ items: { $ref: '#/$defs/Item' }, $defs: { Item: { type } } });
  const [texts, numbers] = [of('string'), of('number')];
  expect([texts, numbers].map((it) => it.accepts(['a']))).toEqual([true, false]);
  expect([texts, numbers].map((it) => it.accepts(1, it.schema.items))).toEqual([false, true]);
});

test('a cycle of references may be longer than the stack is deep', () => {
  const link = (i) => ({ type: 'object', properties: { next: { $ref: `#/$defs/T${(i + 1) % 1000}` } } });
  const $defs = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`T${i}`, link(i)]));
  const validator = new Validator({ ...link(998), $defs });
  expect(validator.accepts({ next: { next: { next: {} } } })).toBe(true);
  expect(validator.problems({ next: { next: { next: 1 } } })).toMatchObject([{ path: ['next', 'next', 'next'] }]);
});

test.each(['oneOf', 'anyOf'])('%s may list thousands of titled values', (keyword) => {
  const validator = new Validator({
    [keyword]: Array.from({ length: 5000 }, (_, i) => ({ const: i, title: `#${i}` })),
  });
  expect([validator.accepts(4999), validator.problems(5000).length]).toEqual([true, 1]);
});

test('a definition keeps the keys that it evaluates, whatever is evaluated beside a reference to it', () => {
  const node = { $ref: '#/$defs/Node' };
  const properties = { wide: { ...node, ...EXTRA }, narrow: { ...node, unevaluatedProperties: false } };
  const validator = new Validator({ ...node, $defs: { Node: { properties } } });
  expect(validator.accepts({ wide: { extra: 1 }, narrow: { wide: {} } })).toBe(true);
  expect(validator.accepts({ wide: { extra: 1 }, narrow: { extra: 1 } })).toBe(false);
});

test('a reference is explained as its target would be in its place', () => {
  const Short = { type: 'string', maxLength: 1 };
  const of = (short) => ({ properties: { keys: { propertyNames: short }, list: { items: short } }, $defs: { Short } });
  const value = { keys: { long: 1 }, list: ['a', 'long'] };
  expect(new Validator(of({ $ref: '#/$defs/Short' })).problems(value)).toEqual(
    new Validator(of(Short)).problems(value),
  );
});

test.each([
  [{ enum: ['a'] }, true],
  [{ anyOf: [{ const: 'a' }, { type: 'null' }] }, true],
  [{ anyOf: [{ const: null }, { type: 'integer' }] }, false],
])('a problem says whether it lists values: %j', (schema, listsValues) => {
  expect(new Validator(schema).problems('z')).toMatchObject([{ listsValues }]);
});

test.each([
  [{ prefixItems: [{ type: 'string' }], contains: { const: 'a' } }, ['a'], []],
  [{ prefixItems: [true, true, { type: 'string' }], uniqueItems: true }, [1, 2], [1, 1]],
  [{ prefixItems: [{}, { type: 'string' }], contains: { const: 'a' } }, ['a'], ['b']],
])('an array that is shorter than its prefix is held to the other keywords: %j', (schema, valid, invalid) => {
  const validator = new Validator(schema);
  expect([validator.accepts(valid), validator.accepts(invalid)]).toEqual([true, false]);
});

test.each([{ $ref: '#/$defs/Ones' }, { allOf: [{ $ref: '#/$defs/Ones' }] }])(
  'patterns beside a reference that fails are explained: %j',
  (part) => {
    const $defs = { Ones: { patternProperties: { a: { const: 1 } } } };
    const validator = new Validator({ ...part, patternProperties: { a: { type: 'integer' } }, $defs });
    expect(validator.problems({ a: 2 })).toMatchObject([{ path: ['a'], keyword: 'const' }]);
  },
);

test('a schema whose compiling was ended at a time limit can still be compiled', () => {
  let isStalled = true;
  // Ajv writes an `enum` out value by value, so this holds it up in the middle of a compile.
  // A schema with `contains` is compiled on its first use.
  const values = Object.defineProperty(['a'], 'map', {
    get() {
      while (isStalled);
      return Array.prototype.map;
    },
  });
  const validator = new Validator({ items: { $ref: '#/$defs/A' }, $defs: { A: { enum: values, contains: true } } });
  expect(validator.accepts([])).toBe(true);
  expect(withinTime(200, () => validator.accepts(['a']))).toBe(TIMED_OUT);
  isStalled = false;
  expect([validator.accepts(['a']), validator.accepts(['b'])]).toEqual([true, false]);
});

test('compilingAll compiles what no value has reached', () => {
  const $defs = { Near: { items: { $ref: '#/$defs/Far' } }, Far: { minimum: 'none' } };
  const validate = () =>
    new Validator({ items: { $ref: '#/$defs/Near' }, $defs: structuredClone($defs) }).accepts(null);
  expect(validate()).toBe(true);
  expect(() => compilingAll(validate)).toThrow('minimum');
});

test('an empty array contains nothing, whatever the array before it did', () => {
  const validator = new Validator({ items: { contains: { const: 1 } } });
  compilingAll(() => validator.problems([[]]));
  expect(validator.problems([[1], []])).toMatchObject([{ path: [1], message: expect.stringContaining('1 item') }]);
});
