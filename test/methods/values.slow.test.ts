import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as readAll } from 'node:stream/consumers';
import express from 'express';
import fc from 'fast-check';
import { createClient } from 'toolc/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { PROTOS, SHOP_FILES, startShop } from '../support/grpc.js';
import { client } from '../support/http.js';
import { CLI, sharedProject, tool } from '../support/project.js';
import { reply, served, taking, upstream } from './upstream.js';

const service = await upstream();
const envelope = (body) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;
const xml = (body) => reply(200, body, { 'content-type': 'text/xml' });

/** JavaScript that any runtime has, with what it arrives as. */
const KEPT = [
  ['new Map([["a", new Set([1n])], [2, null]])', { a: ['1'], 2: null }],
  ['new Int16Array([-1, 2])', [-1, 2]],
  ['[new Date(0), undefined, { a: undefined }]', ['1970-01-01T00:00:00.000Z', null, {}]],
  ['new (class { a = 1; f = () => 1; get b() { return 2; } })()', { a: 1 }],
  ['new (class { #a = 1; toJSON() { return this.#a; } })()', 1],
  ['JSON.parse(\'{"__proto__":{"a":"\\\\ud800\\\\u0000"}}\')', JSON.parse('{"__proto__":{"a":"\\ud800\\u0000"}}')],
];
const LOST = [
  ['NaN', 'is NaN'],
  ['-1 / 0', 'is -Infinity'],
  ['new Date("never")', 'is an invalid Date'],
  ['Promise.resolve(1)', 'is a promise'],
  ['new TypeError("no")', 'is an Error'],
  ['() => 1', 'is a function'],
  ['new Map([[{}, 1]])', 'is a Map whose keys'],
  ['({ *[Symbol.iterator]() {} })', 'is an iterator'],
  ['(function* () {})()', 'is an instance of'],
  ['new (class Money { #cents = 1; unit = "EUR"; get cents() { return this.#cents; } })()', 'is an instance of Money'],
];
const SAMPLES = [...KEPT, ...LOST].map(([source]) => source);
const MAKE = `({ at }) => ({ list: [[${SAMPLES.map((source) => `() => (${source})`)}][at]()] })`;
const at = taking(['at']);
const ENV = {
  VERSION: '2022-11-28',
  ACCOUNT: '123456',
  STAGE: 'production',
  WORD: 'swordfish',
  VAGUE: 'Zq81xK4mW7',
  WHOLE: 'Bearer Hn52cV9rT3',
  SHOP_SECRET: '24681357',
};
const NAMES = ['X-Api-Version', 'X-Account', 'X-Environment', 'X-Api-Key', 'X-Shop', 'Authorization', 'X-Till'];
const headers = Object.fromEntries(Object.keys(ENV).map((env, index) => [NAMES[index], { env }]));
const post = { method: 'POST', path: service.url };
const number = { type: 'number' };
const page = { packageName: 'samples', call: { methodPath: 'page' } };
const raw = (bodyTemplate, headers) => ({
  input: taking(['v']),
  http: { ...post, bodyEncoding: 'raw', bodyTemplate, headers },
});

