import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { storeSuite } from './suite/index.js';
import { expectToRideOut } from './suite/outage.js';
import { deploy, eventually, keyed, serving, wordOf } from './support/deployment.js';
import { sqlite } from './support/stores.js';
import { builtProject } from './support/tools.js';

const project = builtProject();
const store = sqlite();

storeSuite(project, store);

describe.runIf(process.platform === 'linux')('with the disk full', () => {
  /** A limit on the size of files fails the server's writes as a full disk would, and nobody else's. */
  const limitFiles = ({ child }, bytes) => execFileSync('prlimit', ['--pid', String(child.pid), `--fsize=${bytes}:`]);

  test('a keyed write does not run, and the server recovers', async () => {
    const served = await serving(project, store);
    // There is room for the handler's own small file, so a run would be seen.
    await expectToRideOut(
      served,
      () => limitFiles(served.server, 1000),
      () => limitFiles(served.server, 'unlimited'),
    );
  });

  test('reads go on, within their rate', async () => {
    const { server, api } = await serving(project, store, '--rate', '3');
    limitFiles(server, 1000);
    const words = [];
    for (let count = 0; count < 4; count++) words.push(wordOf(await api.call('look', { id: 'a' })));
    expect(words).toEqual(['ok', 'ok', 'ok', 'rate_limit_exceeded']);
  });
});

test('a server that starts without its folder recovers once it can have it', async () => {
  const site = await deploy(project, store);
  const dir = site.database.env.TOOLC_STATE_DIR;
  rmSync(dir, { recursive: true });
  writeFileSync(dir, '');
  const server = await site.start();
  expect(await server.readiness()).toBe(503);
  rmSync(dir);
  await eventually(server.readiness).toBe(200);
  expect(wordOf(await server.as(await site.key()).call('save', { id: 'a' }, keyed('k')))).toBe('ok');
});
