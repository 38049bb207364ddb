import { mkdtempSync } from 'node:fs';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { copiedAlone, standaloneSuite } from '../cli/standalone.js';
import { postgres } from '../store/support/stores.js';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';
import { Outside, offerAddon } from './outside.js';

const addon = new Outside();
const withAddon = await offerAddon(addon);
afterAll(() => addon.remove());

async function install(site) {
  Object.assign(site.env, withAddon);
  await site.exec('npm', 'install');
}

describe('a build copied alone, on PostgreSQL with no install', () => {
  const store = postgres();
  const site = standaloneSuite({
    emptyStore: async () => ({ TOOLC_DATABASE_URL: await store.cluster.createDatabase() }),
  });

  test("its backup is one that SQLite's addon restores", async () => {
    const made = project({ 'toolc.yaml': { version: 1, name: 'elsewhere' } });
    await site.exec(process.execPath, 'server.js', 'backup', made.path('whole.db'));
    await made.must('restore', 'whole.db');
    expect(await made.must('keys', 'list')).toBe(await site.exec(process.execPath, 'server.js', 'keys', 'list'));
    expect(site.has('node_modules')).toBe(false);
  });

  test('what is no backup is refused', async () => {
    const { code, stderr } = await site.run(process.execPath, ['server.js', 'restore', 'package.json']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('is not a whole backup')]);
  });
});

describe('a build copied alone, with SQLite after npm install', () => {
  standaloneSuite({ emptyStore: async (site) => ({ TOOLC_STATE_DIR: mkdtempSync(site.path('state-')) }), install });
});

test("npm install gets a registry's package from there, and a workspace's from the build", async () => {
  const made = project({
    'toolc.yaml': { version: 1, name: 'shop', sdk: { packages: ['@shop/words', 'p-limit'] } },
    ...tool('greet', { sdk: { packageName: '@shop/words', call: { methodPath: 'greet' } } }),
    'words/package.json': {
      name: '@shop/words',
      version: '1.0.0',
      scripts: { prepare: 'exit 1' },
      dependencies: { 'fastest-levenshtein': '^1.0.0' },
      peerDependencies: { '@shop/names': 'workspace:*' },
      devDependencies: { '@shop/lint': 'workspace:*' },
    },
    'words/index.js': `exports.greet = () => [require('@shop/names'), require('fastest-levenshtein').distance('a', 'b')];`,
    'words/.env': 'PASSWORD=hidden',
    'names/package.json': { name: '@shop/names', version: '1.0.0', files: ['lib'], main: 'lib/index.js' },
    'names/lib/index.js': "module.exports = require('fs').readFileSync(__dirname + '/name.txt', 'utf8');",
    'names/lib/name.txt': 'Ann',
  });
  for (const name of ['words', 'names']) made.link(`@shop/${name}`, made.path(name));
  for (const name of ['p-limit', 'fastest-levenshtein']) made.link(name);
  const site = new Outside({ TOOLC_STATE_DIR: 'state' });
  onTestFinished(() => site.remove());
  const build = await copiedAlone(made, site);
  await install(site);

  const key = await build.must('keys', 'create', '--scopes', '');
  expect((await client((await build.serve()).url, key).action('greet')).body).toEqual({ data: ['Ann', 1] });
  expect(site.read('node_modules/p-limit/package.json')).toBe(made.read('node_modules/p-limit/package.json'));
  expect(site.has('node_modules/@shop/words/.env')).toBe(false);
});
