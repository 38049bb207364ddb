import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SchemaChecker } from '../../dist/catalog/checks/schemas.js';
import { checkTool } from '../../dist/catalog/checks/tool.js';
import { Findings } from '../../dist/catalog/diagnostics.js';
import { keysOfPath, pathOfKeys, resultPicker } from '../../dist/catalog/pick.js';
import { readableJson } from '../../dist/compiler/emit/json.js';
import { Sampler } from '../../dist/contract/samples/sampler.js';
import { loadChecks } from '../../dist/methods/check.js';
import { Validator } from '../../dist/schema/validator.js';
import { randomSchema, sampler } from '../dialects/random-schemas.js';

const methods = await loadChecks([]);
const RUNS = { seed: 14, numRuns: 200 };

function compiled(definition) {
  const findings = new Findings();
  const context = { findings, schemas: new SchemaChecker(findings), methods, settings: undefined };
  const written = { name: 't', description: 'A tool.', class: 'read', scopes: [], ...definition };
  return checkTool(written, { file: 't.yaml', path: [] }, 't.ts', context);
}

function samplesOf(schema, seed) {
  const dice = fc.sample(fc.nat(999), { seed, numRuns: 997, unbiased: true });
  let thrown = 0;
  const sample = sampler(schema, (sides) => dice[thrown++ % dice.length] % sides);
  return Array.from({ length: 12 }, () => sample()).filter((it) => it !== undefined);
}

/** The path to every scalar but null, and to every key. Lists are no step. */
function pathsIn(value, keys = []) {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, keys));
  if (value === null) return [];
  if (typeof value !== 'object') return [{ keys, scalar: value }];
  return Object.entries(value).flatMap(([key, it]) => [{ keys: [...keys, key] }, ...pathsIn(it, [...keys, key])]);
}

const startsWith = (keys, start) => start.every((key, index) => keys[index] === key);

test('a picked result fits the picked schema, and holds all that was picked and nothing else', () => {
  let judged = 0;
  fc.assert(
    fc.property(randomSchema, fc.nat(), fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), (output, seed, choices) => {
      const whole = compiled({ output })?.output;
      if (!whole) return;
      const validator = new Validator(whole);
      const results = samplesOf(output, seed).filter((it) => validator.accepts(it));
      const found = results.flatMap((it) => pathsIn(it)).filter(({ keys }) => keys.length > 0);
      found.sort((a, b) => b.keys.length - a.keys.length);
      if (found.length === 0) return;
      const tool = compiled({
        output,
        pick: [...new Set(choices.map((n) => pathOfKeys(found[n % found.length].keys)))],
      });
      if (!tool) return;
      const shrunken = new Validator(tool.output);
      const keep = resultPicker(tool.pick, tool.output, shrunken.resolve);
      const picked = tool.pick.map(keysOfPath);
      const isPicked = ({ keys }) => picked.some((path) => startsWith(keys, path));
      const leadsOn = (it) => !('scalar' in it) && picked.some((path) => startsWith(path, it.keys));
      const sorted = (paths) => paths.map((it) => JSON.stringify(it)).sort();
      for (const result of results) {
        const kept = keep(result);
        expect(shrunken.problems(kept)).toEqual([]);
        expect(pathsIn(kept).filter((it) => !isPicked(it) && !leadsOn(it))).toEqual([]);
        expect(sorted(pathsIn(kept).filter(isPicked))).toEqual(sorted(pathsIn(result).filter(isPicked)));
        judged++;
      }
      const mocked = new Sampler(shrunken).fullest();
      if (mocked !== undefined) expect(shrunken.problems(keep(mocked))).toEqual([]);
    }),
    RUNS,
  );
  expect(judged).toBeGreaterThan(RUNS.numRuns);
});

