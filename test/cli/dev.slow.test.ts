import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually } from '../store/support/deployment.js';
import { client } from '../support/http.js';
import { CLI, project, tool } from '../support/project.js';

const SETTINGS = { 'toolc.yaml': { version: 1, name: 'sample' } };
const saying = (text) => tool('say', {}, `() => ${JSON.stringify(text)}`);

async function developing(files = saying('one')) {
  const made = project({ ...SETTINGS, ...files });
  const key = await made.key('--scopes', '', '--rate', '99999');
  const server = await made.start(process.execPath, [CLI, 'dev', '--port', '0']);
  const api = client(server.url, key);
  const said = async (name = 'say') => (await api.action(name)).body.data;
  /** Makes a change, and waits for `dev` to have refused it. */
  async function refused(change) {
    const refusals = () => server.log().split('Still serving').length;
    const before = refusals();
    change();
    await eventually(refusals).toBeGreaterThan(before);
  }
  return { made, server, api, said, refused };
}

test('a saved definition, handler or helper is served, and generated/ follows', async () => {
  const { made, api, said } = await developing();
  expect(made.read('generated/types.ts')).toContain('SayInput');
  expect(await said()).toBe('one');

  made.write(tool('later'));
  await eventually(api.names).toEqual(['later', 'say']);
  await eventually(() => made.has('tools/later.ts')).toBe(true);
  expect(made.read('generated/types.ts')).toContain('LaterInput');

  made.write({
    'lib/word.ts': "export default 'two';",
    'tools/say.ts': "import word from '../lib/word.js'; export default () => word;",
  });
  await eventually(said).toBe('two');
  made.write({ 'lib/word.ts': "export default 'three';" });
  await eventually(said).toBe('three');
});

test('a broken, half-saved, renamed or deleted file is reported, and the last good state is served', async () => {
  const { made, server, api, said, refused } = await developing();
  expect(await said()).toBe('one');
  const definition = made.read('tools/say.yaml');
  for (const broken of [
    '',
    definition.slice(0, 30),
    definition.replace('"read"', '"reed"'),
    new Uint8Array([0xff, 0]),
  ]) {
    await refused(() => made.write({ 'tools/say.yaml': broken }));
    expect(await said()).toBe('one');
  }
  expect(server.output()).toMatch(/tools\/say\.yaml:4:\d+ - error invalid-value/);

  await refused(() => made.write({ 'tools/say.yaml': definition, 'tools/say.ts': 'export default () => {' }));
  expect(server.output()).toContain('tools/say.ts:1:22');
  await refused(() => made.write({ ...saying('two'), 'tools/_setup.ts': "throw new Error('no set-up');" }));
  expect(server.log()).toContain('no set-up');
  await refused(() => rmSync(made.path('toolc.yaml')));
  expect(await said()).toBe('one');

  rmSync(made.path('tools/_setup.ts'));
  made.write(SETTINGS);
  await eventually(said).toBe('two');
  renameSync(made.path('tools'), made.path('elsewhere'));
  await eventually(api.names).toEqual([]);
  renameSync(made.path('elsewhere'), made.path('tools'));
  await eventually(said).toBe('two');
  // As editors save that never leave half a file.
  writeFileSync(made.path('tools/say.ts~'), saying('three')['tools/say.ts']);
  renameSync(made.path('tools/say.ts~'), made.path('tools/say.ts'));
  await eventually(said).toBe('three');
});

test('it starts on a broken project, and serves once that is mended', async () => {
  const { made, api, said } = await developing({ 'tools/say.yaml': 'name: [' });
  expect((await api.action('say')).status).toBe(502);
  made.write(saying('one'));
  await eventually(said).toBe('one');
});

test('a call that is under way ends on the code that it began with', async () => {
  const waiting = `async () => { const fs = await import('node:fs'); fs.writeFileSync('began', '');
    while (!fs.existsSync('go')) await new Promise((done) => setTimeout(done, 20)); return 'old'; }`;
  const { made, said } = await developing(tool('say', {}, waiting));
  const first = said();
  await eventually(() => made.has('began')).toBe(true);
  made.write({ ...saying('new'), ...tool('other', {}, '() => 1') });
  await eventually(() => said('other')).toBe(1);
  made.write({ go: '' });
  expect([await first, await said()]).toEqual(['old', 'new']);
});

test('a handler that ends its process does not end dev', async () => {
  const { api, said } = await developing({ ...saying('one'), ...tool('leave', {}, '() => process.exit(1)') });
  expect((await api.action('leave')).status).toBe(502);
  await eventually(said).toBe('one');
});

test.runIf(process.platform === 'linux').each(['SIGTERM', 'SIGKILL'])('%s leaves no process behind', async (signal) => {
  const { server } = await developing();
  const { pid } = server.child;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
  const isAlive = (child) => {
    try {
      return !readFileSync(`/proc/${child}/stat`, 'utf8').includes(') Z ');
    } catch {
      return false;
    }
  };
  expect(children.filter(isAlive)).toHaveLength(2);
  await server.stop(signal);
  await eventually(() => children.filter(isAlive)).toEqual([]);
});
