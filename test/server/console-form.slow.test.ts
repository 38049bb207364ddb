import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sampler } from '../../dist/contract/samples/sampler.js';
import { standalone } from '../../dist/schema/references.js';
import { Validator } from '../../dist/schema/validator.js';
import { faultsOf } from '../../src/platform/console/browser/form/faults.js';
import { FALLBACK_VARIANTS, fieldsOf, startOf, withRow } from '../../src/platform/console/browser/form/field.js';
import { read } from '../../src/platform/console/browser/form/read.js';
import { Shapes } from '../../src/platform/console/browser/form/shapes.js';
import { factsOf } from '../../src/platform/console/browser/form/wording.js';
import { write } from '../../src/platform/console/browser/form/write.js';
import { generator, randomSchema, sampler } from '../dialects/random-schemas.js';
import { CHECKOUT } from '../support/project.js';

// A longer search: SEED=7 RUNS=5000 npx vitest run test/server/console-form
const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 80), endOnFailure: true };

const text = { type: 'string' };
const all = (field) => [field, ...field.children.flatMap(all)];
const stored = (entry) => JSON.parse(JSON.stringify(entry));
const sent = (root) => JSON.parse(write(root).text);

function formOf(schema, json) {
  const shapes = new Shapes(schema);
  return fieldsOf(shapes, stored(read(shapes, json)));
}

/** Makes `wanted` from a blank form, by nothing but the edits that its controls offer. */
function enter(shapes, wanted) {
  let root = fieldsOf(shapes);
  const at = (path) => all(root).find((it) => JSON.stringify(it.path) === JSON.stringify(path));
  const edit = (path, change, key) => {
    root = fieldsOf(shapes, stored(at(path).replace(change(at(path)), key)));
  };
  function fill({ path, name, role, variant, entry, isSet, children }) {
    if (!isSet) return expect(at(path).isSet).toBe(false);
    expect(FALLBACK_VARIANTS).not.toContain(variant);
    expect(at(path).variants).toContain(variant);
    edit(path, () => startOf(shapes, variant), role === 'row' ? name : undefined);
    if (!['array', 'object'].includes(variant.type))
      return edit(path, (it) => ({ ...it.entry, text: entry.text, choice: entry.choice }));
    while (at(path).children.length > children.length) edit(at(path).children.at(-1).path, () => undefined);
    if (!at(path).isSet) edit(path, (it) => ({ ...it.entry, items: [] }));
    while (at(path).children.length < children.length) {
      expect(at(path).next).toBeDefined();
      edit(path, (it) => withRow(shapes, it));
    }
    children.forEach(fill);
  }
  fill(wanted);
  return root;
}

function expectEnterable(schema, values) {
  const shapes = new Shapes(schema);
  for (const value of values) {
    const loaded = fieldsOf(shapes, stored(read(shapes, JSON.stringify(value))));
    for (const root of [loaded, enter(shapes, loaded)]) {
      expect(write(root).faults).toEqual([]);
      expect(sent(root)).toEqual(value);
    }
    for (const { shape, variant } of all(loaded)) expect(factsOf(shape, variant)).not.toContain('');
  }
}

test('every valid call of a random schema can be made from the fields', { timeout: 3_600_000 }, () => {
  let tried = 0;
  const property = fc.property(randomSchema, fc.nat(), (schema, seed) => {
    const validator = new Validator(schema);
    const valid = Array.from({ length: 10 }, sampler(schema, generator(seed))).filter((it) => validator.accepts(it));
    tried += valid.length;
    expectEnterable(schema, valid);
  });
  fc.assert(property, options);
  expect(tried).toBeGreaterThan(options.numRuns * 2);
});

test('every tool of the example can be called from the fields', () => {
  const { tools, schemas } = JSON.parse(readFileSync(join(CHECKOUT, 'generated/catalog.json'), 'utf8'));
  expect(tools.length).toBeGreaterThan(20);
  for (const tool of tools) {
    const validator = new Validator(standalone(tool.input, schemas));
    const samples = new Sampler(validator);
    const values = [samples.smallest(samples.root), samples.fullest(), samples.random(), samples.random()];
    expectEnterable(
      validator.schema,
      values.filter((it) => validator.accepts(it)),
    );
  }
});

