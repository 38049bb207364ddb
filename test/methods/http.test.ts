import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { project, sharedProject, tool } from '../support/project.js';
import { reply, served, taking, upstream } from './upstream.js';

const shop = await upstream();
const get = (name, http, input = undefined, more = {}) =>
  tool(name, { api: 'shop', input, http: { method: 'GET', path: '/x', ...http }, ...more });
const post = (name, http, input = undefined, more = {}) =>
  get(name, { method: 'POST', ...http }, input, { class: 'write', ...more });

const LIST = ['a', 'b'];
const MAP = { r: 1, g: 2 };
const STYLES = [
  ['query', 'form', true, LIST, '/x?v=a&v=b'],
  ['query', 'form', false, ['a,b', 'c'], '/x?v=a%2Cb,c'],
  ['query', 'form', true, MAP, '/x?r=1&g=2'],
  ['query', 'form', false, MAP, '/x?v=r,1,g,2'],
  ['query', 'spaceDelimited', false, LIST, '/x?v=a%20b'],
  ['query', 'pipeDelimited', false, LIST, '/x?v=a%7Cb'],
  ['query', 'deepObject', true, MAP, '/x?v%5Br%5D=1&v%5Bg%5D=2'],
  ['query', 'json', false, [1], '/x?v=%5B1%5D'],
  ['path', 'simple', false, LIST, '/a,b'],
  ['path', 'simple', true, MAP, '/r=1,g=2'],
  ['path', 'label', true, LIST, '/.a.b'],
  ['path', 'matrix', false, LIST, '/;v=a,b'],
  ['path', 'matrix', true, MAP, '/;r=1;g=2'],
].map(([place, style, explode, value, url], index) => ({ name: `style${index}`, place, style, explode, value, url }));

const made = sharedProject(
  Object.assign(
    {
      'toolc.yaml': {
        version: 1,
        name: 'sample',
        apis: { shop: { baseUrl: `${shop.url}/v1/`, bind: { org: 'caller.org' }, headers: { 'X-Version': '3' } } },
      },
    },
    get('read', {}),
    post('write', {}),
    get('slow', {}, undefined, { timeout: '300ms' }),
    tool('secure', { class: 'write', http: { method: 'POST', path: shop.url.replace('http', 'https') } }),
    get('picked', { responseMapping: { dataPath: 'data.items[0].name' } }),
    get('typed', {}, undefined, { output: { type: 'object', required: ['id'] } }),
    tool('whole', { input: taking(['id']), http: { method: 'GET', path: `${shop.url}/own/{id}?fixed=1` } }),
    get(
      'templated',
      {
        path: '/orders/{id}.json',
        queryParams: { q: 'name:{name}', page: '{page}' },
        headers: { 'X-Trace': '{trace}' },
        cookies: { theme: '{name}' },
      },
      taking(['id', 'name'], ['page', 'trace', 'tags']),
    ),
    get('remove', { method: 'DELETE' }, taking(['force']), { class: 'write' }),
    get('bound', { path: '/orgs/{org}' }, { properties: { org: { type: 'string' } } }),
    post(
      'json',
      { bodyTemplate: { order: { n: '{n}', note: '{note}' }, text: 'n={n}' } },
      taking(['n'], ['note', 'x']),
    ),
    post('json_text', { bodyTemplate: '{"n": {n}, "s": "is {n}"}' }, taking(['n'])),
    post('form', { bodyEncoding: 'form-urlencoded', bodyTemplate: { to: '{a}' } }, taking(['a', 'b'])),
    post(
      'multipart',
      { bodyEncoding: 'multipart', bodyTemplate: { file: { value: '{data}', base64: true, filename: 'a.bin' } } },
      taking(['data', 'note']),
    ),
    post('raw', { bodyEncoding: 'raw', bodyTemplate: 'Dear {name}' }, taking(['name'])),
    post('xml', { bodyEncoding: 'raw', bodyTemplate: '<a>{name}</a>' }, taking(['name'])),
    post('bytes', { bodyEncoding: 'raw', bodyTemplate: { value: '{data}', base64: true } }, taking(['data'])),
    ...STYLES.map(({ name, place, style, explode }) =>
      get(
        name,
        { path: place === 'path' ? '/{v}' : '/x', [`${place}Params`]: { v: { value: '{v}', style, explode } } },
        taking(['v']),
      ),
    ),
  ),
);

let call;
let api;
beforeAll(async () => {
  ({ call, api } = await served(made, '--org', 'acme'));
});

