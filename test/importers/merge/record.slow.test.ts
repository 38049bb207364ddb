import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { ADD, get, IMPORT, LIST, RECORD, yard } from './yard.js';

const CARTS = 'tools/yard/list_carts.yaml';
const addShape = ({ list }) => list.parameters.push({ name: 'shape', in: 'query', schema: { type: 'string' } });

test('a project without a record or a saved source is told what to run, loses nothing, and hears of unsafe classes', async () => {
  const made = await yard();
  for (const file of [RECORD, CARTS]) rmSync(made.path(file));
  made.edit('toolc.yaml', [/ {4}imports:\n.*\n.*\n/, ''], ['/v1', '/staging']);
  made.edit(LIST, ['maximum: 100', 'maximum: 10'], ['input:', 'timeout: 5s\ninput:']);
  made.edit(ADD, ['class: operator', 'class: read']);
  const before = made.files();
  expect(await made.toolc('import', 'update')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"toolc import openapi SOURCE --api yard"'),
  });

  made.vendor(addShape);
  const report = await made.must(...IMPORT);
  expect(report).toMatch(
    /is missing[\s\S]*limit.maximum: kept 10[\s\S]*class add_bin: it is read[\s\S]*Taken as deleted/,
  );
  expect([made.read(LIST), made.read(ADD), made.has(CARTS)]).toEqual([before[LIST], before[ADD], false]);

  expect(await made.update('--overwrite')).toContain('class add_bin: it is read');
  expect(made.value(LIST)).toMatchObject({
    timeout: '5s',
    input: { properties: { limit: { maximum: 100 }, shape: {} } },
  });
  expect([made.value(ADD).class, made.value('toolc.yaml').apis.yard.baseUrl]).toEqual([
    'read',
    'http://127.0.0.1:9/staging',
  ]);
});

test.for([
  ['empty', () => ''],
  ['cut short', (text) => text.slice(0, text.indexOf('"GET /bins"') + 20)],
  ['in conflict', (text) => text.replace(/^.*"GET \/bins".*\n/m, '<<<<<<< HEAD\n$&=======\n$&>>>>>>> other\n')],
])('a record that is %s loses nothing, and is written anew', async ([, damage]) => {
  const made = await yard();
  rmSync(made.path(CARTS));
  made.edit(LIST, ['maximum: 100', 'maximum: 10']);
  made.write({ [RECORD]: damage(made.read(RECORD)) });
  expect(await made.must(...IMPORT)).toMatch(/is damaged[\s\S]*kept 10/);
  expect([made.value(LIST).input.properties.limit.maximum, made.has(CARTS)]).toEqual([10, false]);
  expect(await made.update()).not.toContain('damaged');
});

