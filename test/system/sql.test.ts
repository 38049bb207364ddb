import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { program, query } from '../../scripts/postgres.js';
import { postgres } from '../store/support/stores.js';
import { client } from '../support/http.js';
import { CHECKOUT, CLI, project, sharedProject } from '../support/project.js';
import { settings, sqlTool } from '../support/sql.js';

const SCHEMA = `
  create type mood as enum ('ok', 'so "so"');
  create domain day as date;
  create table items (name text primary key, size int check (size > 0), hidden text default 'private');
  create table parts (item text references items deferrable initially deferred);
  create table shapes as select 1 as a;
  create table orders as select 1 as id, 19.90 as total, 'acme' as org, 'open' as status;
  create table events (at timestamp, weight real);
  create function add(n text) returns int language sql as 'insert into items values (n) returning 1';
  alter role postgres set datestyle = 'SQL, DMY';
  alter role postgres set extra_float_digits = 0;
  alter role postgres set timezone = 'Asia/Kolkata';`;
const STATE = `select current_setting('work_mem') as memory, to_regclass('pg_temp.t') as temp, pg_backend_pid() as pid,
  (select count(*) from pg_locks where locktype = 'advisory') as locks, date '2026-03-01' as day`;
const SPOIL = "select set_config('work_mem', '77MB', false), pg_advisory_lock(1), 1 / :by::int as n";
const write = { class: 'write' };

const store = postgres();
const shop = sharedProject({
  ...settings({
    shop: { env: 'SHOP' },
    relayed: { env: 'RELAYED' },
    locked: { env: 'LOCKED' },
    unset: { env: 'UNSET' },
  }),
  ...sqlTool(
    'kinds',
    `select 9007199254740993 as big, 0.10 as exact, 'NaN'::float8 as nan, 1.5::float4 as real, true as yes,
      0.1::float8 + 0.2::float8 as sum,
      array[date '2026-03-01', null] as days, array['2026-03-01'::day] as domains, '{{1,2},{3,4}}'::int8[] as grid,
      timestamp '2026-03-01 00:30' as local, timestamptz '2026-02-28 23:30:00.123456Z' as moment,
      '\\x0102'::bytea as bytes, '{"n": 9007199254740993}'::jsonb as doc, enum_range(null::mood) as moods`,
  ),
  ...sqlTool('echo', 'select :t::text as t, :l::text[] as l, :j::jsonb as j, :b::bytea as b, :n::int8 as n'),
  ...sqlTool('optional', 'select a from shapes where :a is null or a = :a'),
  ...sqlTool('shape', 'select * from shapes'),
  ...sqlTool('log', 'insert into events values (:at, :weight)', write),
  ...sqlTool('logged', 'select count(*)::int as n from events where at = :at'),
  ...sqlTool('count', 'select count(*)::int as n from items'),
  ...sqlTool('insert', 'insert into items values (:name, :size)', write),
  ...sqlTool('insert_many', "insert into items select 'i' || generate_series(1, 5) returning name", {
    ...write,
    sql: { maxRows: 1 },
  }),
  ...sqlTool('add_many', "select add('f' || i) from generate_series(1, 5) i", { ...write, sql: { maxRows: 1 } }),
  ...sqlTool('orphan', "insert into parts values ('none')", write),
  ...sqlTool('twice', "insert into items values ('twice') returning name, name", write),
  ...sqlTool('by_cte', "with a as (insert into items values ('cte') returning 1) select * from a"),
  ...sqlTool('by_function', "select add('function')"),
  ...sqlTool('by_setting', "select set_config('transaction_read_only', 'off', true), add('setting')"),
  ...sqlTool('spoil', SPOIL),
  ...sqlTool('spoil_write', SPOIL, write),
  ...sqlTool('temp', "select set_config('datestyle', 'German', false) into temp t", write),
  ...sqlTool('state', STATE),
  ...sqlTool('many', 'select 1 / (1002 - i) as n from generate_series(1, 2000) i'),
  ...sqlTool('wide', "select repeat('x', :size) as x from generate_series(1, 1000)"),
  ...sqlTool('slow', "insert into items select 'slow' from pg_sleep(600)", { ...write, timeout: '1s' }),
  ...sqlTool('relayed', 'insert into items values (:name)', { ...write, sql: { database: 'relayed' } }),
  ...sqlTool('locked', 'select 1', { sql: { database: 'locked' } }),
  ...sqlTool('unset', 'select 1', { sql: { database: 'unset' } }),
});

