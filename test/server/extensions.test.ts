import { once } from 'node:events';
import { createServer } from 'node:http';
import { compile } from 'toolc';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { toCaller } from '../../dist/runtime/credentials.js';
import { handleNode } from '../../dist/server/adapters/node-handler.js';
import { Core } from '../../dist/server/core.js';
import { createKey } from '../../dist/store/keys.js';
import { Store } from '../../dist/store/store.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const made = sharedProject({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('look') });
const log = { debug() {}, info() {}, warn() {}, error() {} };
let source;
beforeAll(async () => {
  source = { catalog: (await compile(made.dir)).catalog, handlers: { look: async () => ({ default: () => 'seen' }) } };
});

async function serve(...extensions) {
  const core = new Core(source, { log }, Store.inMemory(), extensions);
  const server = createServer((request, response) => handleNode(core, request, response)).listen(0, '127.0.0.1');
  onTestFinished(() => server.close() && core.close());
  await once(server, 'listening');
  const { secret } = await createKey(core.store, { scopes: ['TOOLS_READ'] });
  return { url: `http://127.0.0.1:${Object(server.address()).port}`, secret };
}

const extensionOf = (hooks, isOn = true) => ({ name: 'trial', isOn: () => isOn, start: () => hooks });

const GREETING = {
  name: 'greeting',
  method: 'GET',
  path: '/greetings/{word}',
  answer: (exchange, { subject }, { word }) => exchange.json(200, JSON.stringify(`${word}, ${subject}`)),
};

test('a server lists and runs its tools with no extension on', async () => {
  const { url, secret } = await serve(extensionOf({ routes: [GREETING] }, false));
  const api = client(url, secret);
  expect(await api.names()).toEqual(['look']);
  expect((await api.action('look')).body).toEqual({ data: 'seen' });
  expect((await api.action('other')).body.code).toBe('not_found');
  expect((await api.get('/openapi.json')).body.paths).not.toHaveProperty(['/apis']);
  for (const path of ['/greetings/hello', '/apis', '/.well-known/oauth-protected-resource'])
    expect((await api.get(path)).status).toBe(404);
  expect((await client(url).get('/v1/me')).headers.get('www-authenticate')).toBe('Bearer');
});

test('an extension adds a route, a kind of token, a challenge and its OpenAPI paths', async () => {
  const caller = toCaller({ org: 'a', subject: 'guest', scopes: [] });
  const { url, secret } = await serve(
    extensionOf({
      routes: [GREETING],
      identityOf: async (token) => (token === 'pass' ? { caller, expiresAt: null } : undefined),
      challenge: () => ({ realm: 'guests' }),
      loadOpenApi: async () => (document) => Object.assign(document.paths, { [GREETING.path]: {} }),
    }),
  );
  expect((await client(url, 'pass').get('/greetings/hello')).body).toBe('hello, guest');
  const refused = await client(url, 'other').get('/greetings/hello');
  expect(refused.headers.get('www-authenticate')).toBe('Bearer realm="guests", error="invalid_token"');
  expect((await client(url, secret).get('/openapi.json')).body.paths).toHaveProperty([GREETING.path]);
});

test('a route that another has taken stops the start', async () => {
  await expect(serve(extensionOf({ routes: [{ ...GREETING, path: '/v1/me' }] }))).rejects.toThrow(
    'Two routes answer /v1/me.',
  );
});
