import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Defaults } from '../../dist/schema/defaults.js';
import { Validator } from '../../dist/schema/validator.js';
import { generator } from '../dialects/random-schemas.js';
import { upstream } from '../methods/upstream.js';
import { client } from '../support/http.js';
import { project, tool, typecheck } from '../support/project.js';
import { randomDefaults, randomValue } from './random-defaults.js';

const shop = await upstream();
const settings = { 'toolc.yaml': { version: 1, name: 'sample', scopes: { A: 'a' } } };
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const [one, number] = [{ type: 'integer', default: 1 }, { type: 'integer' }];
const Sized = object({ n: one });
const shared = { $ref: '_shared.yaml#/Sized' };
const branch = (kind, n) => object({ kind: { const: kind }, n }, { required: ['kind'], additionalProperties: false });

/** A schema; what a caller sends and what the handler gets; and a path in it, with whether types promise it. */
const CASES = {
  unevaluated: [{ type: 'object', unevaluatedProperties: Sized }, [[{ x: {} }, { x: { n: 1 } }]], "['x']['n']", true],
  evaluated: [
    { type: 'object', allOf: [{ patternProperties: { '^y': object({ n: number }) } }], unevaluatedProperties: Sized },
    [
      [
        { x: {}, y: {} },
        { x: { n: 1 }, y: {} },
      ],
    ],
    "['y']['n']",
    false,
  ],
  unevaluatedItems: [
    { prefixItems: [{}], unevaluatedItems: Sized },
    [
      [
        [{}, {}],
        [{}, { n: 1 }],
      ],
    ],
  ],
  patterns: [
    object({ x: object({ m: one }) }, { patternProperties: { '^x': Sized } }),
    [[{ x: {} }, { x: { m: 1, n: 1 } }]],
  ],
  insideDefault: [
    { allOf: [object({ x: Sized }, { required: [] }), object({ x: { type: 'object', default: {} } })] },
    [[{}, { x: { n: 1 } }]],
    "['x']['n']",
    true,
  ],
  tagged: [{ oneOf: [branch('a', one), branch('b', one)] }, [[{ kind: 'b' }, { kind: 'b', n: 1 }]], "['n']", true],
  oneOf: [
    object({ n: one, m: number, k: one }, { oneOf: [{ required: ['n'] }, { required: ['m'] }] }),
    [[{ m: 2 }, { m: 2, k: 1 }]],
    "['n']",
    false,
  ],
  otherBranch: [
    object({ n: one }, { oneOf: [{ not: { required: ['n'] } }, { required: ['n', 'm'] }] }),
    [
      [{ m: 2 }, { m: 2, n: 1 }],
      [{}, {}],
    ],
    "['n']",
    false,
  ],
  not: [
    object({ n: one }, { not: { required: ['n', 'm'] } }),
    [
      [{ m: 2 }, { m: 2 }],
      [{}, { n: 1 }],
    ],
    "['n']",
    false,
  ],
  condition: [
    object({ n: one }, { if: { required: ['n'] }, then: { required: ['m'] } }),
    [
      [{}, {}],
      [{ m: 2 }, { m: 2, n: 1 }],
    ],
    "['n']",
    false,
  ],
  idleCondition: [
    object({ n: one }, { if: { properties: { n: { const: 2 } }, required: ['n'] }, then: { required: ['m'] } }),
    [[{}, { n: 1 }]],
    "['n']",
    true,
  ],
  maxProperties: [object({ n: one, m: one }, { maxProperties: 1 }), [[{}, { n: 1 }]], "['m']", false],
  dependentRequired: [object({ n: one }, { dependentRequired: { n: ['m'] } }), [[{}, {}]], "['n']", false],
  uniqueItems: [
    { type: 'array', items: shared, uniqueItems: true },
    [
      [
        [{}, { n: 1 }, { m: 2 }],
        [{}, { n: 1 }, { m: 2, n: 1 }],
      ],
    ],
    "[0]['n']",
    false,
  ],
  sameShared: [{ type: 'array', items: shared }, [[[{}], [{ n: 1 }]]], "[0]['n']", true],
  listed: [object({ n: one }, { enum: [{}, { n: 2 }] }), [[{}, {}]]],
  narrowed: [object({ n: { allOf: [one], minimum: 2 } }), [[{}, {}]], "['n']", false],
  closedPart: [{ allOf: [Sized, object({ m: number }, { additionalProperties: false })] }, [[{}, {}]], "['n']", false],
  recursive: [
    object({ next: { $ref: '#/properties/it', default: {} } }),
    [[{}, { next: { next: {} } }]],
    "['next']['next']",
    false,
  ],
  children: [
    object({ next: { type: 'array', items: { $ref: '#/properties/it' }, default: [] } }),
    [[{}, { next: [] }]],
    "['next']",
    true,
  ],
};