/** Passes everything on, and hangs up after a packet that holds `cutAt`. */
let cutAt;
const relay = createServer((near) => {
  const far = connect(store.cluster.port, '127.0.0.1');
  near
    .on('error', () => {})
    .pipe(far.on('error', () => {}))
    .pipe(near);
  near.on('data', (packet) => {
    if (!packet.includes(cutAt)) return;
    near.destroy();
    far.end();
  });
});
afterAll(() => void relay.close());

let url;
let api;
const data = async (name, input = {}) => {
  const { status, text, body } = await api.action(name, input);
  expect(status, text).toBe(200);
  return body.data;
};
const count = async () => (await data('count')).rows[0].n;

beforeAll(async () => {
  url = await store.cluster.createDatabase();
  await query(url, SCHEMA);
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const server = await shop.serve([], {
    TZ: 'Pacific/Kiritimati',
    SHOP: url,
    RELAYED: url.replace(`:${store.cluster.port}/`, `:${relay.address().port}/`),
    LOCKED: url.replace(/\/\/.*@/, '//same-word:same-word@'),
  });
  api = client(server.url, await shop.key('--scopes', '*', '--rate', '10000'));
});

test('values arrive exactly, whatever the time zones and the style of dates', async () => {
  expect((await data('kinds')).rows).toEqual([
    {
      big: '9007199254740993',
      exact: '0.10',
      nan: 'NaN',
      real: 1.5,
      yes: true,
      sum: 0.1 + 0.2,
      days: ['2026-03-01', null],
      domains: ['2026-03-01'],
      grid: [
        ['1', '2'],
        ['3', '4'],
      ],
      local: '2026-03-01T00:30:00',
      moment: '2026-02-28T23:30:00.123456Z',
      bytes: 'AQI=',
      doc: { n: '9007199254740993' },
      moods: ['ok', 'so "so"'],
    },
  ]);
});

test('arguments are bound by the types of their parameters', async () => {
  const given = {
    t: "'; drop table items; --",
    l: ['a,b', '"\\', 'NULL', null, '', '}'],
    b: 'AP8=',
    n: '9007199254740993',
  };
  for (const j of [[1, 'a'], { a: null }, '12', false])
    expect((await data('echo', { ...given, j })).rows).toEqual([{ ...given, j }]);
  expect((await data('echo')).rows).toEqual([{ t: null, l: null, j: null, b: null, n: null }]);
  expect([await data('optional'), await data('optional', { a: 2 })]).toEqual([{ rows: [{ a: 1 }] }, { rows: [] }]);
});

test('a read fetches no more than its limits, and a write happens whole', async () => {
  const [many, wide] = [await data('many'), await data('wide', { size: 4_000_000 })];
  expect([many.rows.length, many.truncated, wide.rows.length, wide.truncated]).toEqual([1000, true, 2, true]);
  const before = await count();
  expect(await data('insert', { name: 'one' })).toEqual({ rows: [], changed: 1 });
  expect(await data('insert_many')).toEqual({ rows: [{ name: 'i1' }], changed: 5, truncated: true });
  expect(await data('add_many')).toEqual({ rows: [{ add: 1 }], truncated: true });
  expect(await count()).toBe(before + 11);
});

test.each([
  ['by_cte', {}, 502, /tried to change data/],
  ['by_function', {}, 502, /tried to change data/],
  ['by_setting', {}, 502, /25001/],
  ['insert', { name: 'one' }, 422, /breaks a constraint.*UNTRUSTED.*Key \(name\)=\(one\) already exists/],
  ['insert', { name: 'two', size: 0 }, 422, /^(?!.*private).*items_size_check/],
  ['insert', { name: 'two', size: 'big' }, 422, /refused a value/],
  ['insert', { name: '\ud800' }, 422, /name cannot be sent/],
  ['echo', { b: 'not base64!' }, 422, /b cannot be sent/],
  ['orphan', {}, 422, /parts_item_fkey/],
  ['twice', {}, 502, /same name.*Nothing was done/],
  ['wide', { size: 11_000_000 }, 502, /larger than 10 MB/],
  ['locked', {}, 502, /^(?!.*same-word).*refused the connection/],
  ['unset', {}, 502, /UNSET is not set/],
])('%s with %j fails, and changes nothing', async (name, input, status, message) => {
  const before = await count();
  expect(await api.action(name, input)).toMatchObject({ status, text: expect.stringMatching(message) });
  expect(await count()).toBe(before);
});

