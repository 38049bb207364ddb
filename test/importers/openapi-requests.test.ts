import { beforeAll, expect, test } from 'vitest';
import { reply, served, upstream } from '../methods/upstream.js';
import { sharedProject } from '../support/project.js';

const service = await upstream();
const string = { type: 'string' };
const integer = { type: 'integer' };
const list = { type: 'array', items: string };
const pair = { type: 'object', properties: { x: integer, y: integer } };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const body = (schema, type = 'application/json') => ({
  requestBody: { required: true, content: { [type]: { schema } } },
});
const parameter = (place, name, schema, more = {}) => ({
  name,
  in: place,
  required: place === 'path',
  schema,
  ...more,
});
const operation = (operationId, more = {}) => ({ operationId, responses: { 200: { description: 'Done.' } }, ...more });

const VALUES = { text: [string, 'a b'], list: [list, ['a', 'b']], pair: [pair, { x: 1, y: 2 }] };
/** The place, the style, `explode`, the kind of value, and what is sent. */
const STYLES = [
  ['path', 'simple', false, 'list', 'a,b'],
  ['path', 'simple', false, 'pair', 'x,1,y,2'],
  ['path', 'simple', true, 'pair', 'x=1,y=2'],
  ['path', 'label', false, 'text', '.a%20b'],
  ['path', 'label', false, 'list', '.a,b'],
  ['path', 'label', true, 'list', '.a.b'],
  ['path', 'label', true, 'pair', '.x=1.y=2'],
  ['path', 'matrix', false, 'text', ';v=a%20b'],
  ['path', 'matrix', false, 'list', ';v=a,b'],
  ['path', 'matrix', true, 'list', ';v=a;v=b'],
  ['path', 'matrix', true, 'pair', ';x=1;y=2'],
  ['query', 'form', true, 'list', 'v=a&v=b'],
  ['query', 'form', true, 'pair', 'x=1&y=2'],
  ['query', 'form', false, 'list', 'v=a,b'],
  ['query', 'form', false, 'pair', 'v=x,1,y,2'],
  ['query', 'spaceDelimited', false, 'list', 'v=a%20b'],
  ['query', 'pipeDelimited', false, 'list', 'v=a%7Cb'],
  ['query', 'deepObject', true, 'pair', 'v%5Bx%5D=1&v%5By%5D=2'],
  ['header', 'simple', false, 'list', 'a,b'],
  ['header', 'simple', true, 'pair', 'x=1,y=2'],
  ['cookie', 'form', false, 'list', 'v=a,b'],
];

const paths = {
  ...Object.fromEntries(
    STYLES.map(([place, style, explode, kind], index) => [
      `/s${index}${place === 'path' ? '/{v}' : ''}`,
      { get: operation(`style${index}`, { parameters: [parameter(place, 'v', VALUES[kind][0], { style, explode })] }) },
    ]),
  ),
  '/shelves/{tag}': {
    parameters: [parameter('path', 'tag', string)],
    get: operation('getShelf'),
    put: operation('relabel', {
      parameters: [parameter('query', 'tag', integer)],
      ...body({ properties: { tag: string } }),
    }),
    patch: operation(
      'amend',
      body(
        { properties: { note: { ...string, nullable: true }, size: { ...integer, default: 3 } } },
        'application/merge-patch+json',
      ),
    ),
  },
  '/forms': {
    post: operation(
      'fillForm',
      body({ properties: { title: string, picks: list } }, 'application/x-www-form-urlencoded'),
    ),
  },
  '/files': {
    post: operation(
      'addFile',
      body({ properties: { label: string, file: { ...string, format: 'binary' } } }, 'multipart/form-data'),
    ),
  },
  '/lists': { put: operation('setList', body(list)) },
  '/counts': { put: operation('setCount', body({ ...integer, nullable: true })) },
  '/notes': { put: operation('setNote', body(string, 'text/plain')) },
  '/weights': {
    get: operation('getWeight', {
      parameters: [
        parameter('query', 'kg', {
          type: 'number',
          minimum: 0,
          exclusiveMinimum: true,
          maximum: 5,
          exclusiveMaximum: false,
        }),
      ],
    }),
  },
  '/trees': {
    post: operation('plant', {
      ...body({ allOf: [ref('Tree'), { properties: { pin: { ...string, writeOnly: true } } }] }),
      responses: { 201: { description: 'Planted.', content: { 'application/json': { schema: ref('Tree') } } } },
    }),
  },
};
const schemas = {
  Tree: {
    type: 'object',
    required: ['id', 'kind'],
    properties: { id: { ...integer, readOnly: true }, kind: string, shoots: { type: 'array', items: ref('Tree') } },
  },
  Idle: string,
};
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample' },
  'api.json': {
    openapi: '3.0.3',
    info: { title: 'Yard', version: '1' },
    servers: [{ url: `${service.url}/v2` }],
    paths,
    components: { schemas },
  },
});

