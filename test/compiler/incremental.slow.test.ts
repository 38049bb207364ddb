import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { generateIn } from '../../dist/compiler/generate.js';
import { compareWithLastRun } from '../../dist/compiler/last-run.js';
import { filesOnDisk, snapshotOf } from '../../dist/compiler/load/files.js';
import { loadProject } from '../../dist/compiler/load/project.js';
import { compile } from '../../dist/index.js';
import { project, tool } from '../support/project.js';

const CACHE = 'node_modules/.cache/toolc';
// Few names, which collide as shared schemas, as types and as OpenAPI components.
const SCHEMA_NAMES = ['Item', 'Item2', 'AInput', 'a.input'];
const SCHEMA_FILES = ['tools/_one.yaml', 'tools/_two.yaml'];
const TOOL_FILES = ['a', 'b', 'c', 'd', 'e', 'f'];

const one = fc.constantFrom;
const rarely = (rare, usual) => fc.oneof({ arbitrary: usual, weight: 14 }, { arbitrary: rare, weight: 1 });
const optional = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });

const ref = fc
  .tuple(one('_one', '_two'), one(...SCHEMA_NAMES))
  .map(([file, name]) => ({ $ref: `${file}.yaml#/${name}` }));
const leaf = one(
  { type: 'string', description: 'Größe, in € or 円.' },
  { type: 'integer', default: 3 },
  { type: 'string', format: 'shoe-size' },
  { enum: ['x', 'y'], default: 'x' },
  { type: 'array', items: { type: 'number' }, colour: 'red' },
);
const member = fc.oneof(leaf, ref);
const object = fc
  .tuple(optional({ id: member, org_id: leaf, next: member }), one({}, {}, { maxProperties: 1 }))
  .map(([properties, more]) => ({ type: 'object', properties, ...more }));
const definition = fc
  .tuple(
    one('read', 'write', 'send', 'operator'),
    fc.oneof(
      object,
      object,
      ref,
      ref.map((it) => ({ allOf: [it] })),
    ),
    optional({ output: fc.oneof(object, ref), title: one('One', 'Two') }),
    rarely(one({ scopes: ['MISSING'] }, { name: 'a' }, { name: 'z' }), one({}, {}, { offer: [] }, { task: true })),
  )
  .map(([kind, input, more, odd]) => ({
    class: kind,
    input,
    ...more,
    ...(kind === 'send' && { propose: { scopes: [] } }),
    ...odd,
  }));
const settings = optional({
  exports: fc.subarray(['ayinbox', 'openai-strict', 'anthropic-strict', 'gemini', 'mcp']),
  mcp: one({ structuredContent: true }),
});

const toolFile = one(...TOOL_FILES);
const schemaEdit = fc.tuple(
  one('schema'),
  one(...SCHEMA_FILES),
  one(...SCHEMA_NAMES),
  rarely(one({ type: 'text' }), object),
);
const edit = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(one('define'), toolFile, definition) },
  { weight: 4, arbitrary: schemaEdit },
  fc.tuple(one('rename'), toolFile, toolFile),
  fc.tuple(one('delete'), toolFile),
  fc.tuple(one('shift'), one(...SCHEMA_FILES, ...TOOL_FILES.map((it) => `tools/${it}.yaml`))),
  fc.tuple(one('configure'), settings),
  fc.tuple(
    one('damage'),
    one(`${CACHE}/receipt`, `${CACHE}/results`, 'generated/types.ts', 'generated/openapi.json'),
    fc.nat(),
  ),
  fc.tuple(one('restore'), one('last-run', 'results')),
);

