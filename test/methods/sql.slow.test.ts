import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parseStatement } from '../../src/methods/sql/statement.js';
import { client } from '../support/http.js';
import { CHECKOUT, project, sharedProject } from '../support/project.js';
import { settings, sqlTool } from '../support/sql.js';

describe('parameters', () => {
  test.each([
    ['select :a, :b, :a;', 'select $1, $2, $1'],
    [
      "select ':x', 'it''s :x', E'\\':x', \"a:x\"\"b\", `:x`, :a",
      "select ':x', 'it''s :x', E'\\':x', \"a:x\"\"b\", `:x`, $1",
    ],
    ["select '\\', :a", "select '\\', $1"],
    ['select /* :x /* ; */ :x */ :a -- :x ;', 'select /* :x /* ; */ :x */ $1'],
    ['select $$ :x; $$, $f$ $$ :x $f$, a$b$, :a', 'select $$ :x; $$, $f$ $$ :x $f$, a$b$, $1'],
    ['select :a::int, b::text, f(x := :b)', 'select $1::int, b::text, f(x := $2)'],
    ['select t[1:n], t[m:n], t[f(1) :n], t[:a], t[:a : :b]', 'select t[1:n], t[m:n], t[f(1) :n], t[$1], t[$1 : $2]'],
    ['select array[:a, case when x then :b end] limit:c', 'select array[$1, case when x then $2 end] limit $3'],
    [
      'where (:a is null or a = :a) and 1 + :b is null',
      'where (cast($3 as text) is null or a = $1) and 1 + $2 is null',
    ],
  ])('%s', (written, text) => expect(parseStatement(written).text).toBe(text));

  test('nothing inside quotes is one', () => {
    const text = fc.string({ unit: fc.constantFrom(':x', "'", '"', '\\', '--', '/*', '$$', ';', '[', '\n') });
    const property = fc.property(text, (it) => {
      const quoted = `'${it.replaceAll("'", "''")}', "${it.replaceAll('"', '""')}", $q$ ${it} $q$`;
      expect(parseStatement(`select ${quoted}, :a`)).toMatchObject({ text: `select ${quoted}, $1`, parameters: ['a'] });
    });
    fc.assert(property, { seed: 1 });
  });
});

test('check refuses what could not run as written', async () => {
  const cases = [
    ['select :nmae', ':nmae names no argument'],
    ['select $1', '$1 names no argument'],
    ['select 1; select 2', 'A tool is one statement'],
    ['/* x */ COMMIT', '"commit" controls the transaction'],
    ['set role admin', '"set" controls the session'],
    ['create temp table t (a int)', '"create temp" controls the session'],
    ['delete from t', 'A read tool cannot run "delete"'],
    ["select 'a", 'is never closed'],
    ['select 1 \0 where false', 'holds a NUL'],
    ['-- nothing', 'There is no statement'],
  ];
  const made = project({
    ...settings({ shop: 'sqlite:shop.db' }),
    ...Object.assign({}, ...cases.map(([statement], index) => sqlTool(`t${index}`, statement, { input: {} }))),
    ...sqlTool('unused', "select ':id'", { input: { properties: { id: {} } } }),
    ...sqlTool('lost', 'select 1', { sql: { database: 'shp' } }),
  });
  const { code, stdout, stderr } = await made.toolc('check');
  expect(code).toBe(1);
  for (const message of [...cases.map((it) => it[1]), 'uses the argument id', 'no database "shp"'])
    expect(stdout + stderr).toContain(message);
});

test('check refuses a password in toolc.yaml', async () => {
  const { code, stdout, stderr } = await project(settings({ shop: 'postgres://me:secret@db/shop' })).toolc('check');
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('without a password')]);
});

