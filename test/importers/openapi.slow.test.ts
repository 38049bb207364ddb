import { readdirSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { served, upstream } from '../methods/upstream.js';
import { project, typecheck } from '../support/project.js';

const service = await upstream();
const SETTINGS = '# Our tools.\nversion: 1\nname: sample # Keep it short.\n';
const responses = { 200: { description: 'Done.' } };
const api = (paths, more = {}) => ({ openapi: '3.1.0', info: { title: 'Yard', version: '1' }, paths, ...more });
const query = (name, schema) => ({ parameters: [{ name, in: 'query', schema }], responses });
const yard = (source, more = {}) => project({ 'toolc.yaml': SETTINGS, 'api.yaml': source, ...more });
const IMPORT = ['import', 'openapi', 'api.yaml'];
const filesOf = (made) =>
  readdirSync(made.path('tools/yard'))
    .filter((file) => file.endsWith('.yaml'))
    .sort();

test('names are short, distinct and stable, and a flawed operation is named while the others compile', async () => {
  const long = 'describeEachAndEveryOutstandingDeliveryOfTheNorthernDepotSortedBy';
  const made = yard(
    api({
      '/a': { get: { operationId: `${long}Day`, responses }, put: { operationId: `${long}Week`, responses } },
      '/b': { get: { operationId: 'bins.all', responses }, post: { operationId: 'bins/all', responses } },
      '/c': { get: { operationId: '2ndBin', responses }, delete: { responses } },
      '/d': { get: query('q', { $ref: '#/components/schemas/Gone' }) },
    }),
  );
  expect(await made.must(...IMPORT)).toMatch(/skipped GET \/d: .*Gone/);
  const first = filesOf(made);
  expect(first.filter((file) => /^[a-z_]\w{0,63}\.yaml$/.test(file))).toHaveLength(6);
  expect(await made.must(...IMPORT)).toContain('(0 new, 0 updated)');
  expect(filesOf(made)).toEqual(first);
  await made.must('generate');
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test('importing again changes schemas and the request, keeps what a person wrote, and deletes nothing', async () => {
  const made = yard(
    api({
      '/bins': { post: { operationId: 'addBin', ...query('size', { type: 'integer' }) } },
      '/old': { get: { responses } },
    }),
  );
  await made.must(...IMPORT);
  const file = 'tools/yard/add_bin.yaml';
  const reviewed = made
    .read(file)
    .replace('class: operator', 'class: write # Reviewed.')
    .replace('name: add_bin', 'name: new_bin');
  made.write({
    [file]: reviewed,
    'api.yaml': api({
      '/bins': { post: { operationId: 'addBin', summary: 'Changed', ...query('colour', { type: 'string' }) } },
    }),
  });
  expect(await made.must(...IMPORT)).toContain('vanished tools/yard/get_old.yaml');
  const { input, http, ...rest } = load(made.read(file));
  expect([Object.keys(input.properties), Object.keys(http.queryParams)]).toEqual([['colour'], ['colour']]);
  expect(load(reviewed)).toEqual({ ...rest, input: expect.anything(), http: expect.anything() });
  expect(made.read(file)).toContain('# Reviewed.');
  expect(made.read('toolc.yaml').startsWith(SETTINGS)).toBe(true);
  expect(made.has('tools/yard/get_old.yaml')).toBe(true);
});

test('Swagger 2.0 in two files, with a BOM, CRLF and unquoted scalars, runs with its key', async () => {
  const text = `\uFEFFswagger: '2.0'
info: { title: Yard, version: 1 }
host: 127.0.0.1:${service.port}
basePath: /v1
schemes: [http]
securityDefinitions: { key: { type: apiKey, in: header, name: X-Key } }
security: [{ key: [] }]
paths:
  /bins: { $ref: 'parts/bins.yaml' }
`;
  const made = yard(text.replaceAll('\n', '\r\n'), {
    'parts/bins.yaml': `get:
  operationId: listBins
  parameters:
    - { name: when, in: query, type: array, collectionFormat: pipes, items: { type: string, enum: [2027-01-05, NO, 09:15] } }
  responses: { 200: { description: Done. } }
`,
  });
  expect(await made.must(...IMPORT)).toContain('Set YARD_API_KEY before serving.');
  await made.must('generate');
  made.env.YARD_API_KEY = 'sample-secret';
  const { call } = await served(made, '--scopes', 'READ_YARD');
  expect((await call('list_bins', { when: ['2027-01-05', 'NO', '09:15'] })).status).toBe(200);
  expect([decodeURIComponent(service.last.url), service.last.headers['x-key']]).toEqual([
    '/v1/bins?when=2027-01-05|NO|09:15',
    'sample-secret',
  ]);
});

test('--include and --tag choose operations, and tags become toolsets', async () => {
  const get = (operationId, tag) => ({ get: { operationId, tags: [tag], responses } });
  const made = yard(
    api({ '/a': get('listBins', 'Big Bins'), '/b': get('getBin', 'Big Bins'), '/c': get('listCarts', 'carts') }),
  );
  await made.must(...IMPORT, '--include', 'list*', '--tag', 'Big Bins');
  expect(filesOf(made)).toEqual(['list_bins.yaml']);
  expect(Object.keys(load(made.read('toolc.yaml')).toolsets)).toEqual(
    load(made.read('tools/yard/list_bins.yaml')).toolsets,
  );
});

test.for([
  [{ ...api({}), openapi: '4.0.0' }, /4\.0/],
  [{ name: 'a package' }, /not .*OpenAPI/],
  ['a: [', /neither JSON nor YAML/],
  [api({}), /nothing to import/],
])('%j is refused with its cause, and nothing is written', async ([source, cause]) => {
  const made = yard(source);
  expect(await made.toolc(...IMPORT)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect([made.has('tools'), made.read('toolc.yaml')]).toEqual([false, SETTINGS]);
});

test('an operation whose path changed keeps its tool, unless its method changed too', async () => {
  const operation = (operationId) => ({ operationId, responses });
  const made = yard(api({ '/v1/bins': { post: operation('addBin'), get: operation('bins') } }));
  await made.must(...IMPORT);
  const file = 'tools/yard/add_bin.yaml';
  made.write({
    [file]: made.read(file).replace('class: operator', 'class: write').replace('name: add_bin', 'name: new_bin'),
    'api.yaml': api({ '/v2/bins': { post: operation('addBin'), delete: operation('bins') } }),
  });
  expect((await made.must(...IMPORT)).match(/^vanished [^:]+/gm)).toEqual(['vanished tools/yard/bins.yaml']);
  expect(load(made.read(file))).toMatchObject({
    name: 'new_bin',
    class: 'write',
    imported: 'yard: POST /v2/bins',
    http: { path: '/v2/bins' },
  });
  expect(filesOf(made)).toEqual(['add_bin.yaml', 'bins.yaml', 'yard_bins.yaml']);
});

test.for([{ items: 'string' }, 'string'])(
  'a shared schema of %j costs only the operations that use it',
  async (Lid) => {
    const using = (name) => ({ get: query('q', { $ref: `#/components/schemas/${name}` }) });
    const schemas = { Bin: { items: { $ref: '#/components/schemas/Lid' } }, Lid, Size: {} };
    const odd = { get: query('q', { $ref: 5, default: 1 }) };
    const made = yard(
      api({ '/a': using('Bin'), '/b': using('Bin'), '/c': using('Size'), '/d': odd }, { components: { schemas } }),
    );
    expect((await made.must(...IMPORT)).match(/(?<=^skipped GET )\/\w/gm)).toEqual(['/a', '/b', '/d']);
    await made.must('generate');
  },
);

test('a 64-bit number stays as a bound, and not as a value that would be sent rounded', async () => {
  const schema = { type: 'integer', default: 2 ** 63, enum: [1, 2 ** 63], maximum: 2 ** 63, maxItems: 2 ** 63 };
  const made = yard(api({ '/a': { get: query('q', schema) } }));
  await made.must(...IMPORT);
  await made.must('generate');
  const { q } = load(made.read('tools/yard/get_a.yaml')).input.properties;
  expect(q).toEqual({ type: 'integer', maximum: 2 ** 63, maxItems: 2 ** 63 });
});

test('a query that the path spells out too is sent once', async () => {
  const made = yard(api({ '/a?kind=bin&q={q}': { get: { operationId: 'find', ...query('q', { type: 'string' }) } } }));
  await made.must(...IMPORT);
  expect(load(made.read('tools/yard/find.yaml')).http).toEqual({
    method: 'GET',
    path: '/a?kind=bin',
    queryParams: { q: '{q}' },
  });
});

test('tags in any script stay apart', async () => {
  const get = (tag) => ({ get: { tags: [tag], responses } });
  const made = yard(api({ '/a': get('用户'), '/b': get('订单'), '/c': get('constructor') }));
  await made.must(...IMPORT, '--tag', '订单');
  expect(filesOf(made)).toEqual(['get_b.yaml']);
  await made.must(...IMPORT);
  expect(Object.values(load(made.read('toolc.yaml')).toolsets)).toEqual(['订单', '用户', 'constructor']);
});

test.for([
  ['behind a $ref is set up', { $ref: '#/x-scheme' }, [{ key: [] }], 'YARD_TOKEN'],
  ['that nothing asks for is named', { $ref: '#/x-scheme' }, [], 'not set up: key'],
  ['with an impossible header is named', { type: 'apiKey', in: 'header', name: 'A B' }, [{ key: [] }], 'It needs key'],
])('a security scheme %s', async ([, key, security, said]) => {
  const more = { security, components: { securitySchemes: { key } }, 'x-scheme': { type: 'http', scheme: 'bearer' } };
  expect(await yard(api({ '/a': { get: { responses } } }, more)).must(...IMPORT)).toContain(said);
});

test.each([`---\n${SETTINGS}---\n`, SETTINGS.replaceAll('\n', '\r')])('toolc.yaml as %j is added to', async (text) => {
  const made = yard(api({ '/a': { get: { responses } } }), { 'toolc.yaml': text });
  await made.must(...IMPORT);
  expect(made.read('toolc.yaml')).toContain('# Keep it short.');
  await made.must('generate');
});

test('an alias where the import must write is written out, and its anchor stays as it was', async () => {
  const made = yard(api({ '/a': { get: { responses } } }), {
    'toolc.yaml': `${SETTINGS}toolsets: &both { A: Bins }\nscopes: *both\n`,
  });
  await made.must(...IMPORT);
  const { scopes, toolsets } = load(made.read('toolc.yaml'));
  expect(scopes).toMatchObject({ A: 'Bins', READ_YARD: 'Read from Yard' });
  expect(toolsets).toEqual({ A: 'Bins' });
});
