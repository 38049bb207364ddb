import { cpSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, project, tool } from '../support/project.js';

test('generate notices every kind of change since its last run', async () => {
  const input = { properties: { id: { $ref: '../schemas/id.yaml' }, org_id: { type: 'string' } } };
  const made = project({
    'toolc.yaml': { version: 1, name: 'sample' },
    'schemas/id.yaml': { type: 'string' },
    ...tool('look', { input }),
  });
  const first = await made.toolc('generate');
  const again = await made.toolc('generate');
  expect(first.stdout).toContain('unbound-tenant');
  expect(again).toEqual({
    ...first,
    stderr: expect.stringContaining('1 tool: 0 generated files changed, 0 handler stubs'),
  });

  const changes = [
    () => made.write({ 'schemas/id.yaml': { type: 'number' } }),
    () => made.write(tool('other')),
    () => rmSync(made.path('tools/other.yaml')),
    () => made.write({ 'toolc.yaml': { version: 1, name: 'simple' } }),
    () => made.write({ 'tools/_setup.ts': 'export {};' }),
    () => made.write({ 'package.json': { private: true } }),
    () => made.write({ 'generated/types.ts': '' }),
    () => made.write({ 'generated/exports/gemini.json': '[]' }),
    () => rmSync(made.path('generated/openapi.json')),
    () => rmSync(made.path('tools/look.ts')),
    () => made.write({ 'node_modules/.cache/toolc/last-run': '{', 'generated/types.ts': '' }),
  ];
  for (const change of changes) {
    change();
    expect((await made.toolc('generate')).stderr, String(change)).toMatch(/[1-9]\d* (generated|handler)/);
  }
  expect((await made.toolc('generate', '--check')).code).toBe(0);
});

test('the bundled CLI watches its own entry point, and each library that it loads from outside itself', async () => {
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('look') });
  const watched = async () => {
    expect((await made.toolc('generate')).code).toBe(0);
    return Object.keys(JSON.parse(made.read('node_modules/.cache/toolc/last-run').split('\n')[1]).installation);
  };
  const esbuild = join(CHECKOUT, 'node_modules/esbuild/package.json');
  expect(await watched()).toContain(join(CHECKOUT, 'dist/cli/main.js'));
  made.write({
    ...tool('look', { ui: 'look.html' }),
    'tools/look.html': '<script type="module" src="./_look.ts"></script>',
    'tools/_look.ts': 'console.log(1);',
  });
  expect(await watched()).toContain(esbuild);
});

// Yarn's `node_modules` is laid out as npm's.
const LAYOUTS = {
  npm: {
    toolc: 'node_modules/toolc',
    install: (made, _version, files) => made.write(under('node_modules/handlebars', files)),
  },
  pnpm: {
    toolc: 'node_modules/.pnpm/toolc@1/node_modules/toolc',
    install(made, version, files) {
      const store = `node_modules/.pnpm/handlebars@${version}/node_modules/handlebars`;
      made.write(under(store, files));
      rmSync(made.path('node_modules/.pnpm/toolc@1/node_modules/handlebars'), { force: true });
      made.link('.pnpm/toolc@1/node_modules/handlebars', made.path(store));
    },
  },
};

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

/** Handlebars, which signs what it renders with the `mark` of a library that it depends on. */
const handlebars = (version) => ({
  'package.json': { name: 'handlebars', version, dependencies: { mark: '*' } },
  'index.js': `const real = require(${JSON.stringify(join(CHECKOUT, 'node_modules/handlebars'))}).create();
    const compile = (...given) => (values) => real.compile(...given)(values) + '// ${version} ' + require('mark') + '\\n';
    exports.create = () => ({ compile, registerHelper: (helpers) => real.registerHelper(helpers) });`,
});
const mark = (version) => ({ 'package.json': { version }, 'index.js': `module.exports = 'mark ${version}';` });

test.each(Object.keys(LAYOUTS))('generate notices a change in toolc or its libraries, as %s installs', async (name) => {
  const { toolc, install } = LAYOUTS[name];
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('look') });
  rmSync(made.path('node_modules/toolc'));
  const { dependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  for (const library of Object.keys(dependencies)) if (library !== 'handlebars') made.link(library);
  for (const part of ['package.json', 'dist', 'templates'])
    cpSync(join(CHECKOUT, part), made.path(toolc, part), { recursive: true });
  install(made, '1.0.0', handlebars('1.0.0'));
  made.write(under('node_modules/mark', mark('1')));

  // Unbundled, so that the installed libraries are the ones that run.
  const generate = (...flags) => made.run(process.execPath, [`${toolc}/dist/cli/start.js`, 'generate', ...flags]);
  const lastRunTime = () => statSync(made.path('node_modules/.cache/toolc/last-run')).mtimeMs;
  const edit = (file, from, to) =>
    made.write({ [`${toolc}/${file}`]: made.read(`${toolc}/${file}`).replace(from, to) });
  expect((await generate()).code).toBe(0);
  const first = lastRunTime();
  await generate();
  expect(lastRunTime(), 'an unchanged run compiles nothing').toBe(first);

  const changes = {
    'Generated BY': () => edit('templates/server.ts.hbs', 'Generated by', 'Generated BY'),
    'moved/': () => edit('dist/compiler/emit/index.js', 'path: importPath', "path: 'moved/' + importPath"),
    '1.0.1 mark 1': () => install(made, '1.0.1', handlebars('1.0.1')),
    'mark 2': () => made.write(under('node_modules/mark', mark('2'))),
    'mark 3': () => made.write(under(`${toolc}/../handlebars/node_modules/mark`, mark('3'))),
  };
  for (const [trace, change] of Object.entries(changes)) {
    change();
    if (trace === 'mark 3') expect((await generate('--check')).code).toBe(1);
    await generate();
    expect(made.read('generated/server.ts')).toContain(trace);
  }
});
