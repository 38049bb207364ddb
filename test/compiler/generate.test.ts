import { rmSync, statSync } from 'node:fs';
import SwaggerParser from '@apidevtools/swagger-parser';
import { compile } from 'toolc';
import { expect, test } from 'vitest';
import { CLI, project, tool } from '../support/project.js';

const settings = { 'toolc.yaml': { version: 1, name: 'sample', scopes: { A: 'a', B: 'b' } } };
const json = (made, path) => JSON.parse(made.read(`generated/${path}`));

test('an unchanged file is not touched, and a stale one of its own is removed', async () => {
  const made = project({ ...settings, ...tool('one'), 'generated/notes.md': 'mine' });
  await made.must('generate');
  const written = statSync(made.path('generated/types.ts')).mtimeMs;

  made.write({ 'toolc.yaml': { version: 1, name: 'sample', scopes: { A: 'a', B: 'b' }, exports: ['mcp'] } });
  await made.must('generate');

  expect(statSync(made.path('generated/types.ts')).mtimeMs).toBe(written);
  expect(['exports/openai.json', 'exports/mcp.json', 'notes.md'].map((it) => made.has(`generated/${it}`))).toEqual([
    false,
    true,
    true,
  ]);
});

test('first runs at the same time all succeed', async () => {
  const names = Array.from({ length: 200 }, (_, at) => `tool_${at}`);
  const made = project(Object.assign({ ...settings }, ...names.map((name) => tool(name))));

  const runs = await Promise.all([1, 2, 3].map(() => made.toolc('generate')));

  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect((await made.toolc('generate', '--check')).code).toBe(0);
});

test('--check names what is missing, changed or stale, and writes nothing', async () => {
  const made = project({ ...settings, ...tool('one') });
  await made.must('generate');
  made.write({ 'generated/server.ts': made.read('generated/server.ts').replaceAll('\n', '\r\n') });
  expect((await made.toolc('generate', '--check')).code).toBe(0);

  rmSync(made.path('generated/types.ts'));
  made.write({ 'toolc.yaml': { version: 1, name: 'sample', exports: ['ayinbox', 'mcp'] } });
  const { code, stdout } = await made.toolc('generate', '--check');

  expect(code).toBe(1);
  expect(stdout).toMatch(/generated\/types.ts.*missing/);
  expect(stdout).toMatch(/generated\/catalog.json.*changed/);
  expect(stdout).toMatch(/generated\/exports\/openai.json.*stale/);
  expect(made.has('generated/types.ts')).toBe(false);
});

test('handlers are imported without an extension in a Next.js application, and nowhere else', async () => {
  const next = '{ /* shared */ "compilerOptions": { "moduleResolution": "Bundler", "plugins": [{ "name": "next" }] } }';
  const made = project({ ...settings, ...tool('one'), 'next.json': next });
  for (const [tsconfig, path] of [
    ['{ "compilerOptions": { "moduleResolution": "bundler" } }', '../tools/one.js'],
    ['{ "extends": "./next.json" }', '../tools/one'],
    ['{ "extends": "./next.json", "compilerOptions": { "moduleResolution": "nodenext" } }', '../tools/one.js'],
  ]) {
    made.write({ 'tsconfig.json': tsconfig });
    await made.must('generate');
    expect(made.read('generated/server.ts')).toContain(`import('${path}')`);
  }
});

test('commands find the project from a folder inside it, and exit 2 outside one', async () => {
  const made = project({ ...settings, ...tool('one') });
  const inside = await made.run('sh', ['-c', `cd tools && node "${CLI}" export ayinbox`]);
  expect(JSON.parse(inside.stdout)).toHaveLength(1);

  const outside = await project().toolc('generate');
  expect(outside).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('toolc init') });
  expect((await made.toolc('generate', '--chek')).code).toBe(2);
});

const CLEAN = `name: day
description: Looks up a día.
class: read
scopes: []
input:
  type: object
  properties:
    from: { type: string, format: date, default: "2027-01-02" }
    to: { type: string, format: date, default: "2027-01-02" }
    land: { type: string, enum: ["NO", "on"] }
`;

