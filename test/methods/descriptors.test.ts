import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { loadImporter } from '../../dist/methods/importers.js';
import { METHODS } from '../../dist/methods/registry.js';
import { project, tool, typecheck } from '../support/project.js';

const SETTINGS = { version: 1, name: 'Shop' };

test('the published schemas are whole, for a validator that has nothing else', () => {
  const require = createRequire(project().path('package.json'));
  const [forTool, forProject] = ['tool', 'project'].map((name) => require(`toolc/schemas/${name}.json`));
  expect(Object.keys(forTool.properties)).toEqual(expect.arrayContaining(METHODS.map(({ name }) => name)));

  const [isTool, isProject] = [forTool, forProject].map((it) => new Ajv2020({ strict: false }).compile(it));
  const soap = (node) => tool('get', { soap: { operation: 'Get', body: [node] } })['tools/get.yaml'];
  expect([{ name: 'Get' }, { title: 'Get' }].map((node) => isTool(soap(node)))).toEqual([true, false]);
  const importing = (kind) => ({ apis: { shop: { imports: [{ kind, source: 'shop.xml' }] } } });
  const sound = [{ sdk: { packages: ['ics'] } }, { exports: ['gemini'] }, importing('wsdl')];
  const unsound = [{ sdk: { packages: [1] } }, { exports: ['soap'] }, importing('soap')];
  expect([...sound, ...unsound].filter((it) => isProject({ ...SETTINGS, ...it }))).toEqual(sound);
});

test('each method that names a kind of import has an importer', async () => {
  const kinds = METHODS.flatMap(({ importKind }) => importKind ?? []);
  const importers = await Promise.all(kinds.map(loadImporter));
  expect(new Set(importers.filter((it) => typeof it === 'function')).size).toBe(kinds.length);
});

test('check loads the checks of the methods that a project uses, and no run or importer', async () => {
  const graphql = { endpoint: 'http://127.0.0.1:1/graphql', query: '{ ping }' };
  const made = project({ 'toolc.yaml': SETTINGS, ...tool('ping', { graphql }) });
  // V8's report names each script that was loaded.
  made.env.NODE_V8_COVERAGE = made.path('coverage');
  // The CLI without its bundle, which is one script.
  expect((await made.run(process.execPath, ['node_modules/toolc/dist/cli/start.js', 'check'])).code).toBe(0);

  const loaded = readdirSync(made.path('coverage'))
    .flatMap((file) => JSON.parse(made.read(`coverage/${file}`)).result)
    .map(({ url }) => url);
  const ofMethods = loaded.flatMap((url) => /\/dist\/methods\/(\w+\/(?!index|config).*)/.exec(url)?.[1] ?? []);
  expect(ofMethods).toEqual(['graphql/check.js']);
  expect(loaded.filter((url) => url.includes('/protobufjs/'))).toEqual([]);
});

test("the library's types have each method's configuration", async () => {
  const made = project({
    'tools/_types.ts': `import type { Catalog, Tool } from 'toolc';
      export const path = (tool: Tool): string | undefined => tool.http?.path;
      export const first = (catalog: Catalog): string | undefined => catalog.sdk?.packages[0]?.name;
      // @ts-expect-error
      export const missing = (tool: Tool) => tool.grpc?.path;`,
  });
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});