const made = sharedProject({
  ...SHOP_FILES,
  'node_modules/samples/package.json': { type: 'module', exports: './index.js' },
  'node_modules/samples/index.js': `export const make = ${MAKE};
    export const page = () => new (class {
      #client = 1;
      response = new Response();
      data = [{ id: 1, owner: { id: 'a', reload() {} } }, { id: 2, owner: 'b' }];
      next() { return this.#client; }
    })();`,
  ...tool('page_ids', { sdk: page, responseMapping: { dataPath: 'data[*].id' } }),
  ...tool('page_owners', {
    sdk: page,
    responseMapping: { dataPath: 'data' },
    output: { type: 'array', items: { properties: { owner: { type: ['object', 'string'], properties: { id: {} } } } } },
    pick: ['owner.id'],
  }),
  ...tool('page_whole', { sdk: page, pick: ['data'] }),
  ...tool('latin', raw('{v}', { 'Content-Type': 'text/plain; charset=ISO-8859-1' })),
  ...tool('declared', raw('<?xml version="1.0" encoding="ISO-8859-1"?><v>{v}</v>', { 'Content-Type': 'text/xml' })),
  ...tool('named', { http: { method: 'GET', path: service.url, responseHeaders: ['x-name'] } }),
  ...tool('billing', { api: 'billing', http: { method: 'GET', path: '/' } }),
  ...tool('handler', { input: at }, MAKE),
  ...tool('picked', { input: at, pick: ['list.a', 'list.cents'] }, MAKE),
  ...tool('code', { input: at, code: `return (${MAKE})(parameters);` }),
  ...tool('circle', { code: 'const it = {}; it.it = it; return it;' }),
  ...tool('sdk', {
    input: at,
    sdk: {
      packageName: 'samples',
      call: { methodPath: 'make', args: [{ type: 'object', properties: { at: { type: 'parameter', key: 'at' } } }] },
    },
  }),
  ...tool(
    'odd',
    { class: 'write', input: at },
    `async ({ at }) => ({
      buffer: () => Buffer.from('poetry'),
      stream: async () => (await import('node:stream')).Readable.from(['poetry']),
      deep: () => Array.from({ length: 20000 }).reduce((inner) => [inner], 1),
      large: () => 'x'.repeat(200e6),
      wide: () => '€'.repeat(6e6),
      block: async () => { const { image, withContent } = await import('toolc/runtime'); return withContent(1, image(Buffer.alloc(13e6), 'image/png')); },
    })[at]()`,
  ),
  ...tool('echo', { class: 'write', input: taking(['v']) }, '({ v }) => v'),
  ...tool('http', { input: taking([], ['v']), class: 'write', http: post }),
  ...tool('get', { http: { method: 'GET', path: service.url } }),
  ...tool('form', { input: taking(['v']), class: 'write', http: { ...post, bodyEncoding: 'multipart' } }),
  ...tool('shop', { api: 'shop', http: { method: 'GET', path: '/' } }),
  ...tool('graphql', {
    input: taking([], ['v']),
    graphql: { endpoint: service.url, query: 'query($v: J) { v(v: $v) }' },
  }),
  ...tool('llm', { llm: { providerId: 'writer', promptTemplate: 'Go', outputMode: 'json' } }),
  ...tool('fetching', { api: 'shop', code: 'return (await fetch("/")).json();' }),
  ...tool('soap', {
    input: taking([], ['v']),
    soap: { endpoint: service.url, operation: 'R', responseMapping: { dataPath: 'R' } },
    output: { type: 'object', properties: { n: { type: 'array', items: number }, v: { type: ['string', 'null'] } } },
  }),
  ...tool('grpc', {
    api: 'grpc',
    input: { ...taking([]), additionalProperties: true },
    grpc: { serviceName: 'Shop', methodName: 'GetItem' },
  }),
});
Object.assign(made.env, ENV, { BILLING_USERNAME: 'live_Pq73mX9aB2cD5e', BILLING_PASSWORD: 'X' });

let server;
let shop;
beforeAll(async () => {
  shop = await startShop(made.dir);
  made.write({
    'toolc.yaml': {
      version: 1,
      name: 'sample',
      apis: {
        shop: { baseUrl: service.url, headers },
        billing: {
          baseUrl: service.url,
          auth: { type: 'basic', username: { env: 'BILLING_USERNAME' }, password: { env: 'BILLING_PASSWORD' } },
        },
        grpc: { baseUrl: shop.url, protoDefinition: PROTOS },
      },
      providers: { writer: { baseUrl: service.url, model: 'small' } },
      sdk: { packages: ['samples'] },
    },
  });
  server = await served(made);
});
afterAll(() => shop.stop());