describe('SQLite', () => {
  const write = { class: 'write' };
  const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n)';
  const shop = sharedProject({
    ...settings({ shop: 'sqlite:shop.db', gone: 'sqlite:gone.db' }),
    ...sqlTool('echo', 'select :v as v, typeof(:v) as type'),
    ...sqlTool('kinds', "select 9007199254740993 as big, x'0102' as bytes, 1e999 as far, 1 as __proto__"),
    ...sqlTool('add', 'insert into items select value from json_each(:names) returning name', {
      ...write,
      sql: { maxRows: 1 },
    }),
    ...sqlTool('count', 'select count(*) as n from items'),
    ...sqlTool('orphan', "insert into parts values ('none')", write),
    ...sqlTool('sneak', "with a as (select 1) insert into items select 'sneak' from a"),
    ...sqlTool('twice', "insert into items values ('twice') returning name, name", write),
    ...sqlTool('many', `${ENDLESS} select i from n`),
    ...sqlTool('fill', `${ENDLESS} insert into items select i from n`, { ...write, timeout: '1s' }),
    ...sqlTool('search', 'select rowid from notes where notes match :words'),
    ...sqlTool('gone', 'select 1', { sql: { database: 'gone' } }),
  });
  let api;
  let server;
  const count = async () => (await api.action('count', {})).body.data.rows[0].n;
  beforeAll(async () => {
    new Sqlite(shop.path('shop.db'))
      .exec(
        'create table items (name text primary key); create table parts (item references items deferrable initially deferred)',
      )
      .exec('create virtual table notes using fts5(body)')
      .close();
    await shop.must('build');
    const key = await shop.key('--scopes', '*');
    server = await shop.serveBuilt();
    api = client(server.url, key);
  });

  test('values are bound, and come back exactly', async () => {
    for (const [given, v, type] of [
      ["'); drop table items; --", "'); drop table items; --", 'text'],
      [3, 3, 'integer'],
      [1.5, 1.5, 'real'],
      [true, 1, 'integer'],
      [{ a: [1] }, '{"a":[1]}', 'text'],
      [undefined, null, 'null'],
    ])
      expect((await api.action('echo', { v: given })).body).toEqual({ data: { rows: [{ v, type }] } });
    expect((await api.action('kinds', {})).text).toContain(
      '{"big":"9007199254740993","bytes":"AQI=","far":"Infinity","__proto__":1}',
    );
  });

  test('a read stops at maxRows, and a write happens whole', async () => {
    const { rows, truncated } = (await api.action('many', {})).body.data;
    expect([rows.length, truncated]).toEqual([1000, true]);
    const before = await count();
    const added = await api.action('add', { names: ['a', 'b', 'c'] });
    expect(added.body.data).toEqual({ rows: [{ name: 'a' }], changed: 3, truncated: true });
    expect(await count()).toBe(before + 3);
  });

  test.each([
    ['add', { names: ['x', 'x'] }, 422, /breaks a constraint.*UNTRUSTED.*items\.name/],
    ['add', { names: '[oops' }, 422, /refused a value.*UNTRUSTED.*malformed JSON/],
    ['search', { words: 'a AND' }, 422, /refused a value.*fts5/],
    ['orphan', {}, 422, /FOREIGN KEY/],
    ['sneak', {}, 502, /tried to change data/],
    ['twice', {}, 502, /same name.*Nothing was done/],
    ['fill', {}, 504, /Nothing was done/],
    ['gone', {}, 502, /file does not exist/],
  ])('%s fails, and changes nothing', async (name, input, status, message) => {
    const before = await count();
    expect(await api.action(name, input)).toMatchObject({ status, text: expect.stringMatching(message) });
    expect([await count(), shop.has('gone.db')]).toEqual([before, false]);
  });

  test('a process whose server was killed while it started ends itself', async () => {
    const order = { file: shop.path('shop.db'), text: `${ENDLESS} select max(i) from n`, values: [], isRead: true };
    const child = fork(join(CHECKOUT, 'dist/methods/sql/sqlite/worker.js'), ['0'], { execArgv: [] });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.send(order);
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  });

  test('contract tests need no database', async () => {
    expect(await shop.toolc('test')).toMatchObject({ code: 0 });
  });

  test('the server stops without waiting for its idle processes', async () => {
    await server.stop('SIGTERM');
    expect(server.child.exitCode).toBe(0);
  });
});

test('breaking reports another statement, and another URL', async () => {
  const made = project({ ...settings({ shop: 'sqlite:a.db' }), ...sqlTool('list', 'select a from t where shown') });
  await made.must('generate');
  const git =
    'git init -q && git add toolc.yaml tools generated && git -c user.name=t -c user.email=t@example.com commit -qm base';
  await made.run('sh', ['-c', git]);
  made.write({ ...settings({ shop: 'sqlite:b.db' }), ...sqlTool('list', 'select a from t') });
  const { code, stdout, stderr } = await made.toolc('breaking', '--against', 'HEAD');
  expect(stdout + stderr).toMatch(/implementation-changed/);
  expect(stdout + stderr).toMatch(/sqlite:a\.db, and now at sqlite:b\.db/);
  expect(code).toBe(1);
});
