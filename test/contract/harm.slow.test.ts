import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { contractSuite } from '../../src/contract/index.js';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';

const input = { type: 'object', properties: { n: { type: 'integer', maximum: 9 } } };
const CLASSES = ['read', 'write', 'send', 'operator'];

/** One tool of each class, whose handler leaves a file when it is imported and another when it runs. */
function traced() {
  const files = CLASSES.map((kind) => ({
    ...tool(kind, { class: kind, scopes: ['A'], input, examples: [{ input: { n: 1 }, output: { kind } }] }),
    [`tools/${kind}.ts`]: `import { writeFileSync } from 'node:fs';
      writeFileSync('${kind}.imported', '');
      export default () => { writeFileSync('${kind}.ran', ''); return {}; };`,
  }));
  const made = project(Object.assign({ 'toolc.yaml': { version: 1, name: 'harm', scopes: { A: 'A' } } }, ...files));
  return { made, having: (trace) => CLASSES.filter((kind) => made.has(`${kind}.${trace}`)) };
}

test.for([
  [[], ['read']],
  [['--allow-writes'], ['read', 'write']],
])('test %j imports and runs only %j, and stores nothing', async ([flags, allowed]) => {
  const { made, having } = traced();
  await made.must('test', ...flags);
  expect([having('imported'), having('ran')]).toEqual([allowed, allowed]);
  expect(made.has('.toolc')).toBe(false);
});

test('against a URL nothing but a read runs, even where the definitions here call a write a read', async () => {
  const { made, having } = traced();
  await made.must('generate');
  const apiKey = await made.key('--scopes', 'A', '--can-send', '--rate', '100000');
  const { url } = await made.serve();
  const catalog = JSON.parse(made.read('generated/catalog.json'));
  const sent = [];
  const watching = (address, init) => {
    const body = JSON.parse(init.body ?? '{}');
    const name = body?.params?.name ?? /(?:tools|actions)\/(\w+)/.exec(address)?.[1];
    if (name && name !== 'read') sent.push(body.params?.arguments ?? body);
    return fetch(address, init);
  };
  const drifted = { ...catalog, tools: catalog.tools.map((it) => ({ ...it, class: 'read' })) };
  for (const version of [catalog, drifted]) {
    const suite = contractSuite(
      { catalog: version, handlers: {} },
      { url, apiKey, allowWrites: true, fetch: watching },
    );
    for (const { run } of suite.checks) await run();
  }
  const isValid = (it) =>
    !Array.isArray(it) && Object.entries(it).every(([name, n]) => name === 'n' && Number.isInteger(n) && n <= 9);
  expect(sent.length).toBeGreaterThan(20);
  expect(sent.filter(isValid)).toEqual([]);
  expect(having('ran')).toEqual(['read']);
});

test('serve --mock answers from examples or the output schema, and loads none of the project', async () => {
  const { made, having } = traced();
  made.write({
    'tools/_setup.ts': 'throw new Error("loaded");',
    ...tool('shaped', {
      output: { type: 'object', properties: { n: { type: 'integer', minimum: 5, maximum: 5 } }, required: ['n'] },
    }),
    ...tool('bare', {
      input: { type: 'object', properties: { at: { type: 'string' } } },
      bind: { at: { env: 'MOCK_UNSET' } },
    }),
    ...tool('two', { input, examples: [1, 2].map((n) => ({ input: { n }, output: { n } })) }),
  });
  const { url } = await made.serve(['--mock'], { TOOLC_API_KEY: 'chosen' });
  const api = client(url, 'chosen');
  const result = async (name, body = {}) => (await api.call(name, body, { 'idempotency-key': name })).body.data.result;
  expect(await result('read')).toEqual({ kind: 'read' });
  expect(await result('write')).toEqual({ kind: 'write' });
  expect(await result('shaped')).toEqual({ n: 5 });
  expect(await result('bare')).toEqual({});
  expect([await result('two', { n: 2 }), await result('two', { n: 3 })]).toEqual([{ n: 2 }, { n: 1 }]);
  expect((await api.call('read', { n: 10 })).status).toBe(422);
  expect((await api.action('operator', {})).status).toBe(404);
  expect((await client(url, 'other').call('read', {})).status).toBe(401);
  expect([having('imported'), made.has('.toolc')]).toEqual([[], false]);
});

test('no service is called by a test or a mock, until --allow-network lets the read through', async () => {
  const reached = new Set();
  const upstream = createServer((request, response) => {
    reached.add(request.url.split('?')[0]);
    response.setHeader('content-type', 'application/json').end('{}');
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => upstream.close().closeAllConnections());
  const apis = { shop: { baseUrl: `http://127.0.0.1:${upstream.address().port}` } };
  const tools = CLASSES.map((kind) =>
    tool(kind, {
      class: kind,
      scopes: ['A'],
      input,
      api: 'shop',
      http: { method: 'GET', path: `/${kind}` },
      examples: [{ input: { n: 1 }, output: {} }],
    }),
  );
  const made = project(
    Object.assign({ 'toolc.yaml': { version: 1, name: 'harm', scopes: { A: 'A' }, apis } }, ...tools),
  );
  expect(await made.must('test', '--allow-writes')).toContain('runs only with --allow-network');
  const key = await made.key('--scopes', 'A', '--rate', '100000');
  expect((await client((await made.serve(['--mock'])).url, key).call('read', { n: 1 })).status).toBe(200);
  made.env.TOOLC_API_KEY = key;
  await made.must('test', '--url', (await made.serve()).url);
  expect([...reached]).toEqual([]);
  await made.must('test', '--allow-network');
  expect([...reached]).toEqual(['/read']);
}, 60_000);