test('a record is the same on every run, and is read with a BOM and CRLF', async () => {
  const [made, twin] = await Promise.all([yard(), yard()]);
  expect(made.read(RECORD)).toBe(twin.read(RECORD));
  for (const [file, text] of Object.entries(made.files()))
    made.write({ [file]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
  for (const it of [made, twin]) it.vendor(addShape);
  expect(await made.update()).toBe(await twin.update());
  expect(made.read(LIST)).toBe(`\uFEFF${twin.read(LIST).replaceAll('\n', '\r\n')}`);
});

test('a record that is behind its files catches up, and one that is ahead of them is noticed', async () => {
  const made = await yard();
  const before = made.files();
  made.vendor(addShape);
  await made.update();
  const after = made.files();
  made.write({ [RECORD]: before[RECORD] });
  expect(await made.update()).not.toContain('conflict');
  expect(made.read(LIST)).toBe(after[LIST]);

  made.write({ ...after, [LIST]: before[LIST] });
  expect(await made.update()).toMatch(/is out of date[\s\S]*shape/);
  await made.update('--overwrite');
  expect(made.read(LIST)).toBe(after[LIST]);
});

test('a record that is older than its files never undoes an edit', async () => {
  const made = await yard();
  const old = made.read(RECORD);
  const SCHEMAS = 'tools/yard/_schemas.yaml';
  made.vendor(addShape);
  made.vendor(({ Bin }) => Object.assign(Bin.properties, { cost: { type: 'integer' } }));
  await made.update();
  made.edit(LIST, [/ +shape:.*\n( +type: string\n)?/g, '']);
  made.edit(SCHEMAS, [/ +cost:\n.*\n/, '']);
  const edited = [made.read(LIST), made.read(SCHEMAS)];
  const now = () => [made.read(LIST), made.read(SCHEMAS)];

  made.write({ [RECORD]: old });
  expect(await made.update()).not.toMatch(/conflict|out of date/);
  expect(now()).toEqual(edited);

  made.write({ [RECORD]: old });
  made.vendor(({ list, Bin }) => Object.assign(list.parameters[0].schema, { maximum: 50 }) && delete Bin.properties.id);
  expect(await made.update()).toContain('is out of date. In 1 tool and the shared schemas');
  expect(now()).toEqual(edited);
  expect(await made.update()).not.toContain('out of date');
});

test('an import that stops while writing is finished by the next, which clears its drafts away', async () => {
  const made = await yard();
  made.vendor(({ source }) => Object.assign(source.paths, { '/a': get('listAxles'), '/b': get('listBolts') }));
  mkdirSync(made.path('tools/yard/list_bolts.yaml'));
  expect((await made.toolc('import', 'update', '--add')).code).not.toBe(0);
  rmSync(made.path('tools/yard/list_bolts.yaml'), { recursive: true });

  // No process has so high an id.
  const [dead, alive] = [99_999_999, process.pid].map((pid) => `${LIST}.${pid}.tmp`);
  for (const command of [['import', 'update'], ['generate']]) {
    made.write({ [dead]: '', [alive]: '', 'tools/notes.tmp': '' });
    await made.must(...command);
    expect([dead, alive, 'tools/notes.tmp'].map((file) => made.has(file))).toEqual([false, true, true]);
  }
  expect(['axles', 'bolts'].map((name) => made.has(`tools/yard/list_${name}.yaml`))).toEqual([true, true]);
});

test("a URL's secret is never saved, and an update takes the URL from the environment", async () => {
  const made = await yard();
  const server = createServer((_, response) => response.end(made.read('api.json'))).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}/spec.json`;
  await made.must('import', 'openapi', `${url}?format=json`);
  expect(made.value('toolc.yaml').apis.yard.imports).toEqual([{ kind: 'openapi', source: `${url}?format=json` }]);

  const report = await made.must('import', 'openapi', `${url}?key=hunter2`);
  expect(JSON.stringify([report, made.files()])).not.toContain('hunter2');
  expect(await made.toolc('import', 'update')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('YARD_SPEC_URL'),
  });
  made.env.YARD_SPEC_URL = `${url}?key=hunter2`;
  made.vendor(addShape);
  expect(await made.update()).toContain('updated list_bins');
  made.write({ 'api.json': 'a: [' });
  expect((await made.toolc('import', 'update')).stderr).toMatch(/^toolc: \$YARD_SPEC_URL:/);
});

test('an update that touches everything fits on a screen', async () => {
  const made = await yard();
  const names = Array.from({ length: 60 }, (_, index) => `listThing${index}`);
  const release = (type, more) =>
    made.vendor(({ source }) => {
      for (const name of names.concat(more))
        source.paths[`/${name}`] = { get: { ...get(name, { type }).get, description: type } };
    });
  release('object', []);
  await made.update('--add');
  release(
    'array',
    names.map((name) => `${name}b`),
  );
  expect((await made.update('--dry-run')).split('\n').length).toBeLessThan(20);
  expect((await made.update('--verbose')).match(/^updated list_thing/gm)).toHaveLength(60);
});
