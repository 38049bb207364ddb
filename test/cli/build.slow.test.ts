import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';

const SETTINGS = { 'toolc.yaml': { version: 1, name: 'shop' } };

/** A project with one tool, `probe`, whose handler file is `source`. */
const probe = (source, files = {}) => project({ ...SETTINGS, ...tool('probe'), 'tools/probe.ts': source, ...files });

/** Builds, deletes the sources, and gives a client of the built server. */
async function built(made) {
  await made.must('build');
  const key = await made.key('--scopes', '');
  for (const path of ['toolc.yaml', 'tsconfig.json', 'tools', 'lib']) {
    rmSync(made.path(path), { recursive: true, force: true });
  }
  return client((await made.serveBuilt()).url, key);
}

const importing = (specifier) => `import value from '${specifier}';\nexport default async () => ({ value });\n`;
const aliases = { 'tsconfig.json': { compilerOptions: { paths: { '@lib/*': ['./lib/*'] } } } };

describe.each([
  ['a module', { type: 'module' }],
  ['CommonJS', {}],
])('in a project that is %s', (_, manifest) => {
  const HANDLERS = {
    json: importing('./_value.json'),
    alias: importing('@lib/value.js'),
    alias_json: importing('@lib/data.json'),
    alias_js: importing('@lib/plain.mjs'),
    subpath: importing('#value'),
    package: importing('answers'),
    builtin: "import { basename } from 'path';\nexport default async () => ({ value: Number(basename('/a/42')) });",
  };

  test('what a handler imports works under serve and in a build', async () => {
    const made = project({
      ...SETTINGS,
      ...aliases,
      'package.json': { ...manifest, imports: { '#value': './lib/value.ts' } },
      'tools/_value.json': '42',
      'lib/data.json': '42',
      'lib/value.ts': 'export default 42 as number;',
      'lib/plain.mjs': 'export default 42;',
      'node_modules/answers/package.json': { name: 'answers' },
      // A package that reads its own files only works if it is left where it was installed.
      'node_modules/answers/index.js': "module.exports = +require('fs').readFileSync(__dirname + '/answer.txt');",
      'node_modules/answers/answer.txt': '42',
    });
    for (const [name, source] of Object.entries(HANDLERS)) made.write({ ...tool(name), [`tools/${name}.ts`]: source });
    const expectAnswers = async (agent, how) => {
      for (const name of Object.keys(HANDLERS)) {
        expect.soft((await agent.action(name)).body, `${name}, ${how}`).toEqual({ data: { value: 42 } });
      }
    };

    await expectAnswers(client((await made.serve()).url, await made.key('--scopes', '')), 'served');
    await expectAnswers(await built(made), 'built');
  });
});

test('a handler and the setup may await at the top level', async () => {
  const made = probe(
    'const a = await Promise.resolve(1);\nexport default async (_, { services }) => ({ a, ...services });',
    {
      'tools/_setup.ts': 'export const services = await Promise.resolve({ b: 2 });',
    },
  );

  expect((await (await built(made)).action('probe')).body).toEqual({ data: { a: 1, b: 2 } });
});

test('a handler may declare the names that the build itself needs', async () => {
  const made = probe("import { separator } from './_setup.js';\nexport default async () => ({ separator });", {
    'tools/_setup.ts': `import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url);
      export const separator = require('node:path').posix.sep;`,
  });

  expect((await (await built(made)).action('probe')).body).toEqual({ data: { separator: '/' } });
});

test('a ToolError is still a refusal, and a handler that fails to load spares the others', async () => {
  const agent = await built(
    probe("throw new Error('no database');\nexport default async () => ({});", {
      ...tool('refuse', {}, "async () => { throw new ToolError('Sold out.'); }"),
    }),
  );

  expect((await agent.call('probe')).status).toBe(500);
  expect(await agent.call('refuse')).toMatchObject({ status: 422, text: expect.stringContaining('Sold out.') });
});

test.each([
  ['a syntax error', '\nexport default async () => ({ a: });', /tools\/probe\.ts:2:/],
  ['an import of a file that is not there', `\n\n${importing('./gone.js')}`, /tools\/probe\.ts:3:.*gone\.js/],
  ['an import of a package that is not installed', importing('not-installed'), /tools\/probe\.ts:1:.*not-installed/],
])('%s exits 2 with its file and line, and writes nothing', async (_, source, message) => {
  const made = probe(source);

  expect(await made.toolc('build')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(made.has('build')).toBe(false);
});

test('a package that a handler can do without need not be installed', async () => {
  const made = probe(`export default async () => {
    try { return await import('not-installed'); } catch { return { fallback: true }; }
  };`);

  expect((await (await built(made)).action('probe')).body).toEqual({ data: { fallback: true } });
});

test('a missing handler exits 2 and says how to make it', async () => {
  const { code, stderr } = await project({ ...SETTINGS, ...tool('probe') }).toolc('build');

  expect(code).toBe(2);
  expect(stderr).toMatch(/tools\/probe\.ts.*toolc generate/);
});

test('a mistake in a definition exits 1 and writes nothing', async () => {
  const made = project({ ...SETTINGS, ...tool('probe', { class: 'reed' }, 'async () => ({})') });

  expect(await made.toolc('build')).toMatchObject({ code: 1, stdout: expect.stringContaining('tools/probe.yaml:') });
  expect(made.has('build')).toBe(false);
});

test('a build refuses to start without a place for its state', async () => {
  const made = probe('export default async () => ({});');
  await made.must('build', '--out', 'out/server');

  await expect(made.start(process.execPath, ['out/server/server.js'], { PORT: '0' })).rejects.toThrow(
    /exited with 2\n.*TOOLC_STATE_DIR/,
  );
  expect(made.has('.toolc')).toBe(false);
});

test('a folder whose package.json makes server.js CommonJS is refused', async () => {
  const made = probe('export default async () => ({});', { 'package.json': { type: 'commonjs' } });

  expect(await made.toolc('build', '--out', '.')).toMatchObject({ code: 2, stderr: expect.stringContaining('--out') });
  expect(made.has('server.js')).toBe(false);
});
