import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { blocksOf } from '../../src/methods/sql/import/blocks.js';
import { project, sharedProject } from '../support/project.js';
import { settings, sqlTool } from '../support/sql.js';
import { CHECK, callerOf, columnsIn, followManual, QUERIES, toolIn } from './sql-manual.js';

const TABLES = `
  create table orders (id integer primary key, org text not null, status text not null, total real, photo blob);
  create table notes (id integer primary key, org text not null, body text not null, order_id integer);
  create table hooks (url text, api_key text);
  create view noted as select body from orders left join notes on order_id = orders.id;
  insert into orders values (1, 'acme', 'open', 1.5, x'00ff'), (9007199254740993, 'acme', 'paid', null, null),
    (2, 'other', 'open', 3, null);`;

/** Each returns a null or a type that its column's declaration does not allow. */
const SURPRISES = {
  outer_join: 'select body from orders left outer join notes on order_id = orders.id',
  view_of_join: 'select body from noted',
  empty_aggregate: 'select status, max(id) as last from orders where id < 0',
  empty_subquery: 'select (select body from notes where id < 0) as body',
  mixed_union: 'select total from orders union all select status from orders union all select 1.5',
};

const NOTE = 'tools/shop/add_note.yaml';
const MORE = `${Object.entries(SURPRISES)
  .map(([name, statement]) => `-- name: ${name}\n${statement};\n`)
  .join('')}
-- name: CountRefunds :one
-- Refunds the totals of each status.
select status, count(*) as n, photo from orders where total between :least and :most group by status limit :limit;
-- name: list_hooks
select url, api_key from hooks;
-- name: get_and_drop
with old as (select 1) delete from notes where id = :id;
-- name: misspelt
select totl from orders;
-- name: numbered
select id from orders where id = ?;
-- name: twice
select id, id from orders;
-- name: two
select 1;
select 2;
-- name: pasted
select id\u00a0from orders;
-- name: make_table
create table more (id);
`;

describe('an import from SQLite', () => {
  const made = sharedProject({ 'toolc.yaml': 'version: 1\nname: shop\n', 'queries.sql': QUERIES + MORE });
  made.env.SHOP_DATABASE_URL = 'sqlite:shop.db';
  const execute = (sql) => new Sqlite(made.path('shop.db')).exec(sql).close();
  const lineOf = (text) => (QUERIES + MORE).split('\n').findIndex((line) => line.includes(text)) + 1;
  let summary = '';
  beforeAll(async () => {
    execute(TABLES);
    summary = await followManual(made);
  });

  test('writes a tool for each statement, and saves the file under its database', () => {
    expect(toolIn(made, 'list_orders')).toMatchObject({
      description: expect.stringMatching(/^List the organization's orders/),
      class: 'read',
      scopes: ['READ_SHOP'],
      sql: { database: 'shop', statement: expect.stringMatching(/^select id.*desc$/s) },
      input: { properties: { org: { type: 'string' }, status: { type: 'string' } }, required: ['org'] },
    });
    expect(columnsIn(made, 'list_orders')).toMatchObject({
      id: { type: ['integer', 'string'] },
      status: { type: 'string' },
      total: { type: ['number', 'string', 'null'] },
    });
    expect(toolIn(made, 'count_refunds').input.properties).toEqual({
      least: { type: 'number' },
      most: { type: 'number' },
      limit: { type: 'integer', minimum: 0 },
    });
    expect(columnsIn(made, 'count_refunds').n.type).toBe('integer');
    const { databases, apis } = parse(made.read('toolc.yaml'));
    expect(databases.shop).toEqual({
      url: { env: 'SHOP_DATABASE_URL' },
      imports: [{ kind: 'sql', source: 'queries.sql', writes: true }],
    });
    expect(apis).toBeUndefined();
  });

  test('classes a statement by what it does, and not by what it is called', () => {
    const classes = ['count_refunds', 'add_note', 'list_hooks'].map((name) => toolIn(made, name).class);
    expect(classes).toEqual(['read', 'write', 'operator']);
    expect(toolIn(made, 'get_and_drop')).toMatchObject({ class: expect.not.stringMatching('read'), destructive: true });
  });

  test.each([
    ['totl', 'no such column: totl'],
    ['id = ?', 'Write each parameter as :name'],
    ['id, id', 'Two columns are called "id"'],
    ['\u00a0', 'This line holds a no-break space'],
    ['select 2', 'A second statement'],
    ['create table', '"create" is not imported'],
  ])('skips the statement with "%s", and gives its line', (text, message) => {
    expect(summary).toContain(`queries.sql:${lineOf(text)}: ${message}`);
  });

  test('gives results that fit the schemas', async () => {
    const call = await callerOf(made);
    expect((await call('list_orders')).rows.map(({ id }) => id)).toEqual(['9007199254740993', 1]);
    expect(await call('add_note', { body: 'Hello' })).toEqual({ rows: [{ id: 1 }], changed: 1 });
    expect((await call('count_refunds', { least: 1, most: 2, limit: 5 })).rows).toEqual([
      { status: 'open', n: 1, photo: 'AP8=' },
    ]);
    for (const name of Object.keys(SURPRISES)) expect((await call(name)).rows).not.toEqual([]);
  });

  test("takes a changed statement, and keeps a team's edits", async () => {
    made.write({ [NOTE]: made.read(NOTE).replace('returning id', 'returning id, body') });
    const wider = QUERIES.replace('(org, body)', '(org, body, order_id)').replace(':body)', ':body, :order_id)');
    made.write({
      'queries.sql': wider.replace('total from', 'total, photo from').replace('desc;', 'desc limit :n;') + MORE,
    });
    await made.must('import', 'update');
    const { bind, input, sql } = toolIn(made, 'list_orders');
    expect([bind, input.required]).toEqual([{ org: 'caller.org' }, ['org', 'n']]);
    expect(sql.statement).toContain('limit :n');
    expect(columnsIn(made, 'list_orders')).toHaveProperty('photo');
    // An argument comes only with the statement that uses it.
    expect(toolIn(made, 'add_note').sql.statement).toMatch(/:body\) returning id, body$/);
    expect(toolIn(made, 'add_note').input.properties).not.toHaveProperty('order_id');
    expect(await made.toolc(...CHECK)).toMatchObject({ code: 0 });
  });

  test("fails the check for a dropped column, also in a statement that only a tool's file has", async () => {
    made.write({ [NOTE]: made.read(NOTE).replace('returning id', 'returning id, extra') });
    execute('alter table orders drop column photo');
    const { code, stdout } = await made.toolc(...CHECK, '--verbose');
    expect(code).toBe(1);
    expect(stdout).toContain(`queries.sql:${lineOf('select id, status')}: no such column: photo`);
    expect(stdout).toContain('add_note, whose statement the database refuses: no such column: extra');
  });

  test('does not repeat a URL that is given in place of a name', async () => {
    const { code, stderr } = await made.toolc('import', 'sql', 'queries.sql', '--database', 'postgres://a:hunter2@x/y');
    expect([code, stderr.includes('hunter2')]).toEqual([2, false]);
    expect(stderr).toContain('--database takes a name');
  });
});

