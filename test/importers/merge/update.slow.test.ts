import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../support/project.js';
import { ADD, get, IMPORT, LIST, yard } from './yard.js';

const SCHEMAS = 'tools/yard/_schemas.yaml';
const query = (name, more = {}) => ({ name, in: 'query', schema: { type: 'string' }, ...more });
const FIX_DEPOT = [
  ['path: /bins\n', 'path: /bins\n  bodyTemplate:\n    depot: north # Only ours.\n'],
  [/ {4}depot:\n {6}type: string\n/, ''],
  [/ {2}required:\n {4}- depot\n/, ''],
];

test('a fixed value, a cap and a comment outlast the same source, and then its next version', async () => {
  const made = await yard();
  made.edit(ADD, ...FIX_DEPOT);
  made.edit(LIST, ['maximum: 100', 'maximum: 10 # A page.'], ['name: list_bins', 'name: bins']);
  made.edit(SCHEMAS, ['    size:', '    # Litres.\n    size:']);
  const before = made.files();
  await made.must(...IMPORT);
  await made.update();
  expect(made.files()).toEqual(before);

  made.vendor(({ source, list, body, Bin }) => {
    source.servers[0].url = 'http://127.0.0.1:9/v2';
    list.description = 'Lists the bins of a depot.';
    list.parameters[0].schema.minimum = 1;
    body.properties.lid = { type: 'boolean' };
    Bin.properties.weight = { type: 'number' };
  });
  const rehearsed = await made.update('--dry-run');
  expect(made.files()).toEqual(before);
  expect(rehearsed).toContain('updated add_bin: +input.lid');
  expect(await made.update()).toMatch(/^description bins: .*Lists the bins of a depot\.$/m);
  expect(made.read(LIST).replace(/^# Updated by toolc import.*\n/, '')).toBe(
    before[LIST].replace('# A page.\n', '# A page.\n      minimum: 1\n'),
  );
  expect(made.value(ADD).http.bodyTemplate).toEqual({ depot: 'north' });
  expect(made.read(SCHEMAS)).toMatch(/# Litres.\n {4}size:[\s\S]*weight:/);
  expect(made.value('toolc.yaml').apis.yard).toEqual({
    baseUrl: 'http://127.0.0.1:9/v2',
    imports: [{ kind: 'openapi', source: 'api.json' }],
  });
  await made.must('generate');
  expect(made.read('generated/catalog.json')).not.toContain('api.json');
});

test('a conflict keeps our side, is listed once and then counted, and --overwrite takes only that', async () => {
  const made = await yard();
  made.edit(LIST, ['maximum: 100', 'maximum: 10\n      minimum: 2'], [/ +- green\n/, '']);
  made.vendor(({ list }) => {
    list.parameters[0].schema.maximum = 200;
    list.parameters[1].schema.enum = ['red', 'green', 'gold'];
  });
  expect(await made.update()).toContain(
    `conflict ${LIST}: input.properties.limit.maximum: kept 10, the source has 200`,
  );
  expect(made.value(LIST).input.properties).toMatchObject({ limit: { maximum: 10 }, colour: { enum: ['red'] } });
  const again = await made.update();
  expect([/^conflict /m.test(again), again]).toEqual([false, expect.stringContaining('2 conflicts')]);
  await made.update('--overwrite');
  expect(made.value(LIST).input.properties.limit).toEqual({ type: 'integer', maximum: 200, minimum: 2 });
  expect(await made.update()).not.toContain('conflict');
});

test('an argument that we changed and the source removed stays, with its place in the request', async () => {
  const made = await yard();
  made.edit(LIST, ['maximum: 100', 'maximum: 10']);
  made.vendor(({ list }) => list.parameters.splice(0, 2, query('shape')));
  expect((await made.toolc('import', 'update', '--check')).stdout).toContain('Calls may be refused');
  await made.update();
  const names = () => [made.value(LIST).input.properties, made.value(LIST).http.queryParams].map(Object.keys);
  expect(names()).toEqual(Array(2).fill(['limit', 'shape']));
  await made.update('--overwrite');
  expect(names()).toEqual(Array(2).fill(['shape']));
});

test.for([
  ['renames it', ({ body }) => Object.assign(body, { properties: { site: {}, label: {} }, required: ['site'] })],
  [
    'also takes it in the query',
    ({ source }) => Object.assign(source.paths['/bins'].post, { parameters: [query('depot')] }),
  ],
])('a fixed value holds when the source %s', async ([, change]) => {
  const made = await yard();
  made.edit(ADD, ...FIX_DEPOT);
  made.vendor(change);
  expect(await made.update()).toContain(`conflict ${ADD}`);
  const { input, http } = made.value(ADD);
  expect([Object.keys(input.properties), input.required, http.bodyTemplate, http.queryParams]).toEqual([
    ['label'],
    undefined,
    { depot: 'north' },
    undefined,
  ]);
  await made.must('check');
});

test.for([
  ['offer: [limit]', ({ list }) => list.parameters.shift()],
  ['offer: [limit]', ({ list }) => list.parameters.push(query('depot', { required: true }))],
  ['bind: { colour: { value: red } }', ({ list }) => list.parameters.pop()],
  ['summary: List {limit}', ({ list }) => list.parameters.shift()],
  ['confirm: { when: { required: [colour] } }', ({ list }) => list.parameters.pop()],
  ['pick: [size]', ({ Bin }) => Object.assign(Bin, { properties: { id: {} }, additionalProperties: false })],
])('a tool with %s is held while the source would break it, and the others are updated', async ([line, change]) => {
  const made = await yard();
  made.edit(LIST, ['input:', `${line}\ninput:`]);
  const before = made.read(LIST);
  made.vendor(change);
  made.vendor(({ Cart }) => Object.assign(Cart.properties, { load: {} }));
  expect((await made.toolc('import', 'update', '--check')).code).toBe(1);
  for (const _ of [1, 2]) expect(await made.update()).toContain(`held ${LIST}`);
  expect([made.read(LIST), made.value(SCHEMAS).Cart.properties.load]).toEqual([before, {}]);
  await made.must('check');

  made.edit(LIST, [`${line}\n`, '']);
  expect(await made.update()).toMatch(/^updated /m);
  expect((await made.toolc('import', 'update', '--check')).code).toBe(0);
});

test("a team's approvals and rates outlast an update, and new tools leave the derived names free", async () => {
  const made = await yard('--writes');
  const ours =
    'summary: Add to {depot}\npropose: { scopes: [], returns: [id] }\nconfirm: { when: { required: [label] } }\nrate: 5/h\n';
  made.edit(ADD, ['class: write', 'class: send'], ['input:', `${ours}input:`]);
  made.vendor(({ source, body }) => {
    body.properties.shelf = { type: 'string' };
    source.paths['/proposal'] = get('getProposal');
  });
  await made.must(...IMPORT, '--writes', '--overwrite');
  expect(made.read(ADD)).toContain(ours);
  expect(made.value(ADD).input.properties).toHaveProperty('shelf');
  expect(made.has('tools/yard/yard_get_proposal.yaml')).toBe(true);
  await made.must('generate');
});

test('of the schemas that a tool uses, only those that would break it are held', async () => {
  const made = await yard();
  const parts = ['A', 'B', 'C', 'D', 'E'];
  made.vendor(({ source, Bin }) => {
    for (const name of parts) {
      source.components.schemas[name] = { type: 'object', properties: { x: {}, y: {} }, additionalProperties: false };
      Bin.properties[name] = { $ref: `#/components/schemas/${name}` };
    }
  });
  await made.update();
  made.edit(LIST, ['input:', 'pick: [B.x, E.x, C.y]\ninput:']);
  made.vendor((schemas) => {
    for (const name of parts) delete schemas[name].properties.x;
  });
  expect(await made.update()).toMatch(/updated 3 shared schemas: A, C and D[\s\S]*would break them \(B and E\)/);
  await made.must('check');
  made.edit(LIST, ['B.x, E.x, ', '']);
  expect(await made.update()).toContain('updated 2 shared schemas: B and E');
});

test('--check fails where a conflict leaves a tool or a shared schema at odds with the service', async () => {
  const made = await yard();
  made.vendor(({ source, body }) => {
    source.components.schemas.Lid = { type: 'integer', maximum: 9 };
    body.properties.lid = { $ref: '#/components/schemas/Lid' };
  });
  await made.update();
  made.edit(SCHEMAS, ['maximum: 9', 'maximum: 5'], ['wheels:', 'wheels:\n      description: Ours.']);
  made.edit(LIST, [/ +- green\n +- blue\n/, '']);
  const check = () => made.toolc('import', 'update', '--check');
  made.vendor(({ Lid }) => Object.assign(Lid, { maximum: 7 }));
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringContaining('Lid.maximum: kept 5') });
  made.vendor(({ Lid }) => Object.assign(Lid, { maximum: 3 }));
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringMatching(/Lid.maximum.*Calls may be refused/) });
  made.vendor(({ Cart, list }) => delete Cart.properties.wheels && list.parameters[1].schema.enum.shift());
  expect((await check()).stdout).toMatch(/colour.enum.*Calls may be refused[\s\S]*wheels.*Results may not fit/);
});