describe('the request', () => {
  test('has its templates filled, and unused arguments in the query of a GET', async () => {
    const { result } = await call('templated', { id: 'a/b', name: 'é & co', trace: 't1', tags: LIST });
    expect(result).toEqual({ ok: true });
    expect(shop.last).toMatchObject({
      url: '/v1/orders/a%2Fb.json?q=name%3A%C3%A9%20%26%20co&tags=a&tags=b',
      headers: { 'x-trace': 't1', 'x-version': '3', cookie: 'theme=%C3%A9%20%26%20co' },
      text: '',
    });
  });

  test('has unused arguments in the query of a DELETE', async () => {
    await call('remove', { force: true });
    expect(shop.last).toMatchObject({ method: 'DELETE', url: '/v1/x?force=true', text: '' });
  });

  test('may go to a whole URL, without an API', async () => {
    await call('whole', { id: 7 });
    expect(shop.last.url).toBe('/own/7?fixed=1');
  });

  test("takes the API's bound arguments from the caller alone", async () => {
    await call('bound');
    expect((await call('bound', { org: 'other' })).status).toBe(422);
    expect(shop.requests.map(({ url }) => url)).toEqual(['/v1/orgs/acme']);
  });

  test.each([
    ['write', {}, undefined, ''],
    [
      'json',
      { n: 2, x: [null], idempotency_key: 'k' },
      'application/json',
      '{"order":{"n":2},"text":"n=2","x":[null]}',
    ],
    ['json_text', { n: 2 }, 'application/json', '{"n":2,"s":"is 2"}'],
    ['form', { a: 'x&y=1', b: [1, 2] }, 'application/x-www-form-urlencoded', 'to=x%26y%3D1&b=1&b=2'],
    ['raw', { name: '{name} <é>' }, 'text/plain; charset=utf-8', 'Dear {name} <é>'],
    ['xml', { name: '</a>' }, 'application/xml', '<a>&#60;/a&#62;</a>'],
    ['bytes', { data: 'aGk=' }, 'application/octet-stream', 'hi'],
  ])('has the body of %s', async (name, input, type, text) => {
    await call(name, input);
    expect([shop.last.headers['content-type'], shop.last.text]).toEqual([type, text]);
  });

  test('has a multipart body that another parser reads', async () => {
    await call('multipart', { data: '/wAB', note: 'one\ntwo' });
    const form = await new Response(shop.last.bytes, { headers: shop.last.headers }).formData();
    expect([form.get('note'), form.get('file').name]).toEqual(['one\ntwo', 'a.bin']);
    expect([...new Uint8Array(await form.get('file').arrayBuffer())]).toEqual([255, 0, 1]);
  });

  test.each(STYLES)('writes $style in a $place as $url', async ({ name, value, url }) => {
    await call(name, { v: value });
    expect(shop.last.url).toBe(`/v1${url}`);
  });
});

describe('the reply', () => {
  test.each([
    ['text', reply(200, 'plain', { 'content-type': 'text/plain' }), 'plain'],
    ['Latin-1', reply(200, Buffer.from([0xe9]), { 'content-type': 'text/plain; charset=latin1' }), 'é'],
    ['Windows-1252', reply(200, Buffer.from([0x80]), { 'content-type': 'text/plain; charset=windows-1252' }), '€'],
    [
      'big-endian UTF-16',
      reply(200, Buffer.from('\ufeff[1]', 'utf16le').swap16(), { 'content-type': 'application/json; charset=utf-16' }),
      [1],
    ],
    ['UTF-8 under an unknown name', reply(200, ['é'], { 'content-type': 'application/json; charset=binary' }), ['é']],
    ["AWS's JSON", reply(200, [1], { 'content-type': 'application/x-amz-json-1.1' }), [1]],
    ['JSON lines', reply(200, '[1]', { 'content-type': 'application/x-ndjson' }), '[1]'],
    ['x-gzip', reply(200, gzipSync('[1]'), { 'content-encoding': 'x-gzip' }), [1]],
    ['nothing', reply(204), null],
    ['gzip', reply(200, gzipSync('[1]'), { 'content-encoding': 'gzip' }), [1]],
    ['an integer beyond 2^53', reply(200, '[9007199254740993, 12]'), ['9007199254740993', 12]],
  ])('may be %s', async (_, answer, result) => {
    shop.answers(answer);
    expect(await call('read')).toMatchObject({ status: 200, result });
  });

  test('may be an image, which MCP gives as one', async () => {
    shop.answers(reply(200, Buffer.from([255, 0, 1]), { 'content-type': 'image/png' }));
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'read' } };
    const { content } = (await api.send('POST', '/v1/mcp', request)).body.result;
    expect(content).toContainEqual({ type: 'image', data: '/wAB', mimeType: 'image/png' });
  });

  test('is narrowed by dataPath', async () => {
    shop.answers(reply(200, { data: { items: [{ name: 'a' }] } }), reply(200, { data: null }), reply(200, {}));
    expect((await call('picked')).result).toBe('a');
    expect((await call('picked')).result).toBe(null);
    expect(await call('picked')).toMatchObject({ status: 502, message: expect.stringContaining('data.items[0].name') });
  });

  test('is returned even where it misses the output schema', async () => {
    expect((await call('typed')).result).toEqual({ ok: true });
  });
});