test('the check asks about a hand-written tool whose statement the import leaves out', async () => {
  const made = project({
    ...settings({ shop: 'sqlite:shop.db' }),
    ...sqlTool('mine', 'select b from t'),
    'queries.sql': '-- name: list_a\nselect a from t;\n-- name: list_b\nselect b from t;\n',
  });
  const execute = (sql) => new Sqlite(made.path('shop.db')).exec(sql).close();
  execute('create table t (a text, b text)');
  await made.must('import', 'sql', 'queries.sql', '--database', 'shop', '--include', 'list_a');
  execute('alter table t drop column b');
  expect(await made.toolc(...CHECK)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('mine, whose statement'),
  });
});

describe('a file of statements', () => {
  const read = (text) => blocksOf(text, 'q.sql').blocks;

  test('reads the same with any line ends', () => {
    for (const end of ['\r\n', '\r']) expect(read(QUERIES.replaceAll('\n', end))).toEqual(read(QUERIES));
  });

  test('takes the comment above a name, and no name inside a comment', () => {
    const text = `-- Licence\n\n-- One.\n--name:a\nselect ';' -- why\n;\n/*\n-- name: old\n*/\n\n/* name: b :many */\n-- name: whose it is\nselect 2`;
    expect(read(text)).toEqual([
      { name: 'a', description: 'One.', statement: "select ';'", line: 5 },
      { name: 'b', description: 'name: whose it is', statement: 'select 2', line: 13 },
    ]);
  });

  test.each([
    ['select 1;', 'q.sql names no statement'],
    ['-- name: a\ndelete from t\0 where id = :id', 'q.sql:2: This line holds a NUL'],
    [
      '-- name: a_b\nselect 1;\n-- name: AB\nselect 1;\n-- name: aB\nselect 2',
      'q.sql:5: The name aB is taken by the statement at line 1',
    ],
    ['-- name: a\n\n-- name: b\nselect 1', 'q.sql:1: a has no statement'],
    ['-- name: a\nselect 1;\n-- name: list orders\nselect 2', 'q.sql:3: A name is one word'],
    ["-- name: a\nselect 'x;\n-- name: b\nselect 'y", `q.sql:2: "'x;" is never closed`],
  ])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));
});
