import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, project, tool } from '../support/project.js';

/** Only the bundle, with no library installed and no cache yet. */
function installed() {
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('look') });
  for (const part of ['package.json', 'dist/cli/main.js', 'dist/cli/bundle'])
    cpSync(join(CHECKOUT, part), made.path(part), { recursive: true, filter: (it) => !basename(it).startsWith('.') });
  const folder = made.path('dist/cli/bundle');
  return {
    made,
    toolc: (...args) => made.run(process.execPath, ['dist/cli/main.js', ...args]),
    caches: () => readdirSync(folder).flatMap((name) => (name.startsWith('.') ? join(folder, name) : [])),
  };
}
const SUCCESS = { code: 0, stdout: expect.stringContaining('The look tool.'), stderr: '' };

test('a command that succeeds keeps its compiled code, and the next run accepts it', async () => {
  const { toolc, caches } = installed();
  expect((await toolc('search', 'look', '--unknown')).code).toBe(2);
  expect(caches()).toEqual([]);
  expect(await toolc('search', 'look')).toMatchObject(SUCCESS);
  const [cache] = caches();
  const { mtimeMs } = statSync(cache);
  expect(await toolc('search', 'look')).toMatchObject(SUCCESS);
  expect([caches(), statSync(cache).mtimeMs]).toEqual([[cache], mtimeMs]);
});

test('a damaged cache is replaced, and one that cannot be written is done without', async () => {
  const { made, toolc, caches } = installed();
  await toolc('search', 'look');
  const [cache] = caches();
  made.write({ [`dist/cli/bundle/${basename(cache)}`]: 'damaged' });
  expect(await toolc('search', 'look')).toMatchObject(SUCCESS);
  expect(statSync(cache).size).toBeGreaterThan(10_000);

  // V8 checks only the header.
  const garbled = readFileSync(cache).fill(0xff, 1000, 9000);
  writeFileSync(cache, garbled);
  expect(await toolc('search', 'look')).toMatchObject(SUCCESS);
  expect(readFileSync(cache).equals(garbled)).toBe(false);

  rmSync(cache);
  mkdirSync(cache);
  expect(await toolc('search', 'look')).toMatchObject(SUCCESS);
  expect(caches()).toEqual([cache]);
});

test('the bundle lays out help as the installed yargs does, and names the licences of what it includes', async () => {
  const { made, toolc } = installed();
  const unbundled = await made.run(process.execPath, [join(CHECKOUT, 'dist/cli/start.js'), 'import', '--help']);
  expect(unbundled.stdout).toContain('--base-url');
  expect(await toolc('import', '--help')).toEqual(unbundled);
  expect(made.read('dist/cli/bundle/LICENSES.txt')).toMatch(/^yargs [\d.]+ \(MIT\)$/m);
});