test('--check fails when the source adds a secret to a result, unless pick leaves it out or it has been taken', async () => {
  const made = await yard();
  const check = () => made.toolc('import', 'update', '--check');
  made.vendor(({ Cart, Bin }) => {
    for (const it of [Cart, Bin]) it.properties.access_token = { type: 'string' };
  });
  made.edit(LIST, ['input:', 'pick: [id]\ninput:']);
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('fails for list_carts, whose class'),
  });
  await made.update();
  expect((await check()).code).toBe(0);
});

test("an argument that is not offered has no say in a tool's class", async () => {
  const made = await yard('--writes');
  made.vendor(({ body }) => Object.assign(body.properties, { admin: { type: 'boolean' } }));
  expect(await made.update()).toContain('class add_bin');
  made.edit(ADD, ['input:', 'offer: [depot]\ninput:']);
  expect(await made.update()).not.toContain('class add_bin');
});

const LID = { $ref: '#/components/schemas/Lid' };
const COVER = { $ref: '#/components/schemas/Cover' };
test.for([
  ['renames it', LID, COVER],
  ['inlines it', LID, { type: 'integer', maximum: 9 }],
  ['renames it in a union', { anyOf: [LID, { type: 'null' }] }, { anyOf: [COVER, { type: 'null' }] }],
  ['renames it and the schema that holds it', { $ref: '#/components/schemas/Lids' }, { type: 'array', items: COVER }],
])('a cap in a shared schema holds when the source %s', async ([, before, after]) => {
  const made = await yard();
  made.vendor(({ source, body }) => {
    const lid = { type: 'integer', maximum: 9 };
    Object.assign(source.components.schemas, { Lid: lid, Cover: lid, Lids: { type: 'array', items: LID } });
    body.properties.lid = before;
  });
  await made.update();
  made.edit(SCHEMAS, ['maximum: 9', 'maximum: 2']);
  const edited = [made.read(ADD), made.read(SCHEMAS)];
  made.vendor(({ body }) => Object.assign(body.properties, { lid: after }));
  expect(await made.update()).toContain(`conflict ${ADD}: input.properties.lid`);
  expect(await made.update()).toContain('1 of them from earlier imports');
  expect([made.read(ADD), made.read(SCHEMAS)]).toEqual(edited);
  await made.update('--overwrite');
  expect(made.read(ADD)).not.toContain('#/Lid');
});