test.each([
  ['a byte order mark', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['document markers', `---\n${CLEAN}---\n`],
  ['no quotes', CLEAN.replaceAll('"', '')],
  ['an anchor', CLEAN.replace('from: {', 'from: &day {').replace(/to: .*/, 'to: *day')],
  ['a merge key', CLEAN.replace('from: {', 'from: &day {').replace(/to: .*/, 'to: { <<: *day }')],
  ['a block scalar', CLEAN.replace('description: ', 'description: >\n  ')],
])('a file saved with %s compiles to the same files, in any folder', async (_how, text) => {
  const clean = await compile(project({ ...settings, 'tools/day.yaml': CLEAN }).dir);
  const saved = await compile(project({ ...settings, 'tools/day.yaml': text }).dir);
  expect(saved.diagnostics).toEqual([]);
  expect(saved.files).toEqual(clean.files);
  expect(saved.files.get('generated/catalog.json')).toContain('"default": "2027-01-02"');
});

test('a shared schema is in the catalog once, and in each export that needs it', async () => {
  const made = project({
    ...settings,
    'tools/_shared.yaml': {
      Order: { type: 'object', properties: { line: { $ref: '#/Line' } } },
      Line: { type: 'string', description: 'shared line' },
      Unused: { type: 'null' },
    },
    ...tool('one', { input: { properties: { order: { $ref: '_shared.yaml#/Order' } } } }),
    ...tool('two', {
      input: {
        properties: { order: { $ref: '_shared.yaml#/Order' }, line: { $ref: '#/$defs/Line' } },
        $defs: { Line: { type: 'integer' } },
      },
    }),
  });
  await made.must('generate');

  expect(made.read('generated/catalog.json').match(/shared line/g)).toHaveLength(1);
  expect(json(made, 'exports/ayinbox.json')[1].input_schema.$defs).toEqual({
    Line: { type: 'integer' },
    Order: { type: 'object', properties: { line: { $ref: '#/$defs/Line2' } } },
    Line2: { type: 'string', description: 'shared line' },
  });
});

test('exports hold only what a model may see, and the OpenAPI document is valid', async () => {
  const input = { properties: { org: { type: 'string' }, link: { default: { $ref: 'data, not a reference' } } } };
  const made = project({
    'toolc.yaml': { ...settings['toolc.yaml'], presets: { a: { scopes: ['A'] } }, toolsets: { set: 'A set' } },
    ...tool('reads', { scopes: { anyOf: ['A', 'B'] }, input, bind: { org: 'caller.org' }, deprecated: 'Use writes.' }),
    ...tool('writes', { class: 'write', scopes: ['B'], toolsets: ['set'] }),
    ...tool('sends', { class: 'send' }),
    ...tool('operates', { class: 'operator' }),
  });
  await made.must('generate');

  for (const name of json(made, 'catalog.json').exports) {
    const text = made.read(`generated/exports/${name}.json`);
    expect(await made.must('export', name)).toBe(text.trim());
    expect(JSON.parse(text)).toHaveLength(2);
    expect(text).toContain('Deprecated: Use writes.');
    expect(text).not.toMatch(/sends|operates|"org"/);
  }
  const names = async (...flags) => JSON.parse(await made.must('export', 'ayinbox', ...flags)).map((it) => it.name);
  expect(await names('--preset', 'a')).toEqual(['reads']);
  expect(await names('--toolsets', 'set')).toEqual(['writes']);

  const document = json(made, 'openapi.json');
  expect(Object.keys(document.paths).filter((path) => /reads|writes|sends|operates/.test(path))).toEqual([
    '/v1/ai/tools/reads/call',
    '/v1/ai/tools/writes/call',
    '/v1/actions/reads',
    '/v1/actions/sends',
    '/v1/actions/writes',
  ]);
  expect(document.paths['/v1/actions/reads'].post.security).toEqual([{ bearer: ['A'] }, { bearer: ['B'] }]);
  await expect(SwaggerParser.validate(document, { resolve: { external: false } })).resolves.toBeDefined();
});

test('a bound argument leaves no trace in an export, and cannot come back in through recursion', async () => {
  const bind = { org_id: 'caller.org' };
  const In = {
    type: 'object',
    properties: { org_id: { $ref: '#/$defs/Org' }, q: { type: 'string' } },
    examples: [{ org_id: 'acme', q: 'a' }],
  };
  const made = project({
    ...settings,
    ...tool('bound', { bind, input: { $ref: '#/$defs/In', $defs: { In, Org: { enum: ['acme'] } } } }),
  });
  expect(await made.must('export', 'ayinbox')).not.toMatch(/org_id|acme/);

  made.write(
    tool('nested', { bind, input: { properties: { org_id: { type: 'string' }, more: { items: { $ref: '#' } } } } }),
  );
  const { stdout } = await made.toolc('check');
  expect(stdout).toContain('holds itself');
  expect(stdout).toMatch(/bound.yaml.*missing-handler/);
});

test('a $ref without quotes, which YAML reads as a comment, is explained', async () => {
  const text = 'name: a\ndescription: A.\nclass: read\nscopes: []\noutput:\n  items:\n    $ref: #/$defs/A\n';
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, 'tools/a.yaml': text });
  expect(await made.toolc('generate')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/a\.yaml:7:5 .*Put it in quotes/s),
  });
});

test('a $ref in contentSchema is bundled, and one under an unknown keyword is data', async () => {
  const output = { contentSchema: { $ref: '_parts.yaml#/Part' }, widget: { $ref: 'elsewhere' } };
  const made = project({
    'toolc.yaml': { version: 1, name: 'sample' },
    'tools/_parts.yaml': { Part: { type: 'string' } },
    ...tool('a', { output }),
  });
  await made.must('generate');
  expect(JSON.parse(made.read('generated/openapi.json')).components.schemas['a.output']).toEqual({
    ...output,
    contentSchema: { $ref: '#/components/schemas/Part' },
  });
});
