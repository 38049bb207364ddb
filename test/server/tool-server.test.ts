import { once } from 'node:events';
import { createServer } from 'node:http';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';

/** Serves one write tool in this process, `count` times over on one state folder. */
async function serve(count, authenticate) {
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('save', { class: 'write' }) });
  const source = {
    catalog: (await compile(made.dir)).catalog,
    handlers: { save: async () => ({ default: () => 'saved' }) },
  };
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('TOOLC_LOG_LEVEL', 'silent');
  onTestFinished(() => void vi.unstubAllEnvs());
  return Promise.all(
    Array.from({ length: count }, async () => {
      const tools = createToolServer(source, { authenticate });
      const server = createServer(tools).listen(0, '127.0.0.1');
      onTestFinished(() => server.close() && tools.close());
      await once(server, 'listening');
      return client(`http://127.0.0.1:${server.address().port}`);
    }),
  );
}

test('two servers of one process share a SQLite file', async () => {
  const apis = await serve(2, () => ({ org: 'a', subject: 'b', scopes: [] }));
  const calls = Array.from({ length: 40 }, (_, index) =>
    apis[index % 2].action('save', { idempotency_key: `key ${index}` }),
  );
  expect(new Set((await Promise.all(calls)).map(({ status }) => status))).toEqual(new Set([200]));
});

test.each([{ org: '' }, { rate: Number.NaN }, { limits: { mailbox: 'abc' } }, { scopes: 'ALL' }])(
  'a caller with %o is a 500',
  async (fault) => {
    const [api] = await serve(1, () => ({ org: 'a', subject: 'b', scopes: [], ...fault }));
    expect((await api.action('save')).status).toBe(500);
  },
);
