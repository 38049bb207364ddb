import { once } from 'node:events';
import { createServer } from 'node:http';
import express from 'express';
import Fastify from 'fastify';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const SCOPES = ['TOOLS_READ', 'TOOLS_WRITE', 'TOOLS_EXECUTE', 'METRICS'];
const OPTIONS = {
  authenticate: ({ headers }) => headers.authorization && { org: 'a', subject: 'b', scopes: SCOPES, rate: 100_000 },
  authenticatePerson: () => null,
};
const made = sharedProject({ 'toolc.yaml': { version: 1, name: 'sample', console: true }, ...tool('look') });
let source;

beforeAll(async () => {
  source = { catalog: (await compile(made.dir)).catalog, handlers: { look: async () => ({ default: () => 'seen' }) } };
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('TOOLC_LOG_LEVEL', 'silent');
});
afterAll(() => void vi.unstubAllEnvs());

async function onNode(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${Object(server.address()).port}`, close: () => server.close() };
}

async function onFastify(tools, app = Fastify()) {
  await app.register(tools.fastify);
  return { url: await app.listen({ host: '127.0.0.1', port: 0 }), close: () => app.close() };
}

const HOSTS = {
  'node:http': onNode,
  Express: (tools) => onNode(express().use(tools)),
  Fastify: onFastify,
  'Fastify that ignores trailing slashes': (tools) =>
    onFastify(tools, Fastify({ routerOptions: { ignoreTrailingSlash: true } })),
};

describe.each(Object.entries(HOSTS))('on %s', (_, start) => {
  let api;
  let stranger;
  beforeAll(async () => {
    const tools = createToolServer(source, OPTIONS);
    const { url, close } = await start(tools);
    [api, stranger] = [client(url, 'key'), client(url)];
    return async () => {
      await close();
      await tools.close();
    };
  });

  test('each operation of the OpenAPI document is served, with or without a trailing slash, to whom it says', async () => {
    const { paths } = (await api.get('/openapi.json')).body;
    expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/v1/actions/look', '/readyz', '/apis/{id}']));
    for (const [template, item] of Object.entries(paths))
      for (const [method, { security }] of Object.entries<{ security?: [] }>(Object(item)))
        for (const slash of ['', '/']) {
          const path = template.replace(/\{\w+\}/g, 'a') + slash;
          const { status } = await stranger.send(method.toUpperCase(), path);
          expect([method, path, status]).toEqual([method, path, security?.length === 0 ? 200 : 401]);
        }
  });

  test.each([
    ['POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' }],
    ['GET', '/openapi.json'],
    ['GET', '/metrics'],
    ['HEAD', '/v1/me'],
    ['OPTIONS', '/healthz'],
    ['GET', '/.well-known/oauth-protected-resource'],
  ])('%s %s is answered with a trailing slash too', async (method, path, body = undefined) => {
    const answers = [await api.send(method, path, body), await api.send(method, `${path}/`, body)];
    expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  });

  test('another method is told which the path takes, in the form of its own errors', async () => {
    const { status, headers, body } = await api.send('PUT', '/apis/1/', {});
    expect([status, headers.get('allow'), body.success]).toEqual([405, 'GET, PATCH, DELETE', false]);
  });

  test('a made-up name of any length is an unknown tool', async () => {
    expect((await api.call('a'.repeat(300))).body.code).toBe('not_found');
  });

  test.each(['/v1/mcp/more', '/openapi-json', '/consoles', '/v1/actions/look/more'])('%s is no route', async (path) => {
    expect((await stranger.send('POST', path, {})).status).toBe(404);
  });
});

test("a Fastify application's own route is not answered by toolc when it has a trailing slash", async () => {
  const app = Fastify().get('/tools/:name', () => 'mine');
  const { url, close } = await onFastify(createToolServer(source, OPTIONS), app);
  onTestFinished(close);
  const { get } = client(url);
  expect([(await get('/tools/1')).text, (await get('/tools/1/')).status]).toEqual(['mine', 404]);
});
