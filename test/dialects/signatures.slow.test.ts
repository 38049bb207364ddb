import fc from 'fast-check';
import { Project } from 'ts-morph';
import { expect, test } from 'vitest';
import { signaturesOf } from '../../dist/exports/signatures/index.js';
import { Validator } from '../../dist/schema/validator.js';
import { transformSchema } from '../../dist/schema/walk.js';
import { project, tool } from '../support/project.js';
import { generator, randomSchema, sampler } from './random-schemas.js';

const toolOf = (name, more) => ({ name, description: 'Does it.', class: 'read', input: object({}), ...more });
const object = (properties, required = []) => ({ type: 'object', properties, required, additionalProperties: false });
const ref = (name) => ({ $ref: `#/schemas/${name}` });
const string = { type: 'string' };

/** What TypeScript finds wrong with some modules, each with its source. */
function errorsIn(sources) {
  const compilerOptions = { strict: true, lib: ['lib.es5.d.ts'], types: [], skipLibCheck: true };
  const files = new Project({ useInMemoryFileSystem: true, compilerOptions });
  for (const [index, source] of sources.entries()) files.createSourceFile(`${index}.ts`, `${source}\nexport {};`);
  return files.getPreEmitDiagnostics().map((it) => {
    const message = it.getMessageText();
    return `${message.getMessageText?.() ?? message}\nat ${it.getLineNumber()} of\n${it.getSourceFile()?.getFullText()}`;
  });
}

test('a signature has what a call and its result need, and nothing that is bound, withheld or not picked', async () => {
  const made = project({
    'toolc.yaml': { version: 1, name: 'sample', scopes: { A: 'a' } },
    'tools/_shared.yaml': { Person: object({ name: string, boss: { $ref: '#/Person' } }, ['name']) },
    ...tool('find-people', {
      description: 'Finds people in [the directory](https://example.com/docs).',
      input: {
        properties: {
          tenant: string,
          internal: string,
          since: { type: 'string', format: 'date', description: 'The first day.' },
          'page-size': { type: 'integer', minimum: 1, maximum: 100, default: 20 },
          order: { enum: ['asc', 'desc'] },
        },
        required: ['since'],
      },
      bind: { tenant: 'caller.org' },
      offer: ['since', 'page-size', 'order'],
      output: object({ people: { type: 'array', items: { $ref: '_shared.yaml#/Person' } }, secret: string }),
      pick: ['people'],
    }),
    ...tool('new', { description: 'Hires.', class: 'write', output: { $ref: '_shared.yaml#/Person' } }),
  });
  await made.must('generate');
  const catalog = JSON.parse(made.read('generated/catalog.json'));
  expect(signaturesOf(catalog.tools, catalog, 2000)).toMatchInlineSnapshot(`
    "declare const tools: {
    /** Finds people in the directory. */
    'find-people'(args: { /** The first day. (date) */ since: string; /** >= 1, <= 100, default 20 */ 'page-size'?: integer; order?: 'asc' | 'desc' }): Promise<{ people?: Person[] }>;
    /** Hires. (write) */
    'new'(args: {}): Promise<Person>;
    };
    type Person = { name: string; boss?: Person };
    type integer = number;"
  `);
});

test('signatures are TypeScript that valid arguments and results fit, however little room they have', () => {
  // A schema that lists keys is taken for an object's, and TypeScript finds a `constructor` in every object.
  const typed = (node) => (node.properties || node.required ? { type: 'object', ...node } : node);
  const schemas = fc
    .sample(randomSchema, { seed: 17, numRuns: 100 })
    .map((it) => transformSchema(JSON.parse(JSON.stringify(it).replaceAll('"constructor"', '"new"')), typed));
  let samples = 0;
  const sources = schemas.map((input, index) => {
    const output = schemas.at(index - 1);
    const [inputs, outputs] = [input, output].map((schema) => {
      const validator = new Validator(schema);
      const valid = Array.from({ length: 6 }, sampler(schema, generator(index))).filter((it) => validator.accepts(it));
      samples += valid.length;
      return valid.map((it) => JSON.stringify(it));
    });
    const maxChars = [220, 400, 100_000][index % 3];
    const text = signaturesOf([toolOf('it', { input, output })], { schemas: {} }, maxChars);
    expect(text.length).toBeLessThanOrEqual(maxChars);
    if (maxChars > 400) expect(text).not.toContain('Omitted');
    return [
      text,
      ...inputs.map((it) => `tools.it(${it});`),
      'declare function gives(result: Awaited<ReturnType<typeof tools.it>>): void;',
      ...outputs.map((it) => `gives(${it});`),
    ].join('\n');
  });
  expect(samples).toBeGreaterThan(400);
  expect(errorsIn(sources).slice(0, 3)).toEqual([]);
});

