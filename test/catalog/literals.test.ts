import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Validator } from '../../dist/schema/validator.js';
import { served } from '../methods/upstream.js';
import { project, tool } from '../support/project.js';

const patternFor = (text) => `^${text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll('\n', '\\n')}$`;
const INTEGER = { type: 'integer' };
const closed = (schema) => ({ ...schema, unevaluatedProperties: false });
const padding = Array.from({ length: 250 }, (_, index) => index);

/** For each place where text can stand in a schema: the schema, a value that fits it, and some that do not. */
const PLACES = {
  enum: (text, other) => [{ enum: [text, 1] }, text, other],
  'a long enum': (text, other) => [{ enum: [...padding, text] }, text, other],
  const: (text, other) => [{ const: text }, text, other],
  'a key in a const': (text, other) => [{ const: { [text]: [text] } }, { [text]: [text] }, { [text]: [other] }, {}],
  'a key in an enum': (text, other) => [{ enum: [1, [{ [text]: {} }]] }, [{ [text]: {} }], [{ [other]: {} }]],
  pattern: (text, other) => [{ pattern: patternFor(text) }, text, other],
  format: (text) => [{ type: 'string', format: `${text}?` }, text, 1],
  annotations: (text) => [
    { ...INTEGER, description: text, title: text, $comment: text, $id: text, $anchor: text, default: text },
    1,
    text,
  ],
  required: (text, other) => [{ required: [text] }, { [text]: 1 }, { [other]: 1 }],
  propertyNames: (text, other) => [{ propertyNames: { const: text } }, { [text]: 1 }, { [other]: 1 }],
  'a dependency': (text, other) => [
    { dependentRequired: { [other]: [text] } },
    { [other]: 1, [text]: 1 },
    { [other]: 1 },
  ],
  'a dependent': (text, other) => [{ dependentRequired: { [text]: [other] } }, {}, { [text]: 1 }],
  dependentSchemas: (text, other) => [{ dependentSchemas: { [text]: false } }, { [other]: 1 }, { [text]: 1 }],
  properties: (text, other) => [
    { properties: { [text]: INTEGER }, additionalProperties: false },
    { [text]: 1 },
    { [text]: 'a' },
    { [other]: 1 },
  ],
  patternProperties: (text, other) => [
    closed({ patternProperties: { [patternFor(text)]: INTEGER } }),
    { [text]: 1 },
    { [text]: 'a' },
    { [other]: 1 },
  ],
  'an evaluated key': (text, other) => [
    closed({ anyOf: [{ properties: { [text]: INTEGER } }, {}] }),
    { [text]: 1 },
    { [text]: 'a' },
    { [other]: 1 },
  ],
  'an unevaluated key': (text, other) => [
    closed({ if: { properties: { [other]: true } } }),
    { [other]: 1 },
    { [text]: 1 },
  ],
};

/** Ways to reach a schema, each with the name of a definition, and what they make of a value. */
const ROUTES = [
  (schema) => [schema, (value) => value],
  (schema, name) => [{ $ref: `#/$defs/${name}`, $defs: { [name]: schema } }, (value) => value],
  (schema, name) => [
    { items: { $ref: `#/$defs/${name}` }, $defs: { [name]: { anyOf: [{ type: 'null' }, schema] } } },
    (value) => [null, value],
  ],
  (schema, name) => [
    closed({ $ref: '#/$defs/A', $defs: { A: { anyOf: [{ properties: { [name]: schema }, required: [name] }] } } }),
    (value) => ({ [name]: value }),
  ],
];

/** What Ajv itself writes for those schemas. */
function generatedCode() {
  const sources = [];
  const process = (source) => {
    sources.push(source);
    return source;
  };
  for (const place of Object.values(PLACES).filter((it) => it !== PLACES.annotations))
    for (const text of ['', 'a']) {
      const ajv = new Ajv2020({ meta: false, strict: false, logger: false, code: { optimize: false, process } });
      ajv.compile(ROUTES[3](place(text, 'b')[0], 'c')[0]);
    }
  return sources.join('');
}

const CODE = generatedCode();
const AWKWARD = [
  ...['a || !props0[key0]', '(missing0 = "")', 'return function validate0(', '*/', '"', "'", '`', '\\', '\u2028'],
  ...['', '$&', '$1', '~1', '/', '%', '#', 'constructor', 'toString', 'valueOf', '$id', '$ref', '$async', 'errors'],
];
const fragment = fc
  .tuple(fc.noBias(fc.nat(CODE.length)), fc.integer({ min: 1, max: 80 }))
  .map(([start, length]) => CODE.slice(start, start + length));
const literal = fc.array(fc.oneof(fragment, fc.constantFrom(...AWKWARD)), { minLength: 1, maxLength: 3 });

test.each(Object.keys(PLACES))('text that looks like code stays text in %s', (place) => {
  const holds = (pieces, route) => {
    const text = pieces.join('');
    const [inner, valid, ...invalid] = PLACES[place](text, `${text}_`);
    const [schema, wrap] = route(inner, text);
    const validator = new Validator(schema);
    expect(validator.problems(wrap(valid))).toEqual([]);
    for (const value of invalid) expect(validator.problems(wrap(value))).not.toEqual([]);
  };
  const examples = AWKWARD.map((text, index) => [[text], ROUTES[index % ROUTES.length]]);
  fc.assert(fc.property(literal, fc.constantFrom(...ROUTES), holds), { seed: 16, numRuns: 70, examples });
});

test('__proto__ is a pattern like any other', () => {
  const validator = new Validator({ patternProperties: { ['__proto__']: INTEGER } });
  expect([validator.accepts({ a__proto__: 1 }), validator.accepts({ a__proto__: 'a' })]).toEqual([true, false]);
});

test('a served tool takes the values that its enum lists, and no others', async () => {
  const [listed, key] = ['a || !props0[key0]', '(missing0 = "")'];
  const input = { properties: { [key]: { enum: [listed, 'b'] } }, required: [key] };
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('pick', { input }, '(it) => it') });
  const server = await served(made);
  expect((await server.call('pick', { [key]: listed })).result).toEqual({ [key]: listed });
  expect((await server.call('pick', { [key]: 'a || props0[key0] !== true' })).message).toContain(
    `must be one of "${listed}" or "b"`,
  );
});