const NAMES = ['a', 'b', 'c', 'd'];
const someNames = fc.subarray(NAMES, { minLength: 1, maxLength: 2 });
const rules = fc.letrec((tie) => ({
  rule: fc.oneof(
    { maxDepth: 2 },
    someNames.map((required) => ({ required })),
    fc
      .tuple(fc.constantFrom(...NAMES), fc.nat(1))
      .map(([name, value]) => ({ properties: { [name]: { const: value } } })),
    fc.tuple(fc.constantFrom(...NAMES), someNames).map(([name, others]) => ({ dependentRequired: { [name]: others } })),
    fc.tuple(fc.constantFrom(...NAMES), tie('rule')).map(([name, rule]) => ({ dependentSchemas: { [name]: rule } })),
    fc.tuple(fc.constantFrom('minProperties', 'maxProperties'), fc.nat(3)).map(([key, count]) => ({ [key]: count })),
    fc
      .tuple(fc.constantFrom('allOf', 'anyOf', 'oneOf'), tie('rule'), tie('rule'))
      .map(([key, ...all]) => ({ [key]: all })),
    fc
      .tuple(tie('rule'), tie('rule'), tie('rule'))
      .map((all) => Object.fromEntries(['if', 'then', 'else'].map((key, i) => [key, all[i]]))),
    tie('rule').map((not) => ({ not })),
  ),
})).rule;

test('a narrowed input takes just the calls that the whole one takes with the fixed values added', () => {
  const properties = Object.fromEntries(NAMES.map((name) => [name, { type: 'integer' }]));
  const layouts = fc.constantFrom(
    (rule) => ({ allOf: [rule], properties }),
    (rule) => ({ allOf: [rule], properties, additionalProperties: { type: 'integer' } }),
    (rule) => ({
      allOf: [rule, { $ref: '#/$defs/Base' }],
      $defs: { Base: { properties, additionalProperties: true } },
    }),
  );
  const calls = [...NAMES, 'new'].reduce(
    (made, name) => made.flatMap((call) => [call, { ...call, [name]: 0 }, { ...call, [name]: 1 }]),
    [{}],
  );
  const fates = fc.array(fc.constantFrom('offered', 'offered', 'withheld', 0, 1), { minLength: 4, maxLength: 4 });
  let compiledCount = 0;
  fc.assert(
    fc.property(layouts, rules, fates, (layout, rule, fate) => {
      const input = JSON.parse(JSON.stringify(layout(rule)));
      const offer = NAMES.filter((_, i) => fate[i] === 'offered');
      const fixed = NAMES.map((name, i) => [name, fate[i]]).filter(([, it]) => typeof it === 'number');
      const tool = compiled({
        input,
        offer,
        bind: Object.fromEntries(fixed.map(([name, value]) => [name, { value }])),
      });
      if (!tool) return;
      compiledCount++;
      const [whole, narrowed] = [new Validator(input), new Validator(tool.input)];
      const isValid = (call) =>
        Object.keys(call).every((name) => offer.includes(name)) &&
        whole.accepts({ ...call, ...Object.fromEntries(fixed) });
      expect(calls.filter((call) => narrowed.accepts(call))).toEqual(calls.filter(isValid));
      for (const name of NAMES.filter((it) => !offer.includes(it)))
        expect(JSON.stringify(tool.input)).not.toContain(`"${name}"`);
    }),
    RUNS,
  );
  expect(compiledCount).toBeGreaterThan(RUNS.numRuns / 3);
});

test('any keys can be written as a path', () => {
  const keys = fc.array(fc.string({ unit: fc.constantFrom('a', '.', '\\', '\n') }), { minLength: 1 });
  fc.assert(
    fc.property(keys, (it) => void expect(keysOfPath(pathOfKeys(it))).toEqual(it)),
    RUNS,
  );
});

test('generated JSON reads back as what was written', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ depthSize: 'large' })), (values) => {
      const data = { values, missing: undefined };
      expect(JSON.stringify(JSON.parse(readableJson(data).bytes.toString()))).toBe(JSON.stringify(data));
    }),
    RUNS,
  );
});