test('wrong arguments do not fit', () => {
  const tagged = (kind, more) => object({ kind: { const: kind }, ...more }, ['kind', ...Object.keys(more)]);
  const input = object(
    {
      id: string,
      pair: { type: 'array', prefixItems: [string, { type: 'number' }], items: false, minItems: 2 },
      counts: { type: 'object', additionalProperties: { type: 'integer' } },
      when: { oneOf: [tagged('once', { at: string }), tagged('daily', { hour: { type: 'integer' } })] },
      tree: ref('Tree'),
    },
    ['id'],
  );
  const schemas = { Tree: { anyOf: [string, { type: 'array', items: ref('Tree') }] } };
  const wrong = ['idd: 1', 'pair: ["a"]', 'counts: { a: "1" }', 'when: { kind: "once", hour: 1 }', 'tree: [[1]]'];
  const calls = ['{}', ...wrong.map((it) => `{ id: "a", ${it} }`)].map((it) => `// @ts-expect-error\ntools.it(${it});`);
  expect(errorsIn([[signaturesOf([toolOf('it', { input })], { schemas }, 2000), ...calls].join('\n')])).toEqual([]);
});

test('no text in a definition becomes code', () => {
  const pieces = ['*/', '/*', '*', '/', '`', '"', "'", '\\', '\n', '\r', '\u2028', '}', '@ts-expect-error', ' boom; '];
  const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((it) => it.join(''));
  const sources = [...fc.sample(text, { seed: 2, numRuns: 80 }), 'Promise', 'Omitted', 'integer'].map((it) => {
    const field = { description: it, format: it, pattern: it, default: it, enum: [it] };
    const choice = { ...object({ [it]: field, other: string }), anyOf: [{ required: [it] }, { required: ['other'] }] };
    const named = toolOf('it', {
      description: it,
      deprecated: it,
      pick: [it],
      input: object({ a: ref(it), b: ref(it) }),
    });
    const signatures = signaturesOf([named], { schemas: { [it]: choice } }, 5000);
    return `${signatures}\ntools.it(${JSON.stringify({ a: { [it]: it } })});`;
  });
  expect(errorsIn(sources).slice(0, 3)).toEqual([]);
});

test('huge types that hold each other are cut breadth first, and every cut is marked', () => {
  const range = (length, make) => Array.from({ length }, (_, index) => make(index));
  const record = (at) =>
    object(Object.fromEntries(range(30, (index) => [`f${at}_${index}`, ref(`R${(at * 30 + index + 1) % 2000}`)])));
  const schemas = Object.fromEntries(range(2000, (at) => [`R${at}`, record(at)]));
  const zone = { enum: range(5000, (index) => `zone${index}`) };
  const tools = range(3, (at) =>
    toolOf(`get${at}`, { input: object({ zone }, ['zone']), output: ref(`R${at * 100}`) }),
  );

  const text = signaturesOf(tools, { schemas }, 6000);
  for (const shown of ['f0_29', 'f100_29', 'f200_29', "'zone0'", "' | Omitted", 'type Omitted = any; // Left out'])
    expect(text).toContain(shown);
  expect(text).not.toContain('f31_0');

  // One tool alone is asked for in full, so it gets all the room.
  expect(text.length).toBeLessThan(4000);
  expect(signaturesOf(tools.slice(0, 1), { schemas }, 6000).length).toBeGreaterThan(5900);

  const sizes = [0, 30, 80, 200, 300, 1000, 6000, 40_000];
  const texts = sizes.map((maxChars) => signaturesOf(tools, { schemas }, maxChars));
  expect(texts.filter((it, index) => it.length > sizes[index])).toEqual([]);
  expect(texts[2]).toContain('No room for 3 more tools');
  expect(errorsIn(texts)).toEqual([]);
});

test.each([
  ['objects', (inner) => object({ a: inner }, ['a'])],
  ['lists', (items) => ({ type: 'array', items })],
])('%s that are nested thousands deep are cut', (_, wrap) => {
  const schemas = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`N${at}`, wrap(ref(`N${at + 1}`))]));
  expect(signaturesOf([toolOf('it', { output: ref('N0') })], { schemas }, 45_000)).toContain('type Omitted');
});