test('a handler gets each default that leaves its input valid, and its types promise those that always do', async () => {
  const files = Object.entries(CASES).map(([name, [it]]) =>
    tool(name, { input: { properties: { it }, required: ['it'] } }, '(input: object) => input'),
  );
  const promises = Object.entries(CASES).flatMap(([name, [, , path, isPromised]]) =>
    path ? `export const ${name}: undefined extends Input<'${name}'>['it']${path} ? false : true = ${isPromised};` : [],
  );
  const either = object({ n: one, m: number, k: one }, { oneOf: [{ required: ['n'] }, { required: ['m'] }] });
  const queryParams = { m: '{m}', k: '{k}' };
  const made = project({
    ...Object.assign({}, settings, ...files),
    ...tool('offered', { input: either, offer: ['m'] }, '(input: object) => input'),
    ...tool('fetched', { input: either, http: { method: 'GET', path: `${shop.url}/v{n}`, queryParams } }),
    'tools/_shared.yaml': { Sized },
    'tools/_promises.ts': ["import type { Input } from '../generated/types.js';", ...promises].join('\n'),
  });
  await made.must('generate');
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });

  const api = client((await made.serve()).url, await made.key('--scopes', 'A'));
  for (const [name, [, calls]] of Object.entries(CASES))
    for (const [it, received] of calls)
      expect([name, (await api.call(name, { it })).body.data.result]).toEqual([name, { it: received }]);
  expect((await api.call('offered', { m: 2 })).body.data.result).toEqual({ m: 2, k: 1 });
  expect((await api.call('fetched', { m: 2 })).body.message).toContain('n cannot be sent: the path needs it');
  expect(shop.requests).toEqual([]);
});

/** Valid values of a schema, each with what it is once filled. */
function filledValues(schema, seed) {
  const validator = new Validator(schema);
  const [defaults, random] = [new Defaults(validator), generator(seed)];
  const values = Array.from({ length: 40 }, () => randomValue(random)).filter((it) => validator.accepts(it));
  return { validator, pairs: values.map((it) => [it, defaults.fill(it)]) };
}

test('what is filled is still valid, and holds all that was sent', () => {
  let changed = 0;
  const property = fc.property(randomDefaults, fc.nat(), (schema, seed) => {
    const { validator, pairs } = filledValues(schema, seed);
    for (const [given, filled] of pairs) {
      expect(validator.accepts(filled), JSON.stringify({ given, filled })).toBe(true);
      expect(filled).toMatchObject(given);
      if (JSON.stringify(given) !== JSON.stringify(filled)) changed++;
    }
  });
  fc.assert(property, { seed: 16, numRuns: 250 });
  expect(changed).toBeGreaterThan(250);
});

test('what types promise is there', async () => {
  const schemas = fc.sample(randomDefaults, { seed: 16, numRuns: 100 });
  const lines = schemas.flatMap((schema, index) =>
    filledValues(schema, index)
      .pairs.slice(0, 6)
      .map(([, filled], call) => {
        const [value, types] = [JSON.stringify(filled), `Tools['t${index}']`];
        // Types cannot say all that schemas do, so only a value that has the type of the arguments is held to more.
        return `export const v${index}_${call}: ${value} extends ${types}['arguments'] ? (${value} extends Input<'t${index}'> ? 1 : 0) : 1 = 1;`;
      }),
  );
  const made = project({
    ...Object.assign({}, settings, ...schemas.map((input, index) => tool(`t${index}`, { input }))),
    'tools/_values.ts': ["import type { Input, Tools } from '../generated/types.js';", ...lines].join('\n'),
  });
  await made.must('generate');
  expect(lines.length).toBeGreaterThan(200);
  const { stdout } = await typecheck(made);
  const broken = [...stdout.matchAll(/^tools\/_values.ts\((\d+)/gm)].map(([, line]) => lines[line - 2]);
  expect(broken.map((line) => line + JSON.stringify(schemas[/\d+/.exec(line)[0]]))).toEqual([]);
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
  expect(new Defaults(validator).fill(nested({}, {}))).toEqual(nested({ x: 1, y: 2 }, { x: 1 }));
});
