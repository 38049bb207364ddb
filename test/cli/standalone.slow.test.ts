import { mkdtempSync, readdirSync, statSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';
import { Outside } from '../system/outside.js';
import { copiedAlone, standaloneSuite } from './standalone.js';

const SETTINGS = { version: 1, name: 'shop' };
const filesOf = (dir) => readdirSync(dir, { recursive: true }).filter((it) => statSync(`${dir}/${it}`).isFile());

describe('copied alone, with only the addon of SQLite', () => {
  standaloneSuite({
    emptyStore: async (site) => ({ TOOLC_STATE_DIR: mkdtempSync(site.path('state-')) }),
    install: async (site) => site.link('better-sqlite3'),
  });
});

describe('the project that init writes, copied alone with no install', () => {
  const made = sharedProject();
  const site = new Outside({ TOOLC_STATE_DIR: 'state' });
  let build;
  beforeAll(async () => {
    await made.must('init');
    build = await copiedAlone(made, site);
    return () => site.remove();
  });

  test('with SQLite, the server and the commands say what to do', async () => {
    const advice = `Run "npm install" in ${site.dir}, or set TOOLC_DATABASE_URL`;
    await expect(build.serve()).rejects.toThrow(advice);
    expect(await build.run(['keys', 'list'])).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    const { version } = JSON.parse(made.read('node_modules/toolc/node_modules/better-sqlite3/package.json'));
    expect(JSON.parse(site.read('package.json')).dependencies).toEqual({ 'better-sqlite3': version });
  });

  test.each([
    [['key', 'list'], 'Did you mean keys?'],
    [['generate'], 'Run "node server.js --help"'],
    [['keys', 'create', '--preset', 'agnt'], '"agent"'],
    [['users', 'add', 'ann@example.com', '--role', 'membr'], '"member"'],
  ])('%j is refused', async (args, words) => {
    expect(await build.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  });

  test('a command has no default store, as the server has none', async () => {
    const { code, stderr } = await made.run(process.execPath, ['build/server.js', 'keys', 'list']);
    expect([code, stderr, made.has('.toolc')]).toEqual([2, expect.stringContaining('TOOLC_STATE_DIR'), false]);
  });

  test('it is under 5 MB without source maps, and has the licences of what is in it', () => {
    const sizes = filesOf(site.dir).flatMap((it) => (it.endsWith('.map') ? [] : statSync(site.path(it)).size));
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(5e6);
    const notices = site.read('THIRD-PARTY-NOTICES.txt');
    for (const name of ['toolc', 'undici', 're2js', '@jitl/quickjs-wasmfile-release-sync', 'node-sqlite3-wasm'])
      expect(notices).toMatch(new RegExp(`^${name} \\d`, 'm'));
    expect(notices).toContain('Apache License');
    expect(notices).toContain('WordNet 3.1 Copyright');
    expect(notices).not.toMatch(/^(gpt-tokenizer|esbuild|handlebars|ts-morph) /m);
  });
});

describe("a project's packages", () => {
  const SOURCES = {
    plain: '// Nothing here reads __dirname.\nclass Client { static own = Client }\nmodule.exports = Client.name;',
    reader: "module.exports = require('fs').readFileSync(__dirname + '/package.json').length > 0;",
    nested: "module.exports = require('reader');",
    native: "module.exports = () => require('./addon.node');",
    plugins: 'module.exports = (name) => require(name);',
    optional: "module.exports = () => require('a-driver-that-is-not-installed');",
    counter: 'module.exports = { count: 0 };',
    listed: "module.exports = ++require('counter').count;",
    called: "exports.get = () => 'called';",
  };
  const imported = Object.keys(SOURCES).filter((name) => name !== 'called');
  const made = sharedProject({
    'toolc.yaml': { ...SETTINGS, build: { external: ['listed'] }, sdk: { packages: ['called', 'absent'] } },
    ...tool('call', { sdk: { packageName: 'called', call: { methodPath: 'get' } } }),
    ...tool('probe'),
    'tools/probe.ts': `${imported.map((name) => `import * as ${name} from '${name}';`).join('\n')}
      export default () => [plain, nested, counter].map((it) => it.default);
      export const all = [${imported}];`,
  });
  for (const [name, source] of Object.entries(SOURCES))
    made.write({
      [`node_modules/${name}/package.json`]: { name, version: '1.2.3', license: 'MIT' },
      [`node_modules/${name}/index.js`]: source,
      [`node_modules/${name}/LICENSE`]: `The terms of ${name}.`,
    });
  made.write({
    'node_modules/native/addon.node': '',
    'node_modules/listed/package.json': { name: 'listed', version: '1.2.3', peerDependencies: { counter: '*' } },
  });
  const site = new Outside({ TOOLC_STATE_DIR: 'state' });
  let build;
  beforeAll(async () => {
    build = await copiedAlone(made, site);
    return () => site.remove();
  });

  test('those that cannot be bundled are listed at their versions, each with its reason', async () => {
    const outside = Object.keys(SOURCES).filter((name) => name !== 'plain');
    expect(JSON.parse(site.read('package.json')).dependencies).toEqual({
      'better-sqlite3': expect.any(String),
      ...Object.fromEntries(outside.map((name) => [name, '1.2.3'])),
    });
    expect(site.read('THIRD-PARTY-NOTICES.txt')).toContain('plain 1.2.3 (MIT)\n\nThe terms of plain.');
    const { stderr } = await made.toolc('build');
    expect(stderr).toContain('reader is not bundled: it looks for its own files.');
    expect(stderr).toContain('counter is not bundled: it is also used by listed.');
    expect(stderr).toContain('absent is under sdk.packages and is not installed');
  });

  test('the server refuses to start without them, and finds them in its folder from anywhere', async () => {
    await expect(build.serve()).rejects.toThrow(/exited with 2\nThis server needs .*called.*Run "npm install" in/);

    site.link('better-sqlite3');
    for (const name of Object.keys(SOURCES)) if (name !== 'plain') site.link(name, made.path('node_modules', name));
    const key = await build.must('keys', 'create', '--scopes', '');
    const env = { PORT: '0', TOOLC_STATE_DIR: site.path('state') };
    const api = client((await project().start(process.execPath, [site.path('server.js')], env)).url, key);
    expect((await api.action('probe')).body).toEqual({ data: ['Client', true, { count: 1 }] });
    expect((await api.action('call')).body).toEqual({ data: 'called' });
  });

  test('one under build.external that is not installed is an error', async () => {
    const { code, stderr } = await project({ 'toolc.yaml': { ...SETTINGS, build: { external: ['nope'] } } }).toolc(
      'build',
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('nope under build.external')]);
  });
});

test("modules run in the order of their imports, may use toolc's library, and have readable stacks", async () => {
  const made = project({
    'toolc.yaml': SETTINGS,
    ...tool('probe'),
    ...tool('fail'),
    'tools/_env.ts': "process.env.GREETING = 'hello';",
    'tools/_shared.ts': 'export const greeting = process.env.GREETING;',
    'tools/_setup.ts': "import './_env.js';\nexport * as services from './_shared.js';",
    'tools/probe.ts': `import { adapt } from 'toolc';\nimport { greeting } from './_shared.js';
      export default () => [greeting, typeof adapt];`,
    'tools/fail.ts': "function explode() {\n  throw new Error('boom');\n}\nexport default () => explode();",
  });
  const site = new Outside({ TOOLC_STATE_DIR: 'state' });
  onTestFinished(() => site.remove());
  const build = await copiedAlone(made, site);
  site.link('better-sqlite3');
  const key = await build.must('keys', 'create', '--scopes', '');
  const server = await build.serve({ NODE_OPTIONS: '--enable-source-maps' });

  expect((await client(server.url, key).action('probe')).body).toEqual({ data: ['hello', 'function'] });
  await client(server.url, key).action('fail');
  await expect.poll(server.log).toMatch(/at explode \([^)]*tools\/fail\.ts:2:/);
});

test("a later build deletes an earlier one's files, and no others", async () => {
  const made = project({ 'toolc.yaml': SETTINGS, 'build/package.json': '{ "type": "module" }\n' });
  made.write({ 'build/server.js': '// Built by toolc. Do not edit: run `toolc build`.', 'build/server.js.map': '{}' });
  const own = ['toolc.db', 'node_modules/mine/index.js', 'bundle/notes.js'];
  for (const path of own) made.write({ [`build/${path}`]: 'mine' });
  await made.must('build');
  const plain = filesOf(made.path('build')).sort();
  expect(plain).not.toContain('server.js.map');
  expect(JSON.parse(made.read('build/package.json')).dependencies).toHaveProperty('better-sqlite3');

  made.write({ 'toolc.yaml': { ...SETTINGS, console: true, roles: { member: [] } } });
  await made.must('build');
  expect(filesOf(made.path('build')).length).toBeGreaterThan(plain.length);
  made.write({
    'toolc.yaml': SETTINGS,
    'build/bundle/written.txt': `${made.read('build/bundle/written.txt')}\ntoolc.db\nbundle/../toolc.db`,
  });
  await made.must('build');
  expect(filesOf(made.path('build')).sort()).toEqual(plain);
  expect(own.map((path) => made.read(`build/${path}`))).toEqual(own.map(() => 'mine'));
});

test("a build replaces neither someone's package.json nor their handlers.js", async () => {
  const made = project({ 'toolc.yaml': SETTINGS, 'out/package.json': '{"name":"mine"}', 'handlers.js': '// mine' });
  expect(await made.toolc('build', '--out', 'out')).toMatchObject({ code: 0, stderr: expect.stringContaining('kept') });
  expect(await made.toolc('build', '--out', '.')).toMatchObject({ code: 2, stderr: expect.stringContaining('--out') });
  expect([made.read('out/package.json'), made.read('handlers.js')]).toEqual(['{"name":"mine"}', '// mine']);
});