test.for([
  ['capped', ['label:', 'label:\n      maxLength: 5'], ['depot', 'label']],
  ['deleted', [/ +label:\n.*\n/, ''], ['depot']],
])('an argument that we %s does not come back under another name', async ([, edit, names]) => {
  const made = await yard();
  made.edit(ADD, edit);
  made.vendor(({ source }) => Object.assign(source.paths['/bins'].post, { parameters: [query('label')] }));
  expect(await made.update()).toContain(`conflict ${ADD}`);
  await made.update();
  expect(Object.keys(made.value(ADD).input.properties)).toEqual(names);
  expect(made.value(ADD).http).toEqual({ method: 'POST', path: '/bins' });
});

test('a picked result keeps its shape when the source adds a reply header, and other changes arrive', async () => {
  const made = await yard();
  made.edit(LIST, ['input:', 'pick: [id]\ninput:']);
  made.vendor(({ list }) => {
    list.responses[200].headers = { Link: { schema: { type: 'string' } } };
    list.parameters.push(query('shape'));
  });
  expect(await made.update()).toMatch(/updated list_bins: .*\+input.shape[\s\S]*conflict .*responseHeaders/);
});

test('--check writes nothing, and fails on a breaking change or a vanished operation', async () => {
  const made = await yard();
  const before = made.files();
  const check = () => made.toolc('import', 'update', 'yard', '--check');
  made.vendor(({ list }) => list.parameters.push(query('shape')));
  expect((await check()).code).toBe(0);
  made.vendor(({ list }) => Object.assign(list.parameters[0].schema, { maximum: 5 }));
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringMatching(/breaking .*list_bins/) });
  made.vendor(
    ({ list, source }) => Object.assign(list.parameters[0].schema, { maximum: 100 }) && delete source.paths['/carts'],
  );
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('vanished tools/yard/list_carts.yaml'),
  });
  expect(made.files()).toEqual(before);
});