test('any JSON object, valid or not, comes back from the fields as it went in', { timeout: 3_600_000 }, () => {
  const property = fc.property(randomSchema, randomSchema, fc.jsonValue(), fc.nat(), (schema, other, extra, seed) => {
    const json = JSON.stringify({ extra, ...sampler(other, generator(seed))() });
    // A schema that allows no object has no fields.
    fc.pre(new Shapes(schema).root.variants.length > 0);
    expect(sent(formOf(schema, json))).toEqual(JSON.parse(json));
  });
  fc.assert(property, options);
});

test('a draft for one schema sends under another just what is shown', { timeout: 3_600_000 }, () => {
  const namesOf = (value, path = []) => [
    path,
    ...(value && typeof value === 'object' ? Object.entries(value) : []).flatMap(([key, it]) =>
      namesOf(it, [...path, key]),
    ),
  ];
  const shownOf = ({ variant, entry, children }, path = []) =>
    variant.type === 'choice'
      ? namesOf(JSON.parse(entry.choice), path)
      : [path, ...children.filter((it) => it.isSet).flatMap((it) => shownOf(it, [...path, String(it.name)]))];
  const property = fc.property(randomSchema, randomSchema, fc.nat(), (before, after, seed) => {
    const entry = read(new Shapes(before), JSON.stringify({ ...sampler(before, generator(seed))() }));
    const root = fieldsOf(new Shapes(after), entry);
    fc.pre(write(root).faults.length === 0);
    expect(namesOf(sent(root)).sort()).toEqual(shownOf(root).sort());
  });
  fc.assert(property, options);
});

test('numbers keep their digits on the way from JSON to the fields and back', () => {
  const json = '{"n":[-0.50,1E10,0.00000015,12345678901234567890,-0]}';
  expect(write(formOf({}, json)).text.replace(/\s/g, '')).toBe(json);
});

test("a union's problem stands at the field of the branch that is shown", () => {
  const branch = (key) => ({ type: 'object', properties: { [key]: { ...text, minLength: 2 } }, required: [key] });
  const schema = { properties: { to: { type: 'array', items: { anyOf: [branch('email'), branch('phone')] } } } };
  const value = { to: [{ email: 'ab' }, { phone: '1' }] };
  expect(faultsOf(formOf(schema, JSON.stringify(value)), new Validator(schema).problems(value))).toEqual([
    { path: ['to', 1, 'phone'], message: 'Must have at least 2 characters.', isOfKey: false },
  ]);
});

test('a schema that requires itself, or multiplies its unions, makes a small form', () => {
  const endless = { type: 'object', properties: { next: { $ref: '#/$defs/endless' } }, required: ['next'] };
  expect(all(fieldsOf(new Shapes({ ...endless, $defs: { endless } }))).length).toBeLessThan(10);
  const allOf = Array.from({ length: 40 }, (_, it) => ({
    oneOf: [{ required: [`a${it}`] }, { required: [`b${it}`] }],
  }));
  expect(new Shapes({ allOf }).root.variants.length).toBeLessThan(500);
});

test("a union's branches are named by what tells them apart", () => {
  const tagged = (name) => ({ type: 'object', properties: { kind: { $ref: `#/$defs/${name}` } } });
  const needing = (key) => ({ type: 'object', required: ['id', key] });
  const dated = { ...text, format: 'date' };
  const shapes = new Shapes({ $defs: { card: { const: 'card' } } });
  const anyOf = [{ type: 'null' }, tagged('card'), needing('email'), { ...needing('x'), title: 'Post' }, text, dated];
  expect(shapes.of([{ anyOf }]).variants.map((it) => it.label)).toEqual([
    'kind: card',
    'object with id and email',
    'Post',
    'string',
    'string: format date',
    'null',
  ]);
});
