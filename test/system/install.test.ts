import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { followDockerfile } from './dockerfile.js';
import { commitWorkingTree, Outside, offerAddon, pack } from './outside.js';
import { followTutorial } from './tutorial.js';

const folders = [];
let tarball;
let gitUrl;
let withAddon;

function outside(env = {}) {
  folders.push(new Outside(env));
  return folders.at(-1);
}

beforeAll(async () => {
  const copy = outside();
  gitUrl = await commitWorkingTree(copy);
  tarball = await pack(copy);
  withAddon = await offerAddon(outside());
});

afterAll(() => Promise.all(folders.map((folder) => folder.remove())));

test('the tarball holds what it exports, and not the example, the tests or the source', async () => {
  const folder = outside();
  const paths = (await folder.exec('tar', '-tzf', tarball)).split('\n').map((path) => path.replace('package/', ''));
  const { bin, exports } = JSON.parse(await folder.exec('tar', '-xzOf', tarball, 'package/package.json'));
  const entries = [...Object.values(bin), ...Object.values(exports)];

  expect(paths).toEqual(expect.arrayContaining(entries.map((path) => path.replace('./', '').replace('*', 'tool'))));
  expect(paths.filter((path) => !/^(dist\/|templates\/|docs\/|package\.json$|LICENSE$|\w+\.md$)/.test(path))).toEqual(
    [],
  );
});

test('the tutorial works word for word', () => followTutorial(outside(withAddon), tarball));

describe('from the tarball, into a CommonJS project made by npm init', () => {
  let app;

  beforeAll(async () => {
    app = outside(withAddon);
    await app.exec('npm', 'init', '-y');
    await app.exec('npm', 'install', tarball);
    await app.must('init');
  });

  test('the project is still CommonJS', () => {
    expect(JSON.parse(app.read('package.json')).type ?? 'commonjs').toBe('commonjs');
  });

  test('it generates, mints a key and serves', () => expectToServe(app));

  test('it type-checks and passes its own and its contract tests, with the packages that init names', async () => {
    const { devDependencies } = JSON.parse(app.read('node_modules/toolc/package.json'));
    const packages = ['typescript', 'vitest', '@types/node'].map((name) => `${name}@${devDependencies[name]}`);
    await app.exec('npm', 'install', '--save-dev', ...packages);

    expect(await app.exec('npx', '--no', 'tsc')).toBe('');
    expect(await app.exec('npx', '--no', 'vitest', 'run')).toMatch(/Test Files +2 passed \(2\)/);
  });

  test('it builds with production dependencies only, and the build runs beside them', async () => {
    await app.exec('npm', 'prune', '--omit=dev');
    await app.must('build');
    const key = await app.key('--preset', 'agent');
    app.delete('toolc.yaml', 'tsconfig.json', 'tools', 'generated', 'test');
    await expectToAnswer(await app.serveBuilt(), key);
  });
});

describe.each([
  ['the tarball', () => tarball],
  ['a git URL', () => gitUrl],
])('from %s, into a project whose package.json init wrote', (_, source) => {
  let app;

  beforeAll(async () => {
    // As under `npx`, the toolc that runs init is installed somewhere else, and is gone afterwards.
    const installer = outside(withAddon);
    installer.write({ 'package.json': { private: true } });
    await installer.exec('npm', 'install', source());
    app = outside(withAddon);
    await installer.must('init', app.dir);
    await installer.remove();
    await app.exec('npm', 'install');
  });

  test('its npm test passes', async () => {
    expect(await app.exec('npm', 'test')).toMatch(/Test Files +2 passed \(2\)/);
  });

  test('it generates, mints a key and serves', () => expectToServe(app));

  test("its Dockerfile's steps leave an image that answers, with toolc as a development dependency", async () => {
    expect(JSON.parse(app.read('package.json')).dependencies).toBeUndefined();
    const { server, key } = await followDockerfile(app, 'Dockerfile');
    await expectToAnswer(server, key);
  });
});

async function expectToServe(app) {
  app.write({ 'tools/later.yaml': { name: 'later', description: 'Not written yet.', class: 'read', scopes: [] } });
  await app.must('generate');
  expect((await app.toolc('generate', '--check')).code).toBe(0);
  await expectToAnswer(await app.serve(), await app.key('--preset', 'agent'));
}

async function expectToAnswer(server, key) {
  const agent = client(server.url, key);
  expect(await agent.names()).toEqual(['greet', 'later']);
  expect((await agent.call('greet', { name: 'world' })).body.data.result).toEqual({ greeting: 'Hello, world!' });
  // The stub's error is only a 501 if the handler and the server agree on what toolc/runtime is.
  expect((await agent.call('later')).status).toBe(501);
  await server.stop();
}