let server;
beforeAll(async () => {
  await made.must('import', 'openapi', 'api.json', '--writes');
  await made.must('generate');
  server = await served(made, '--scopes', 'READ_YARD,WRITE_YARD');
});
async function sent(name, input) {
  expect(await server.call(name, input)).toMatchObject({ status: 200 });
  return service.last;
}

test.each(STYLES.map((row, index) => [...row, index]))(
  '%s, %s, explode %s, a %s: %s',
  async (place, _style, _explode, kind, wanted, index) => {
    const { url, headers } = await sent(`style${index}`, { v: VALUES[kind][1] });
    const seen = { path: url.split('/')[3], query: url.split('?')[1], header: headers.v, cookie: headers.cookie };
    expect(seen[place]).toBe(wanted);
  },
);

test.each([
  [
    'relabel',
    { path_tag: 'p', query_tag: 7, body_tag: 'b' },
    'PUT /v2/shelves/p?tag=7',
    'application/json',
    '{"tag":"b"}',
  ],
  ['amend', { tag: 'p', note: null }, 'PATCH /v2/shelves/p', 'application/merge-patch+json', '{"note":null}'],
  ['amend', { tag: 'p', size: 0 }, 'PATCH /v2/shelves/p', 'application/merge-patch+json', '{"size":0}'],
  ['get_shelf', { tag: 'a/b #?' }, 'GET /v2/shelves/a%2Fb%20%23%3F', undefined, ''],
  [
    'fill_form',
    { title: 'a&b', picks: ['1', '2'] },
    'POST /v2/forms',
    'application/x-www-form-urlencoded',
    'title=a%26b&picks=1&picks=2',
  ],
  ['set_list', { body: ['a'] }, 'PUT /v2/lists', 'application/json', '["a"]'],
  ['set_count', { body: 0 }, 'PUT /v2/counts', 'application/json', '0'],
  ['set_count', { body: null }, 'PUT /v2/counts', 'application/json', 'null'],
  ['set_note', { body: '"hi"\n' }, 'PUT /v2/notes', 'text/plain', '"hi"\n'],
  ['get_weight', { kg: 5 }, 'GET /v2/weights?kg=5', undefined, ''],
  [
    'plant',
    { kind: 'oak', pin: '1', shoots: [{ kind: 'elm' }] },
    'POST /v2/trees',
    'application/json',
    '{"kind":"oak","pin":"1","shoots":[{"kind":"elm"}]}',
  ],
])('%s with %j sends %s', async (name, input, ...wanted) => {
  const { method, url, headers, text } = await sent(name, input);
  expect([`${method} ${url}`, headers['content-type'], text]).toEqual(wanted);
});

test('a multipart body carries a file as its bytes', async () => {
  const { bytes, headers } = await sent('add_file', { label: 'One', file: 'AP8K' });
  const form = await new Response(bytes, { headers }).formData();
  expect([form.get('label'), [...new Uint8Array(await form.get('file').arrayBuffer())]]).toEqual(['One', [0, 255, 10]]);
});

test.each([
  ['get_weight', { kg: 0 }],
  ['get_shelf', { tag: '..' }],
  ['get_shelf', { tag: '' }],
  ['plant', { kind: 'oak', id: 1 }],
])('%s refuses %j, and sends nothing', async (name, input) => {
  expect([400, 422]).toContain((await server.call(name, input)).status);
  expect(service.requests).toEqual([]);
});

test('a reply that misses its schema is logged and still returned', async () => {
  service.answers(reply(201, { kind: 4 }));
  expect((await server.call('plant', { kind: 'oak' })).result).toEqual({ kind: 4 });
  await expect.poll(server.log).toContain('breaks the output schema');
});

test('a shared schema is written once, and one that nothing uses is left out', () => {
  expect(made.read('tools/yard/_schemas.yaml').match(/^\w+(?=:)/gm)).toEqual(['Tree', 'TreeInput']);
});