describe.each(['handler', 'code', 'sdk'])('the result of a %s', (name) => {
  test.each(KEPT)('holds %s', async (source, wanted) => {
    expect((await server.call(name, { at: SAMPLES.indexOf(source) })).result).toEqual({ list: [wanted] });
  });

  test.each(LOST)('cannot hold %s, and its place is named', async (source, words) => {
    const { status, message } = await server.call(name, { at: SAMPLES.indexOf(source) });
    expect(status).toBe(name === 'handler' ? 500 : 502);
    await expect.poll(() => (name === 'handler' ? server.log() : message)).toContain(`result.list[0] ${words}`);
  });
});

test('pick sees into a Map, and hides no loss', async () => {
  expect((await server.call('picked', { at: 0 })).result).toEqual({ list: [{ a: ['1'] }] });
  for (const source of [SAMPLES.at(-1), 'Promise.resolve(1)'])
    expect((await server.call('picked', { at: SAMPLES.indexOf(source) })).status).toBe(500);
});

test("of a package's result, only what dataPath and pick keep must be JSON", async () => {
  expect((await server.call('page_ids')).result).toEqual([1, 2]);
  expect((await server.call('page_owners')).result).toEqual([{ owner: { id: 'a' } }, { owner: 'b' }]);
  expect((await server.call('page_whole')).status).toBe(502);
});

test('a result that holds itself is refused', async () => {
  expect(await server.call('circle')).toMatchObject({ status: 502, message: expect.stringContaining('holds itself') });
});

test('a Buffer is base64, and a stream is refused', async () => {
  expect((await server.call('odd', { at: 'buffer' })).result).toBe('cG9ldHJ5');
  expect((await server.call('odd', { at: 'stream' })).status).toBe(500);
});

test.each([
  ['deep', '500 levels'],
  ['large', '16 MB'],
  ['wide', '16 MB'],
  ['block', '16 MB'],
])('a %s result is refused with the limit, and its write is told as done', async (at, limit) => {
  expect(await server.call('odd', { at })).toMatchObject({
    status: 502,
    message: expect.stringMatching(`${limit}.*carried out`),
  });
});

test('a write whose reply cannot be read is not told as refused', async () => {
  service.answers(reply(200, Buffer.from('"Müller"', 'latin1')));
  expect(await server.call('http')).toMatchObject({
    status: 502,
    message: expect.stringContaining('may still have happened'),
  });
});

test('the client sends no argument as another', async () => {
  const tools = createClient({ baseUrl: server.url, apiKey: server.key });
  expect(await tools.action('echo', { v: [2n ** 64n, new Date(0)] })).toEqual([
    String(2n ** 64n),
    new Date(0).toJSON(),
  ]);
  for (const v of [Number.NaN, new Map(), new Date(Number.NaN)])
    await expect(tools.action('echo', { v })).rejects.toThrow(TypeError);
});

const LONG = ['99999999999999.99', '1e400', '1e-400', '9007199254740993e0', '0.12345678901234567890123'];
const CARRIERS = {
  get: (json) => json,
  fetching: (json) => json,
  graphql: (json) => `{"data":${json}}`,
  llm: (json) => ({ choices: [{ message: { content: json } }] }),
};

test.each(Object.keys(CARRIERS))('a reply to %s keeps its numbers, its keys and its text', async (name) => {
  service.answers(reply(200, CARRIERS[name](`{"v":[${LONG},0.10000000000000001,6.02e23],"__proto__":"\\ud800"}`)));
  const { result } = await server.call(name);
  expect(Object.entries(result)).toEqual([
    ['v', [...LONG, 0.1, 6.02e23]],
    ['__proto__', '\ud800'],
  ]);
  service.answers(reply(200, CARRIERS[name]('{"v":1,"v":2}')));
  expect((await server.call(name)).status).toBeGreaterThan(400);
});

