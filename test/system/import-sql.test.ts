import { beforeAll, expect, test } from 'vitest';
import { query } from '../../scripts/postgres.js';
import { CHECK, callerOf, columnsIn, followManual, QUERIES, toolIn } from '../importers/sql-manual.js';
import { postgres } from '../store/support/stores.js';
import { sharedProject, typecheck } from '../support/project.js';

const TABLES = `
  create type status as enum ('open', 'paid');
  create domain quantity as int check (value > 0);
  create table orders (id bigserial primary key, org text not null, status status not null, total numeric);
  create table notes (id serial primary key, org text not null, body text not null, order_id bigint);
  create table kinds (flag bool not null, small int2, size quantity, big int8, exact numeric, ratio float8, day date,
    local timestamp, instant timestamptz, span interval, uid uuid, bytes bytea, doc jsonb, states status[],
    sizes quantity[], grid int[][], place point);
  create function archive() returns int language sql as 'delete from notes returning 1';
  create function doubled(int) returns int immutable language sql as 'select 2 * $1';
  insert into orders (org, status, total) values ('acme', 'open', 12345678901234567890.10), ('other', 'paid', 1);
  insert into notes (org, body) values ('acme', 'First');
  insert into kinds (flag) values (false);
  insert into kinds (flag, exact, ratio, day, local, instant) values
    (true, 'NaN', 'NaN', 'infinity', '-infinity', 'infinity'),
    (true, '-Infinity', 'Infinity', '0044-03-15 BC', '0044-03-15 12:00 BC', '0044-03-15 12:00Z BC'),
    (true, -1e-7, 1e300, '12000-01-01', '12000-01-01', '12000-01-01');`;

const VALUES = {
  flag: true,
  small: -3,
  size: 2,
  big: '9007199254740993',
  exact: '0.10',
  ratio: 0.5,
  day: '2024-02-29',
  local: '2024-02-29T23:30:00',
  instant: '2024-02-29T23:30:00.25Z',
  span: '1 day',
  uid: '00000000-0000-4000-8000-000000000000',
  bytes: 'AP8=',
  doc: { a: [1, null] },
  states: ['paid'],
  sizes: [1, 2],
  place: '(1,2)',
};
const names = Object.keys(VALUES);

const STATEMENTS = {
  add_kind: `insert into kinds (${names}, grid) values (${names.map((it) => `:${it}`)}, '{{1,null},{3,4}}') returning *`,
  list_kinds: 'select * from kinds',
  outer_join: 'select body from (select n.* from orders o left join notes n on order_id = o.id) joined',
  rolled_up: 'select org, count(*) as n from orders group by rollup (org)',
  with_null: 'select org from orders union all select null',
  recursion: 'with recursive r as (select org from orders union select null from r) select org from r',
  get_double: 'select doubled(:n) as twice, random() as luck',
  get_archive: 'select archive()',
  get_locked: 'select id from orders for update',
  list_old_notes: 'with gone as (delete from notes returning id) select id from gone',
  misspelt: "select 'é😀',\n  id,\n  totl from orders",
  untyped: 'select concat(:a, 1)',
};
const FILE =
  QUERIES +
  Object.entries(STATEMENTS)
    .map(([name, sql]) => `-- name: ${name}\n${sql};\n`)
    .join('');

const store = postgres();
const made = sharedProject({ 'toolc.yaml': 'version: 1\nname: shop\n', 'queries.sql': FILE });
const execute = (sql) => query(made.env.SHOP_DATABASE_URL, sql);
let summary = '';

beforeAll(async () => {
  made.env.SHOP_DATABASE_URL = await store.cluster.createDatabase();
  await execute(TABLES);
  summary = await followManual(made);
});

test('runs no statement, and writes the URL nowhere', async () => {
  expect(await execute('select body from notes')).toEqual([{ body: 'First' }]);
  const found = await made.run('grep', ['-rl', new URL(made.env.SHOP_DATABASE_URL).host, '.']);
  expect(found).toMatchObject({ code: 1, stdout: '' });
});

test('takes for a read only what cannot change anything', () => {
  const isRead = (name) => toolIn(made, name).class === 'read';
  expect(['get_double', 'get_archive', 'get_locked', 'list_old_notes'].filter(isRead)).toEqual(['get_double']);
  expect(summary).toContain('It calls archive');
});

test("gives a refused statement's line, and a parameter's name", () => {
  const line = FILE.split('\n').findIndex((it) => it.includes('totl')) + 1;
  expect(summary).toContain(`queries.sql:${line}: column "totl" does not exist`);
  expect(summary).toContain('could not determine data type of parameter :a');
});

test('gives results that fit the schemas', async () => {
  const call = await callerOf(made);
  expect((await call('list_orders')).rows).toEqual([{ id: '1', status: 'open', total: '12345678901234567890.10' }]);
  expect((await call('list_orders', { status: 'paid' })).rows).toEqual([]);
  expect(await call('add_kind', VALUES)).toMatchObject({ rows: [VALUES], changed: 1 });
  expect((await call('list_kinds')).rows).toHaveLength(5);
  for (const name of ['outer_join', 'rolled_up', 'with_null', 'recursion'])
    expect((await call(name)).rows.flatMap(Object.values)).toContain(null);
  expect(columnsIn(made, 'rolled_up').n.type).toBe('string');
});

test('gives types that pass tsc, and that refuse a wrong use', async () => {
  made.write({
    'tools/_use.ts': `import type { Tools } from '../generated/types.js';
      type Order = Tools['list_orders']['output']['rows'][number];
      export const known = (it: Order): [string, 'open' | 'paid', string | null] => [it.id, it.status, it.total];
      // @ts-expect-error
      export const total = (it: Order): string => it.total;
      // @ts-expect-error
      export const input: Tools['list_orders']['input'] = { org: 'acme', status: 'lost' };`,
  });
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test('passes the check after a migration that breaks nothing', async () => {
  await execute('alter table orders add column note text');
  expect(await made.toolc(...CHECK)).toMatchObject({ code: 0 });
});

test.each([
  ['alter table notes alter id type bigint', 'alter table notes alter id type int', 'add_note'],
  ['alter table kinds alter day type timestamp', 'alter table kinds alter day type date', 'list_kinds'],
  ['alter table orders alter status drop not null', 'alter table orders alter status set not null', 'list_orders'],
  ['alter table orders drop total', 'alter table orders add total numeric', 'column "total" does not exist'],
])('fails the check after "%s"', async (migration, undoing, message) => {
  await execute(migration);
  const { code, stdout } = await made.toolc(...CHECK);
  await execute(undoing);
  expect(stdout).toContain(message);
  expect(code).toBe(1);
});

test('names the variable, and not its password, if the database refuses', async () => {
  const url = Object.assign(new URL(made.env.SHOP_DATABASE_URL), { username: 'nobody', password: 'hunter2' });
  made.env.SHOP_DATABASE_URL = url.href;
  const { code, stderr } = await made.toolc(...CHECK);
  expect([code, stderr.includes('hunter2')]).toEqual([2, false]);
  expect(stderr).toContain('SHOP_DATABASE_URL');
});