test('a deleted tool stays deleted and takes its schemas along, and a new operation waits for --add', async () => {
  const made = await yard('--exclude', '*Secret*');
  rmSync(made.path('tools/yard/list_carts.yaml'));
  made.vendor(({ source: { paths } }) => {
    Object.assign(paths, { '/v2/carts': paths['/carts'], '/lids': get('listLids'), '/s': get('getSecretLid') });
    delete paths['/carts'];
  });
  expect(await made.update()).toContain('1 new operation: listLids.');
  expect(Object.keys(made.value(SCHEMAS))).toEqual(['Bin']);
  const has = () => ['list_carts', 'list_lids', 'get_secret_lid'].map((name) => made.has(`tools/yard/${name}.yaml`));
  expect(has()).toEqual([false, false, false]);
  await made.update('--add');
  await made.must(...IMPORT, '--exclude', '*Secret*');
  expect(has()).toEqual([false, true, false]);
  await made.update('--add', '--include', 'list_carts');
  expect(has()).toEqual([true, true, false]);
  await made.must('check');
});

test('a toolc.yaml that holds JSON is written as plain YAML when an import changes it', async () => {
  const made = await yard();
  const before = made.value('toolc.yaml');
  made.write({ 'toolc.yaml': JSON.stringify(before, null, 2) });
  await made.must('import', 'openapi', 'api.json', '--api', 'depot');
  expect(made.read('toolc.yaml')).toMatch(/^ {2}READ_DEPOT: /m);
  expect(made.value('toolc.yaml')).toMatchObject(before);
});

test('a tool that was moved, copied, written as JSON or given a handler stays so, and follows its operation', async () => {
  const made = await yard();
  const { http, api, ...handled } = made.value(ADD);
  const moved = JSON.stringify({ ...made.value(LIST), name: 'mine' }, null, 4).replaceAll(
    '_schemas',
    '../yard/_schemas',
  );
  made.write({ 'tools/ours/mine.json': moved, [ADD]: handled });
  renameSync(made.path(LIST), made.path('tools/yard/renamed.yml'));
  made.vendor(({ source, list, body }) => {
    list.parameters.push(query('shape'));
    body.properties.lid = { type: 'boolean' };
    source.paths['/v2/bins'] = source.paths['/bins'];
  });
  made.write({ 'api.json': made.read('api.json').replace('"/bins"', '"x-gone"') });
  expect(await made.update()).not.toMatch(/conflict|vanished/);
  for (const file of ['tools/ours/mine.json', 'tools/yard/renamed.yml'])
    expect(made.value(file).http).toMatchObject({ path: '/v2/bins', queryParams: { shape: '{shape}' } });
  expect(JSON.parse(made.read('tools/ours/mine.json')).output.$ref).toBe('../yard/_schemas.yaml#/Bin');
  expect([made.value(ADD).http, made.value(ADD).input.properties.lid]).toEqual([undefined, { type: 'boolean' }]);
  await made.must('generate');
});