test.each([
  ['is nested 20,000 deep', 'get', `${'['.repeat(20_000)}${']'.repeat(20_000)}`, '500 levels'],
  ['is XML nested 20,000 deep', 'soap', envelope(`${'<R>'.repeat(20_000)}${'</R>'.repeat(20_000)}`), '200 deep'],
  ['is cut off among quotes', 'get', `["1234567890123456","${'\\"'.repeat(2e6)}`, 'cut off'],
  ['is not UTF-8', 'get', Buffer.from('"Müller"', 'latin1'), 'character set'],
  ['is XML that is not UTF-8', 'soap', Buffer.from(envelope('<R>ü</R>'), 'latin1'), 'character set'],
])('a reply that %s is a 502', async (_, name, body, words) => {
  service.answers(reply(200, body));
  expect(await server.call(name)).toMatchObject({ status: 502, message: expect.stringContaining(words) });
});

test.each([
  ['ISO-8859-1', 'latin1'],
  ['UTF-16', 'utf16le'],
  ['utf-16', 'utf8'],
] as const)('XML that declares %s and is in %s is read', async (declared, encoding) => {
  const document = `<?xml version="1.0" encoding="${declared}"?>${envelope('<R><v>Müller</v></R>')}`;
  service.answers(xml(Buffer.from(document, encoding)));
  expect((await server.call('get')).result).toBe(document);
  expect((await server.call('soap')).result).toEqual({ v: 'Müller' });
});

test.each(['latin1', 'utf8'] as const)('JSON whose type says Latin-1 and that is in %s is read', async (encoding) => {
  service.answers(
    reply(200, Buffer.from('"Müller"', encoding), { 'content-type': 'application/json;charset=ISO-8859-1' }),
  );
  expect((await server.call('get')).result).toBe('Müller');
});

test.each(['latin', 'declared'])(
  'a %s body is sent in the character set that it names, or not at all',
  async (name) => {
    expect((await server.call(name, { v: 'Łódź' })).status).toBe(422);
    await server.call(name, { v: 'Müller' });
    expect(service.requests.map(({ bytes }) => bytes.toString('latin1'))).toEqual([expect.stringContaining('Müller')]);
  },
);

test.each(['latin1', 'utf8'] as const)("a reply's header that is in %s is read", async (encoding) => {
  service.answers(reply(200, Buffer.from('1'), { 'x-name': Buffer.from('Müller', encoding).toString('latin1') }));
  expect((await server.call('named')).result.headers).toEqual({ 'x-name': 'Müller' });
});

test('SOAP keeps numbers and text, in both directions', async () => {
  service.answers(xml(envelope(`<R>${[...LONG, ' +012.50 '].map((it) => `<n>${it}</n>`).join('')}</R>`)));
  expect((await server.call('soap')).result).toEqual({ n: [...LONG, 12.5] });
  service.answers((response, { text }) => xml(text)(response));
  const texts = fc.option(fc.string({ unit: fc.constantFrom(...' \t\r\n<&]>"a0😀\u0085\u2028') }));
  await fc.assert(
    fc.asyncProperty(texts, async (v) => {
      expect((await server.call('soap', { v })).result).toEqual({ v });
    }),
    { seed: 15, numRuns: 40 },
  );
  for (const v of ['\0', '\ud800']) expect((await server.call('soap', { v })).status).toBe(422);
});

test('gRPC keeps what its types can hold, and refuses the rest', async () => {
  const kept = [
    ...['NaN', '-Infinity', 16777216, 3.4028235e38].map((euros) => ({ euros })),
    { name: '\ufeff\0😀', made_at: '1969-12-31T23:59:59.500Z', extra: { a: [1e300, '', null, {}] } },
  ];
  for (const item of kept) expect((await server.call('grpc', item)).result).toMatchObject(item);
  for (const item of [{ euros: 16777217 }, { euros: 1e-50 }, { name: '\ud800' }])
    expect((await server.call('grpc', item)).status).toBe(422);
});