/** What a user, or a fault, can do to a project between two runs. */
function editsOf(made) {
  const schemas = Object.fromEntries(
    SCHEMA_FILES.map((file) => [file, Object.fromEntries(SCHEMA_NAMES.map((name) => [name, { type: 'object' }]))]),
  );
  const yaml = (file, value) => made.write({ [file]: dump(value, { noRefs: true }) });
  const remove = (name) => rmSync(made.path(`tools/${name}.yaml`), { force: true });
  const saved = {};
  for (const file of SCHEMA_FILES) yaml(file, schemas[file]);
  return {
    define: (name, fields) => yaml(`tools/${name}.yaml`, Object.values(tool(name, fields))[0]),
    schema: (file, name, schema) => yaml(file, Object.assign(schemas[file], { [name]: schema })),
    delete: remove,
    rename(from, to) {
      if (from === to || !made.has(`tools/${from}.yaml`)) return;
      made.write({ [`tools/${to}.yaml`]: made.read(`tools/${from}.yaml`) });
      remove(from);
    },
    shift: (file) => made.has(file) && made.write({ [file]: `# A comment\n${made.read(file)}` }),
    configure: (more) => yaml('toolc.yaml', { version: 1, name: 'sample', ...more }),
    damage(file, at) {
      if (!made.has(file)) return;
      const bytes = readFileSync(made.path(file));
      bytes[at % bytes.length] ^= 1;
      made.write({ [file]: bytes });
    },
    /** Swaps a cache file for the one that was there at the last such edit. */
    restore(name) {
      const older = saved[name];
      if (made.has(`${CACHE}/${name}`)) saved[name] = made.read(`${CACHE}/${name}`);
      if (older) made.write({ [`${CACHE}/${name}`]: older });
    },
  };
}

async function generate({ dir }) {
  const files = snapshotOf(filesOnDisk(dir));
  const last = compareWithLastRun(dir, files);
  return last.upToDate ?? generateIn(dir, files, last.inputs);
}

function generated(made) {
  const paths = existsSync(made.path('generated')) ? readdirSync(made.path('generated'), { recursive: true }) : [];
  return Object.fromEntries(
    paths.filter((it) => it !== 'exports').map((it) => [`generated/${it}`, made.read(`generated/${it}`)]),
  );
}

test('after any edits, generate and dev give what a clean run gives', { timeout: 120_000 }, async () => {
  const seen = { reused: 0, failed: 0, warned: 0 };
  const start = fc.tuple(
    fc.array(schemaEdit, { minLength: 8, maxLength: 8 }),
    fc.array(definition, { minLength: 5, maxLength: 5 }),
  );
  const steps = fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 20, maxLength: 20 });
  const property = fc.asyncProperty(start, steps, async ([shared, definitions], steps) => {
    const made = project();
    const edits = editsOf(made);
    const first = [['configure', {}], ...shared, ...definitions.map((it, index) => ['define', TOOL_FILES[index], it])];
    let earlier = {};
    for (const step of [first, ...steps]) {
      for (const [kind, ...details] of step) edits[kind](...details);
      const clean = await compile(made.dir);
      expect((await generate(made)).diagnostics).toEqual(clean.diagnostics);
      if (clean.catalog) expect(generated(made)).toEqual(Object.fromEntries(clean.files));

      const { catalog, sources, findings, checks, unchanged } = await loadProject(filesOnDisk(made.dir), earlier);
      expect(JSON.stringify(catalog)).toBe(JSON.stringify(clean.catalog));
      expect(sources.diagnose(findings.all)).toEqual(clean.diagnostics);
      earlier = { sources: sources.all, checks: catalog ? checks : earlier.checks };
      if (!catalog) seen.failed++;
      if (catalog && unchanged.tools.size > 0) seen.reused++;
      if (catalog && clean.diagnostics.length > 0) seen.warned++;
    }
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 21), numRuns: 12, endOnFailure: true });
  for (const [kind, count] of Object.entries(seen)) expect(count, kind).toBeGreaterThan(15);
});

test('an edit to one shared schema leaves the tools that do not reach it unchanged', async () => {
  const uses = (name) => ({ output: { $ref: `_one.yaml#/${name}` } });
  const shared = (type) => ({
    'tools/_one.yaml': { Inner: { type }, Outer: { items: { $ref: '#/Inner' } }, Other: {} },
  });
  const made = project({
    'toolc.yaml': { version: 1, name: 'sample' },
    ...shared('string'),
    ...tool('a', uses('Outer')),
    ...tool('b', uses('Other')),
    ...tool('c'),
  });
  const { checks } = await loadProject(filesOnDisk(made.dir));
  made.write(shared('number'));
  const { unchanged, sources } = await loadProject(filesOnDisk(made.dir), { checks });
  expect(unchanged).toEqual({ tools: new Set(['b', 'c']), schemas: new Set(['Other']) });
  expect(sources.all.get('tools/c.yaml').parsed).toBeUndefined();
});