test('a call leaves nothing in its session', async () => {
  const before = await data('state');
  for (const [name, input, status] of [
    ['spoil', { by: 1 }, 200],
    ['spoil', { by: 0 }, 422],
    ['spoil_write', { by: 1 }, 200],
    ['temp', {}, 200],
  ]) {
    expect((await api.action(name, input)).status).toBe(status);
    expect(await data('state')).toEqual(before);
  }
});

test('a prepared statement outlives a migration', async () => {
  await data('shape');
  await query(url, "alter table shapes add b text default 'new'");
  expect((await data('shape')).rows).toEqual([{ a: 1, b: 'new' }]);
});

test('an argument is read as the type that its column has after a migration', async () => {
  const before = { at: '2026-03-01T09:00:00', weight: 1 };
  await Promise.all([data('log', before), data('logged', { at: before.at })]);
  await query(url, 'alter table events alter at type timestamptz, alter weight type float8');
  const [at, weight] = ['2027-03-01T09:00:00-08:00', 0.123456789012];
  expect(await data('log', { at, weight })).toEqual({ rows: [], changed: 1 });
  expect((await data('logged', { at })).rows).toEqual([{ n: 1 }]);
  expect(await query(url, `select weight::numeric from events where at = '${at}'`)).toEqual([{ weight: `${weight}` }]);
});

test('a timeout cancels the statement, and a slow tool leaves room for the others', async () => {
  const slow = Promise.all(Array.from({ length: 25 }, () => api.action('slow', {})));
  await count();
  for (const { status, text } of await slow)
    expect([status, text]).toEqual([504, expect.stringContaining('Nothing was done')]);
  const sleeping = () => query(url, "select from pg_stat_activity where wait_event = 'PgSleep'");
  await expect.poll(sleeping, { timeout: 10_000 }).toEqual([]);
});

test('a write that loses its connection is not done before the commit, and unknown after', async () => {
  const send = () => api.action('relayed', { name: 'cut' }, { 'idempotency-key': 'the-same-key' });
  cutAt = 'cut';
  expect(await send()).toMatchObject({ status: 502, text: expect.stringMatching(/was lost.*Nothing was done/) });
  cutAt = 'commit';
  expect(await send()).toMatchObject({ status: 502, text: expect.stringMatching(/was lost.*may still have happened/) });
  expect((await send()).status).toBe(409);
});

test("the manual's commands give its result", async () => {
  const page = readFileSync(join(CHECKOUT, 'docs/methods/sql.md'), 'utf8');
  const blocks = (language) =>
    [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((it) => it[1]);
  const made = project(Object.fromEntries(blocks('yaml').map((text) => [/^# (.*)/.exec(text)[1], text])));
  const { host, pathname } = new URL(url);
  const script = blocks('sh').join('').replace('npx toolc serve', 'exec npx toolc serve --port 0');
  const server = await made.start('sh', ['-ec', script.replaceAll('npx toolc', `'${process.execPath}' '${CLI}'`)], {
    PATH: `${dirname(program('psql'))}:${process.env.PATH}`,
    ADMIN_URL: url,
    SHOP_PASSWORD: 'for-the-manual',
    SHOP_HOST: host,
    SHOP_DATABASE: pathname.slice(1),
  });
  const [acme, other] = await Promise.all(['acme', 'other'].map((org) => made.key('--scopes', '*', '--org', org)));
  const list = async (key) => (await client(server.url, key).action('list_orders', { status: 'open' })).body.data;
  expect([await list(acme), await list(other)]).toEqual([JSON.parse(blocks('json')[0]), { rows: [] }]);
});

test('a database that is down gives a clear error, and is used again when it is back', async () => {
  onTestFinished(() => store.cluster.start());
  await store.cluster.stop();
  const { status, text } = await api.action('insert', { name: 'down' });
  expect([status, text]).toEqual([502, expect.stringMatching(/could not be reached.*Nothing was done/)]);
  expect(text).not.toContain(store.cluster.password);
  await store.cluster.start();
  expect(await data('insert', { name: 'down' })).toEqual({ rows: [], changed: 1 });
});