test.each(['http', 'graphql'])('an argument of %s is sent as it came, or not at all', async (name) => {
  for (const v of LONG) expect((await server.call(name, `{"v":[${v}]}`)).message).toMatch(/v\[0\] is too large or/);
  expect((await server.call(name, '{"v":1,"v":2}')).message).toContain('repeats a key');
  expect(service.requests).toEqual([]);
  await server.call(name, '{"v":{"__proto__":[0.10000000000000001,"\\ud800"]}}');
  expect(service.last.text).toContain('{"__proto__":[0.1,"\\ud800"]}');
});

test('half of a surrogate pair is not sent as another character', async () => {
  expect((await server.call('form', { v: '\ud800' })).status).toBe(422);
  expect(service.requests).toEqual([]);
});

test('a replay is the first result', async () => {
  const v = '{"__proto__":["\\ud800\\u0000",1e+300,0.30000000000000004]}';
  for (const isReplay of [null, 'true']) {
    const { text, headers } = await server.api.action('echo', `{"v":${v}}`, { 'idempotency-key': 'once' });
    expect([text.includes(v), headers.get('x-idempotent-replayed')]).toEqual([true, isReplay]);
  }
});

test('a built server keeps to the same rules', async () => {
  await made.must('build');
  const api = client((await made.serveBuilt()).url, server.key);
  for (const name of ['handler', 'code', 'sdk'])
    expect((await api.action(name, { at: 0 })).body.data).toEqual({ list: [KEPT[0][1]] });
  expect((await api.action('handler', { at: SAMPLES.length - 1 })).status).toBe(500);
});

test('after Express has parsed a body, a number that it may have rounded is refused', async () => {
  await made.must('generate');
  const { createServer } = await import(`${made.dir}/generated/server.ts`);
  const tools = createServer({ authenticate: () => ({ org: 'a', subject: 'b', scopes: [] }) });
  const listener = express().use(express.json(), tools).listen(0, '127.0.0.1');
  onTestFinished(async () => {
    listener.close();
    await tools.close();
  });
  await once(listener, 'listening');
  const api = client(`http://127.0.0.1:${Object(listener.address()).port}`);
  for (const v of ['99999999999999.99', '1e400', '9007199254740993e0'])
    expect((await api.action('echo', `{"v":${v}}`)).status).toBe(422);
  expect((await api.action('echo', '{"v":0.10000000000000001}')).body.data).toBe(0.1);
});

test('a server on stdio keeps to the same rules', async () => {
  const calls = [
    ['echo', '{"v":99999999999999.99}'],
    ['handler', '{"at":0}'],
    ['code', '{"at":0}'],
  ].map(
    ([name, json], id) =>
      `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${json}}}\n`,
  );
  const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--scopes', '*'], {
    cwd: made.dir,
    env: { ...process.env, ...made.env },
  });
  child.stdin.end(calls.join(''));
  const answers = (await readAll(child.stdout))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers.sort((a, b) => a.id - b.id).map(({ result }) => result.content[0].text)).toEqual([
    expect.stringContaining('v is too large or too precise'),
    expect.stringContaining('"a":["1"]'),
    expect.stringContaining('"a":["1"]'),
  ]);
});

test('ordinary settings are left in results, and credentials are removed', async () => {
  const data = { created: '2022-11-28T10:00', order: 91234567, title: 'Deploy to production' };
  service.answers(reply(200, { data, echo: ['swordfish', 'Zq81xK4mW7', 'Hn52cV9rT3', 24681357] }));
  for (const name of ['shop', 'get'])
    expect((await server.call(name)).result).toEqual({ data, echo: Array(4).fill('[redacted]') });
});

test("a key that is sent as a user's name is removed", async () => {
  service.answers(reply(401, 'Invalid key: live_Pq73mX9aB2cD5e'));
  expect((await server.call('billing')).message).toContain('Invalid key: [redacted]');
});