describe('a failure', () => {
  const large = Buffer.alloc(10 * 1024 * 1024 + 1, ' ');
  const reset = (response) => response.socket.resetAndDestroy();
  const cutOff = (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('{"a"', () => response.socket.end());

  test.each([
    ['a 404', reply(404, 'No such order'), 422, /status 404.*UNTRUSTED_CONTENT.*No such order/s],
    ['a 400 in an unknown charset', reply(400, 'Bad', { 'content-type': 'text/plain; charset=x' }), 422, /Bad/],
    ['a 500', reply(500), 502, /status 500\. It may still have happened/],
    ['a 503', reply(503), 502, /status 503/],
    ['a reset', reset, 502, /connection broke/],
    ['a cut-off reply', cutOff, 502, /cut off/],
    ['half of a JSON text', reply(200, '{"a"'), 502, /cut off/],
    ['over 10 MB', reply(200, large), 502, /larger than 10 MB/],
    ['over 10 MB once unpacked', reply(200, gzipSync(large), { 'content-encoding': 'gzip' }), 502, /larger than 10 MB/],
  ])('by %s is told, and a write is not repeated', async (_, answer, status, message) => {
    shop.answers(answer);
    expect(await call('write')).toMatchObject({ status, message: expect.stringMatching(message) });
    expect(shop.requests).toHaveLength(1);
  });

  test('of the TLS handshake has sent nothing, so a write keeps its key', async () => {
    const unreached = {
      status: 502,
      message: expect.stringMatching(/^The service cannot be reached \(\w+\)\. Nothing was done\.$/),
    };
    for (const _ of [1, 2]) expect(await call('secure', { idempotency_key: 'tls' })).toMatchObject(unreached);
  });

  test('that may pass is retried twice for a read', async () => {
    shop.answers(reset, reply(503), reply(200, [1]), reply(503));
    expect((await call('read')).result).toEqual([1]);
    expect((await call('read')).status).toBe(502);
    expect(shop.requests).toHaveLength(6);
  });

  test('to answer is a timeout, which closes the connection', async () => {
    const closed = new Promise((resolve) => shop.answers((response) => response.on('close', resolve)));
    expect(await call('slow')).toMatchObject({ status: 504, message: expect.stringContaining('0.3 s') });
    await closed;
  });
});

test('toolc check refuses a definition that could not run as written', async () => {
  const cases = [
    [{ path: '/{nope}' }, undefined, '{nope} names no argument'],
    [{ path: '/{id}' }, taking([], ['id']), 'which a call may leave out'],
    [{ path: '/{{id}}' }, taking(['id']), 'spelling for prompts'],
    [{ path: 'https://{id}.example.com/' }, taking(['id']), 'origin must be a fixed address'],
    [{ headers: { Host: 'x' } }, undefined, 'not a header that a tool can set'],
    [{ headers: { 'x-key': 'x' } }, undefined, 'The API sets the header x-key'],
    [{ headers: { 'X-VERSION': 'x' } }, undefined, 'The API sets the header X-VERSION'],
    [{ bodyEncoding: 'json' }, undefined, 'has no body'],
    [{ queryParams: { id: '1' } }, taking(['id']), 'that the query has already'],
    [{ queryParams: { id: { value: '{id}', style: 'label' } } }, taking(['id']), 'cannot be used here'],
    [{ method: 'POST', bodyTemplate: [1] }, taking(['id']), 'Nothing uses the argument id'],
    [{ method: 'POST', bodyTemplate: { '{id}': 1 } }, taking(['id']), 'key cannot hold a placeholder'],
    [{ method: 'POST', bodyEncoding: 'raw', bodyTemplate: '{"a":"{id}"}' }, taking(['id']), 'could add a field'],
    [{ method: 'POST', bodyEncoding: 'raw', bodyTemplate: '<{id}/>' }, taking(['id']), 'stands in a tag'],
  ];
  const auth = { type: 'apiKey', name: 'X-Key', key: { env: 'KEY' } };
  const apis = { shop: { baseUrl: shop.url, auth, headers: { 'X-Version': '3' } } };
  const { code, stdout, stderr } = await project(
    Object.assign(
      { 'toolc.yaml': { version: 1, name: 'sample', apis } },
      get('no_api', {}, undefined, { api: 'shpo' }),
      tool('no_provider', { llm: { providerId: 'none', promptTemplate: 'Hello' } }),
      ...cases.map(([http, input], index) => get(`case${index}`, http, input)),
    ),
  ).toolc('check');
  expect(code).toBe(1);
  for (const text of ['invalid-method', 'There is no API', 'There is no provider', ...cases.map((it) => it[2])])
    expect(stdout + stderr).toContain(text);
});
