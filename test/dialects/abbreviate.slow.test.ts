import fc from 'fast-check';
import { adapt } from 'toolc';
import { expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project } from '../support/project.js';
import { DIALECTS, expectLaws, validatorOf } from './laws.js';
import { generator, randomSchema, sampler } from './random-schemas.js';

const KINDS = 60;
const orNull = (schema) => ({ anyOf: [schema, { type: 'null' }] });
const closed = (properties) => ({ type: 'object', properties, additionalProperties: false });

/** Filters that all lead to each other, as a database's GraphQL API has them. */
function filters(base) {
  const to = (name) => ({ $ref: base + name });
  const filter = (n) =>
    closed({
      and: { type: 'array', items: to(`Filter${n}`) },
      'odd key': { type: 'object', additionalProperties: { type: 'integer' } },
      ...Object.fromEntries([1, 2, 3].map((step) => [`to${step}`, orNull(to(`Filter${(n + step) % KINDS}`))])),
      ...Object.fromEntries(Array.from({ length: 12 }, (_, f) => [`field${f}`, orNull(to('Text'))])),
    });
  return {
    Text: closed({ eq: { type: ['string', 'null'], maxLength: 8 } }),
    ...Object.fromEntries(Array.from({ length: KINDS }, (_, n) => [`Filter${n}`, filter(n)])),
  };
}
const deep = (leaf, depth = 8) => ({
  filter: Array.from({ length: depth }).reduce((to3) => ({ to3, 'odd key': { a: 1 } }), { and: [{ field9: leaf }] }),
});
const recursive = { ...closed({ filter: { $ref: '#/$defs/Filter0' } }), $defs: filters('#/$defs/') };

test('recursive filters are short in every dialect, lose nothing, and are checked in full', () => {
  for (const dialect of DIALECTS) {
    const { schema, notices } = adapt(recursive, dialect);
    expect(JSON.stringify(schema).length, dialect).toBeLessThan(45_000);
    expect(schema.$defs, dialect).toHaveProperty('Filter0');
    expect(notices[0]).toContain('abbreviated');
  }
  const depths = [0, 1, 2, 3, 4, 8];
  const valid = depths.flatMap((depth) => [{ eq: 'a' }, { eq: null }, null, {}].map((leaf) => deep(leaf, depth)));
  const invalid = depths.flatMap((depth) => [{ eq: 'far too long' }, { ne: 'a' }].map((leaf) => deep(leaf, depth)));
  expectLaws(recursive, valid, invalid);
});

test('a schema that is huge without references, or by an enum, keeps its arguments and its small parts', () => {
  const tree = (depth) =>
    depth === 0 ? { type: 'string' } : closed(Object.fromEntries([...'abcdefgh'].map((key) => [key, tree(depth - 1)])));
  const zone = { type: 'string', description: 'Where.', enum: Array.from({ length: 9000 }, (_, n) => `zone-${n}`) };
  const schema = closed({ tree: tree(4), zone, page: closed({ size: { type: 'integer' } }) });
  const shown = adapt(schema, 'mcp').schema;
  expect(JSON.stringify(shown).length).toBeLessThan(45_000);
  expect(shown.properties).toMatchObject({
    page: schema.properties.page,
    zone: { type: 'string', description: expect.stringMatching(/^Where\. Abbreviated\. Values include "zone-0"/) },
  });
  expectLaws(schema, [{ zone: 'zone-8999', tree: { h: { h: { h: { h: 'x' } } } } }], [{ zone: 'nowhere' }]);
});

test('a large schema that is not huge is left as written', () => {
  const properties = Array.from({ length: 400 }, (_, n) => [`part${n}`, closed({ name: { type: 'string' } })]);
  const schema = closed(Object.fromEntries(properties));
  expect(adapt(schema, 'openai').schema).toEqual(schema);
});

test('wherever a random schema is cut, no valid arguments are lost', { timeout: 3_600_000 }, () => {
  const ballast = { type: 'string', enum: ['x'.repeat(50_000)] };
  let cut = 0;
  const property = fc.property(randomSchema, fc.nat(), fc.nat(3), ({ $defs, ...inner }, seed, depth) => {
    const levels = Array.from({ length: depth });
    const held = levels.reduce((value) => closed({ value }), inner);
    const schema = { ...closed({ ballast, held }), ...($defs && { $defs }) };
    const valid = Array.from({ length: 12 }, sampler({ ...inner, $defs }, generator(seed)))
      .map((it) => ({ held: levels.reduce((value) => ({ value }), it) }))
      .filter(validatorOf(schema));
    if (JSON.stringify(adapt(schema, 'mcp').schema).includes('Keys include')) cut += valid.length;
    expectLaws(schema, valid);
  });
  const runs = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 50), endOnFailure: true };
  fc.assert(property, runs);
  expect(cut).toBeGreaterThan(runs.numRuns / 2);
});

test('a server lists what is exported, and reads a call that is written by it', async () => {
  const made = project({
    'toolc.yaml': 'version: 1\nname: sample\nexports: [openai-strict]\n',
    'tools/_schemas.yaml': JSON.stringify(filters('#/')),
    'tools/find_rows.yaml': JSON.stringify({
      name: 'find_rows',
      description: 'Finds the rows that fit a filter.',
      class: 'read',
      scopes: ['TOOLS_READ'],
      input: closed({ filter: { $ref: '_schemas.yaml#/Filter0' } }),
      code: 'return parameters;',
    }),
  });
  await made.must('generate');
  const { schema, encode } = adapt(recursive, 'openai-strict');
  const exported = JSON.parse(made.read('generated/exports/openai-strict.json'));
  expect(exported[0].function.parameters).toEqual(schema);
  const api = client((await made.serve()).url, await made.key('--scopes', 'TOOLS_READ'));
  expect((await api.get('/v1/ai/tools?format=openai&strict=true')).body.data).toEqual(exported);
  expect((await api.call('find_rows', encode(deep({ eq: null })))).body.data.result).toEqual(deep({ eq: null }));
  expect(await api.call('find_rows', encode(deep({ eq: 7 })))).toMatchObject({
    status: 422,
    text: expect.stringContaining('and[0].field9'),
  });
});
