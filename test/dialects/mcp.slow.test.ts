import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator as OldValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mcpInput } from '../../dist/exports/mcp/inline.js';
import { mcpOutput } from '../../dist/exports/mcp/output.js';
import { Validator } from '../../dist/schema/validator.js';
import { generator, randomSchema, sampler } from './random-schemas.js';

const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 60), endOnFailure: true };
const CLIENTS = [new OldValidator(), new AjvJsonSchemaValidator()];
const ref = (name) => ({ $ref: `#/$defs/${name}` });

/** Holds what each kind of tool would send for these results to both official clients' validators. */
function expectTaken(output, valid, invalid) {
  const kinds = [
    [{ class: 'read' }, valid, false],
    [{ class: 'write' }, [...valid, ...invalid], true],
    [{ class: 'write', http: {} }, [...valid, ...invalid], false],
  ];
  for (const [kind, results, isReplay] of kinds) {
    const { schema, structured } = mcpOutput({ ...kind, trusted: true, output }, { schemas: {} });
    ToolSchema.parse({ name: 'tool', inputSchema: { type: 'object' }, outputSchema: schema });
    const checks = CLIENTS.map((it) => it.getValidator(JSON.parse(JSON.stringify(schema))));
    for (const json of results.map((it) => JSON.stringify(it))) {
      const sent = structured(json, isReplay);
      expect(sent).toContain(json);
      for (const check of checks) expect(check(JSON.parse(sent)).errorMessage, sent).toBeUndefined();
    }
  }
}

test('what is sent for a random output schema fits what is advertised', { timeout: 3_600_000 }, () => {
  const property = fc.property(randomSchema, randomSchema, fc.nat(), (output, other, seed) => {
    const values = [output, other].flatMap((it) => Array.from({ length: 10 }, sampler(it, generator(seed))));
    const validator = new Validator(output);
    expectTaken(
      output,
      values.filter((it) => validator.accepts(it)),
      [...values, null, [], 'text'],
    );
  });
  fc.assert(property, options);
});

const chain = Array.from({ length: 500 }, (_, i) => [
  `d${i}`,
  { properties: { next: i < 499 ? ref(`d${i + 1}`) : {} } },
]);

test.each([
  ['an escape of the older syntax', { pattern: '^[a-z\\_]+$' }, 'a_b'],
  ['such a pattern for keys', { patternProperties: { '^\\_': {} }, additionalProperties: false }, { _a: 1 }],
  ['a pattern that backtracks', { pattern: '^(a+)+b|!$' }, `${'a'.repeat(60)}!`],
  ['a tuple with a rest', { prefixItems: [{ type: 'string' }], items: { type: 'integer' } }, ['a', 1]],
  ['a fraction as a step', { multipleOf: 0.01 }, 0.07],
  ['a local address', { format: 'url' }, 'http://localhost/'],
  ['no least count', { contains: { const: 1 }, minContains: 0 }, []],
  ['newer keywords in a oneOf', { oneOf: [{ dependentRequired: { a: ['b'] } }, { required: ['a'] }] }, { a: 1 }],
  ['inherited names', { properties: { constructor: { type: 'string' }, toString: false } }, {}],
  ['an empty enum', { anyOf: [{ enum: [] }, { type: 'null' }] }, null],
  ["keywords that are only Ajv's", { id: 'a', $async: true, formatMinimum: 1, $schema: 'https://example.com/s' }, 1],
  ['a long union', { oneOf: Array.from({ length: 3000 }, (_, i) => ({ const: i })) }, 7],
  ['a long chain', ref('d0'), { next: {} }],
])('clients take an output with %s', (_, schema, value) => {
  const $defs = Object.fromEntries(chain);
  expect(new Validator({ ...schema, $defs }).problems(value)).toEqual([]);
  expectTaken({ ...schema, $defs }, [value], []);
  expectTaken({ type: 'object', properties: { value: schema }, $defs }, [{ value }], []);
});

test('a result fits without its key __proto__, which clients drop', () => {
  const { schema } = mcpOutput({ class: 'read', trusted: true, output: { type: 'object', minProperties: 1 } }, {});
  for (const client of CLIENTS) expect(client.getValidator(schema)({}).valid).toBe(true);
});

test("a handler's schema still refuses what its result cannot be", () => {
  const output = { type: 'object', properties: { id: { type: 'string', pattern: '^a\\d+$' } }, required: ['id'] };
  expect(mcpOutput({ class: 'read', trusted: true, output }, {}).schema).toEqual(output);
  const check = CLIENTS[0].getValidator(mcpOutput({ class: 'write', trusted: true, output }, {}).schema);
  expect([{ id: 'a1' }, { id: 'b' }, {}].map((it) => check(it).valid)).toEqual([true, false, false]);
});

test('an inlined input takes just what the written one does', { timeout: 3_600_000 }, () => {
  const property = fc.property(randomSchema, randomSchema, fc.nat(), (schema, other, seed) => {
    const values = [schema, other].flatMap((it) => Array.from({ length: 10 }, sampler(it, generator(seed))));
    const [written, listed] = [schema, mcpInput(schema)].map((it) => new Validator(it));
    expect(values.map((it) => listed.accepts(it))).toEqual(values.map((it) => written.accepts(it)));
  });
  fc.assert(property, options);
});

test('references are inlined, apart from those that recur', () => {
  const id = { type: 'string', description: 'An id.' };
  const tree = (leaf) => ({ properties: { id: leaf, children: { items: ref('tree') } } });
  const $defs = { id, tree: tree(ref('id')), owner: { properties: { id: ref('id'), tree: ref('tree') } } };
  const properties = {
    a: { ...ref('id'), description: 'Its own.' },
    b: { ...ref('id'), maxLength: 3 },
    c: ref('owner'),
  };
  expect(mcpInput({ type: 'object', properties, $defs })).toEqual({
    type: 'object',
    properties: {
      a: { type: 'string', description: 'Its own.' },
      b: { maxLength: 3, allOf: [id] },
      c: { properties: { id, tree: ref('tree') } },
    },
    $defs: { tree: tree(id) },
  });
});

test('references that would multiply stay references', () => {
  const pair = (i) => ({ properties: { left: ref(`d${i}`), right: ref(`d${i}`) } });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`d${i}`, i ? pair(i - 1) : { type: 'null' }]));
  const schema = { type: 'object', ...pair(39), $defs };
  expect(JSON.stringify(mcpInput(schema)).length).toBeLessThan(JSON.stringify(schema).length + 4000);
});
