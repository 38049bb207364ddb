// The hosts' suite on Bun and Deno. They are installed here, as they would add some 240 MB to every install.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { describeHosts } from '../hosts/suite.js';
import { postgres } from '../store/support/stores.js';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';

const dependencies = { bun: '1.5.0', deno: '2.9.6' };
const runtimes = sharedProject({
  'package.json': { private: true, dependencies, allowScripts: { bun: true, deno: true } },
});
beforeAll(async () => {
  const { code, stderr } = await runtimes.run('npm', ['install', '--no-audit', '--no-fund']);
  expect(code, stderr).toBe(0);
});

const store = postgres();
const RUN = { bun: [], deno: ['run', '--allow-all', '--sloppy-imports'] };

function commandOf(host, ...args) {
  const runtime = /bun|deno/.exec(host.toLowerCase())[0];
  return [join(runtimes.path('node_modules/.bin'), runtime), [...RUN[runtime], ...args]];
}

async function start(made, host) {
  const { env } = await store.createDatabase();
  if (!host.startsWith('a build')) return made.start(...commandOf(host, 'application.js', host), env);
  await made.must('build');
  return made.start(...commandOf(host, 'build/server.js'), { ...env, PORT: '0' });
}

const { made } = await describeHosts(
  ['Bun', 'Hono on Bun', 'a build on Bun', 'Deno', 'Hono on Deno', 'a build on Deno'],
  start,
  { withWorkers: ['Bun', 'a build on Bun', 'Deno', 'a build on Deno'] },
);

test.each(['Bun', 'Deno'])('%s says at start that SQLite is not to be had, and what is', async (host) => {
  await made.must('build');
  for (const args of [['application.js', host], ['build/server.js']]) {
    const { code, stderr } = await made.run(...commandOf(host, ...args), { TOOLC_STATE_DIR: 'state' });
    expect(stderr).toContain(`${host} cannot load SQLite's addon. Set TOOLC_DATABASE_URL`);
    expect(code).not.toBe(0);
  }
});

test("a stream of progress outlasts Bun's idle timeout", async () => {
  const server = await start(made, 'Hono on Bun');
  const params = { name: 'wait', arguments: { text: 'slow', ms: 15_000 }, _meta: { progressToken: 1 } };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  const { text } = await client(server.url, 'key-main').send('POST', '/v1/mcp', message);
  expect(text).toMatch(/notifications\/progress.*"result"/s);
});