test('an API is fed by several files, whose schemas stay apart, and a later version replaces its earlier one', async () => {
  const made = await yard('--include', 'list*', '--base-url', 'http://127.0.0.1:9/ours');
  const Bin = { type: 'object', properties: { hex: { type: 'string' } } };
  const paths = { '/hex': get('listHex', { $ref: '#/components/schemas/Bin' }) };
  made.write({ 'more/b.json': { openapi: '3.1.0', info: { title: 'B' }, paths, components: { schemas: { Bin } } } });
  await made.must('--cwd', 'more', 'import', 'openapi', 'b.json', '--api', 'yard');
  made.vendor(({ list }) => list.parameters.push(query('shape')), 'next.json');
  expect(await made.must('import', 'openapi', 'next.json', '--include', 'add*')).toContain('in place of api.json');
  expect(made.value('toolc.yaml').apis).toEqual({
    yard: {
      baseUrl: 'http://127.0.0.1:9/ours',
      imports: [
        { kind: 'openapi', source: 'next.json', include: ['list*', 'add*'], oneAddress: true },
        { kind: 'openapi', source: 'more/b.json', oneAddress: true },
      ],
    },
  });
  expect(await made.update()).not.toMatch(/conflict|vanished/);
  expect(made.value(LIST).input.properties.shape).toBeDefined();
  expect(made.value(SCHEMAS)).toMatchObject({ Bin: { properties: { id: {} } }, Bin_2: Bin });
  const before = made.files();
  await made.update();
  expect(made.files()).toEqual(before);
});

const wsdl = (
  more,
) => `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/"
  xmlns:x="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:y" targetNamespace="urn:y">
  <message name="In"><part name="size" type="x:int"/>${more ? '<part name="lid" type="x:string"/>' : ''}</message>
  <portType name="P"><operation name="getBin"><input message="t:In"/></operation></portType>
  <binding name="B" type="t:P"><s:binding style="rpc"/><operation name="getBin"><input><s:body use="literal"/></input></operation></binding>
  <service name="S"><port name="p" binding="t:B"><s:address location="http://127.0.0.1:9/"/></port></service></definitions>`;

test.for([
  ['graphql', (more) => `type Query { getBin(size: Int${more ? ', lid: String' : ''}): String }`],
  ['wsdl', wsdl],
  [
    'proto',
    (more) =>
      `syntax = "proto3"; message B { int32 size = 1; ${more ? 'string lid = 2;' : ''} } service S { rpc GetBin(B) returns (B); }`,
  ],
  [
    'mcp',
    (more) => [{ name: 'getBin', inputSchema: { type: 'object', properties: { size: {}, ...(more && { lid: {} }) } } }],
  ],
])('a %s source is saved and merged too', async ([kind, source]) => {
  const file = 'tools/yard/get_bin.yaml';
  const made = project({ 'toolc.yaml': 'version: 1\nname: sample\n', [`yard.${kind}`]: source(false) });
  await made.must('import', kind, `yard.${kind}`, '--api', 'yard');
  made.write({
    [file]: made.read(file).replace(/^ {4}size:( \{\})?\n/m, '    size:\n      multipleOf: 5 # Ours.\n'),
    [`yard.${kind}`]: source(true),
  });
  expect(await made.must('import', 'update')).toMatch(/^updated get_bin: /m);
  expect(made.read(file)).toMatch(/multipleOf: 5 # Ours\.\n[\s\S]* {4}lid:/);
  await made.must('generate');
});

test("a team's keywords, pin and limit on results outlast an update, even with --overwrite", async () => {
  const made = await yard();
  made.write({ [LIST]: `${made.read(LIST)}keywords: [skips]\npinned: true\nmaxResultChars: 2000\n` });
  made.vendor(({ list }) => list.parameters.push(query('colour')));
  expect(await made.update('--overwrite')).toContain('updated list_bins');
  expect(made.value(LIST)).toMatchObject({ keywords: ['skips'], pinned: true, maxResultChars: 2000 });
});
