import { once } from 'node:events';
import { createServer } from 'node:http';
import { createToolServer } from 'toolc/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { client } from '../support/http.js';
import { project } from '../support/project.js';
import catalog from './fixtures/catalog-1.json' with { type: 'json' };

const shop = await upstream(reply(200, { data: [{ id: 'a' }] }));

// Each version has all the fields of the one before.
test.each([1, 2])('a catalog of version %i is served as it was written', async (version) => {
  vi.stubEnv('TOOLC_STATE_DIR', project().path('.toolc')).stubEnv('TOOLC_LOG_LEVEL', 'silent');
  vi.stubEnv('SHOP_URL', shop.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const tools = createToolServer(
    { catalog: { ...catalog, version }, handlers: { save: async () => ({ default: (input) => input }) } },
    { authenticate: () => ({ org: 'acme', subject: 'test', scopes: ['WORK'] }) },
  );
  const server = createServer(tools).listen(0, '127.0.0.1');
  onTestFinished(() => server.close() && tools.close());
  await once(server, 'listening');
  const api = client(`http://127.0.0.1:${Object(server.address()).port}`);

  expect(catalog.version).toBe(1);
  expect(await api.names()).toEqual(['find', 'save']);
  expect((await api.action('save')).body.data).toEqual({ org: 'acme', copies: 1 });
  expect((await api.action('find', { id: 'a' })).body.data).toEqual({ id: 'a' });
  expect(shop.last).toMatchObject({ url: '/items/a', headers: { 'x-version': '2' } });
});

test('a catalog from a newer toolc is refused', () => {
  vi.stubEnv('TOOLC_STATE_DIR', project().path('.toolc'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => createToolServer({ catalog: { ...catalog, version: 4 }, handlers: {} })).toThrow('format version 4');
});
