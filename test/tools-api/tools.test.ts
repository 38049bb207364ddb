import SwaggerParser from '@apidevtools/swagger-parser';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { sharedProject, tool } from '../support/project.js';
import { ALL_SCOPES, custom, dataOf, expectError, expectFailedRun, hosting, taking, tenant } from './tenants.js';

const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', scopes: { ORDERS: 'Orders' } },
  ...tool('built_in', { code: 'return { from: "the project" };' }),
  ...tool('built_in_mail', { class: 'send', code: 'return {};' }),
});
const { server, join } = await hosting(made);
const [acme, reader, runner, sender] = await Promise.all([
  join('acme'),
  join('acme', 'TOOLS_READ'),
  join('acme', 'TOOLS_EXECUTE'),
  join('acme', 'TOOLS_EXECUTE,ORDERS', '--can-send'),
]);
const namesOf = ({ tools }) => tools.map(({ name }) => name);

describe('the reference call', async () => {
  const sent = {
    name: 'calculate_total',
    description: 'Calculate order total with tax',
    type: 'function',
    parameters: {
      type: 'object',
      properties: {
        price: { type: 'number' },
        quantity: { type: 'integer' },
        taxRate: { type: 'number', default: 0.1 },
      },
      required: ['price', 'quantity'],
    },
    executionMethod: 'custom',
    code: 'const { price, quantity, taxRate } = parameters; return { total: price * quantity * (1 + taxRate) };',
  };
  const created = await acme.create(sent);

  test('is stored as it was sent', async () => {
    expect(created).toMatchObject({
      ...sent,
      id: expect.stringMatching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/),
      status: 'active',
      scopes: ['TOOLS_EXECUTE'],
      createdAt: new Date(created.createdAt).toISOString(),
      updatedAt: created.createdAt,
    });
    expect(await acme.read(created)).toEqual(created);
  });

  test('applies the default and rounds nothing', async () => {
    const { body } = await runner.execute(created, { price: 29.99, quantity: 3 });
    const result = { total: 29.99 * 3 * 1.1 };
    expect(body).toEqual({ success: true, data: { result, duration: expect.any(Number), status: 'success' } });
    expect(body.data.result.total).toBeCloseTo(98.967, 10);
  });

  test.each([
    [{ price: 1 }, 'quantity'],
    [{ price: '1', quantity: 1 }, 'price'],
  ])('refuses %j', async (parameters, word) => expectFailedRun(await runner.execute(created, parameters), 422, word));
});

describe('a change', () => {
  test('keeps what it does not name, raises the version and runs at once', async () => {
    const before = await acme.create(custom('return 1;', { type: 'query', configuration: { timeout: 5000 } }));
    expect(await acme.result(before)).toBe(1);
    const after = dataOf(await acme.patch(before, { code: 'return 2;' }));
    expect(after).toEqual({ ...before, code: 'return 2;', version: before.version + 1, updatedAt: expect.any(String) });
    expect(await acme.result(before)).toBe(2);
  });

  test('may be a tool as it was read, whose read-only fields are ignored', async () => {
    const before = await acme.create(custom());
    const after = dataOf(await acme.patch(before, { ...before, id: 'mine', version: 90, createdAt: '2000-01-01' }));
    expect(after).toMatchObject({ id: before.id, version: before.version + 1, createdAt: before.createdAt });
  });

  test('removes a field with null', async () => {
    const created = await acme.create(custom('return 1;', { class: 'read' }));
    expect(await runner.names()).toContain(created.name);
    expect(dataOf(await acme.patch(created, { class: null }))).not.toHaveProperty('class');
    expect(await runner.names()).not.toContain(created.name);
  });

  test('of name frees the old one', async () => {
    const created = await acme.create(custom('return 1;', { class: 'read' }));
    dataOf(await acme.patch(created, { name: 'renamed' }));
    expect([(await runner.call(created.name)).status, (await runner.call('renamed')).status]).toEqual([404, 200]);
    await acme.create(custom('return 2;', { name: created.name }));
  });

  test('loses no field to others made at the same time', async () => {
    const created = await acme.create(custom());
    const changes = [{ description: 'New.' }, { code: 'return 2;' }, { type: 'action' }, { status: 'deprecated' }];
    for (const answer of await Promise.all(changes.map((change) => acme.patch(created, change)))) dataOf(answer);
    expect(await acme.read(created)).toMatchObject(Object.assign({ version: created.version + 4 }, ...changes));
  });

  test.each([
    ['send', 'write'],
    ['send', null],
    ['operator', 'read'],
    ['operator', 'send'],
    ['operator', null],
  ])('cannot loosen %s to %s', async (from, to) => {
    const created = await acme.create(custom('return 1;', { class: from }));
    expectError(await acme.patch(created, { class: to }), 400, 'class');
    expect(await acme.read(created)).toEqual(created);
  });
});

test('a deleted tool is gone from every route', async () => {
  const created = await acme.create(custom('return 1;', { class: 'read' }));
  expect(await acme.result(created)).toBe(1);
  expect((await acme.remove(created)).body.success).toBe(true);
  expectError(await acme.get(`/tools/${created.id}`), 404);
  expectError(await acme.patch(created, {}), 404);
  expectError(await acme.remove(created), 404);
  expect([(await acme.execute(created)).status, (await acme.call(created.name)).status]).toEqual([404, 404]);
});

test('a name is given once, even to requests that race', async () => {
  const sent = custom();
  const answers = await Promise.all([1, 2, 3, 4].map(() => acme.post(sent)));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  expectError(await acme.patch(await acme.create(custom()), { name: sent.name }), 409, sent.name);
});

describe('the list', async () => {
  const shelf = await join('shelf');
  for (let index = 0; index < 23; index++) {
    const more = {
      name: `item_${index}`,
      type: index < 3 ? 'query' : 'action',
      status: index % 10 ? 'active' : 'draft',
    };
    await shelf.create(custom('return 1;', { ...more, ...(index === 7 && { description: 'Gives 100% Wool.' }) }));
  }

  test('has pages that hold each tool once', async () => {
    const pages = [await shelf.list(), await shelf.list('?page=2'), await shelf.list('?page=3')];
    expect(pages).toMatchObject([1, 2, 3].map((page) => ({ total: 25, page, limit: 20, totalPages: 2 })));
    expect(pages.map(({ tools }) => tools.length)).toEqual([20, 5, 0]);
    expect(new Set(pages.flatMap(namesOf)).size).toBe(25);
  });

  test.each([
    ['search=wool', ['item_7']],
    ['search=%25', ['item_7']],
    ['search=item_22', ['item_22']],
    ['type=query', ['item_0', 'item_1', 'item_2']],
    ['status=draft', ['item_0', 'item_10', 'item_20']],
    ['status=draft&type=query', ['item_0']],
  ])('is narrowed by %s', async (query, names) => {
    const page = await shelf.list(`?${query}`);
    expect([namesOf(page).sort(), page.total]).toEqual([names, names.length]);
  });

  test('has at most 100 tools a page', async () => expect((await shelf.list('?limit=500')).limit).toBe(100));

  test.each(['page=0', 'page=x', 'limit=-1', 'limit=1.5'])('refuses %s', async (query) =>
    expectError(await shelf.get(`${shelf.tools}?${query}`), 400, query.split('=')[0]),
  );
});

describe('a compiled tool', async () => {
  const find = async (api) => (await api.list('?search=built_in')).tools.find(({ name }) => name === 'built_in');
  const compiled = await find(acme);

  test('is listed without its code, and runs', async () => {
    expect(compiled).toMatchObject({ compiled: true, class: 'read', status: 'active' });
    expect(JSON.stringify([compiled, await acme.read(compiled)])).not.toContain('the project');
    expect(await acme.result(compiled)).toEqual({ from: 'the project' });
  });

  test('has the same id in every process', async () => {
    const [other, key] = await Promise.all([made.serve(), made.key('--org', 'acme', '--scopes', ALL_SCOPES)]);
    expect((await find(tenant(other.url, key, 'acme'))).id).toBe(compiled.id);
    await other.stop();
  });

  test('cannot be changed, deleted or replaced', async () => {
    expectError(await acme.patch(compiled, { description: 'Mine.' }), 409);
    expectError(await acme.remove(compiled), 409);
    expectError(await acme.post(custom('return 1;', { name: 'built_in' })), 409, 'built_in');
  });
});

describe('the gate', () => {
  test.each([
    [{ class: 'read' }, 200, 200],
    [{ class: 'write', status: 'deprecated' }, 200, 200],
    [{}, 200, 404],
    [{ class: 'send' }, 404, 404],
    [{ class: 'operator' }, 404, 404],
    [{ class: 'read', status: 'draft' }, 404, 404],
    [{ class: 'read', status: 'inactive' }, 404, 404],
    [{ class: 'read', scopes: ['ORDERS'] }, 403, 403],
  ])('answers a tool with %j by %i on execute and %i on the tool surface', async (fields, executed, called) => {
    const created = await acme.create(custom('return 1;', fields));
    const answers = [await runner.execute(created), await runner.call(created.name)];
    expect(answers.map(({ status }) => status)).toEqual([executed, called]);
    const { result } = await runner.mcp('tools/list');
    expect(namesOf(result).includes(created.name)).toBe(called === 200);
  });

  test('lets a key that can send run a send tool, and no operator tool', async () => {
    expect(await sender.result(await acme.create(custom('return 1;', { class: 'send' })))).toBe(1);
    expect((await sender.execute(await acme.create(custom('return 1;', { class: 'operator' })))).status).toBe(404);
  });

  test('keeps a tool without a class off the actions route', async () => {
    expect((await sender.action((await acme.create(custom())).name)).status).toBe(404);
  });

  test('shows code and hidden tools only with TOOLS_WRITE', async () => {
    const open = await acme.create(custom('return "recipe";', { name: 'shown_open', class: 'read' }));
    const hidden = await acme.create(custom('return "recipe";', { name: 'shown_hidden', class: 'send' }));
    const page = await reader.list('?search=shown_');
    expect([namesOf(page), page.total]).toEqual([['shown_open'], 1]);
    expect(JSON.stringify([page, await reader.read(open)])).not.toContain('recipe');
    expect(namesOf(await reader.list('?search=built_in'))).toEqual(['built_in']);
    expectError(await reader.get(`/tools/${hidden.id}`), 404);
    expect((await acme.list('?search=shown_')).total).toBe(2);
  });

  test('names the scope that a route needs', async () => {
    const created = await acme.create(custom());
    for (const path of [acme.tools, `/tools/${created.id}`, '/apis', '/llm-providers'])
      expectError(await runner.get(path), 403, 'TOOLS_READ');
    for (const path of [acme.tools, '/apis', '/llm-providers', `/apis/${created.id}/import-schema`])
      expectError(await reader.send('POST', path, {}), 403, 'TOOLS_WRITE');
    for (const kind of ['tools', 'apis', 'llm-providers'])
      for (const method of ['PATCH', 'DELETE'])
        expectError(await reader.send(method, `/${kind}/${created.id}`, {}), 403, 'TOOLS_WRITE');
    expect(await reader.execute(created)).toMatchObject({
      status: 403,
      text: expect.stringContaining('TOOLS_EXECUTE'),
    });
  });

  test('refuses a request without a key, over its rate, or with a limited key', async () => {
    expectError(await tenant(server.url, undefined, 'acme').get(acme.tools), 401);
    const slow = await join('acme', ALL_SCOPES, '--rate', '1');
    await slow.list();
    const { body, headers } = await slow.get(acme.tools);
    expect(body).toMatchObject({ success: false, error: 'RATE_LIMITED', statusCode: 429 });
    expect(headers.get('retry-after')).toMatch(/^\d+$/);
    const limited = await join('acme', ALL_SCOPES, '--limit', 'mailbox=a');
    expectError(await limited.post(custom()), 403);
    expect((await limited.execute(await acme.create(custom()))).status).toBe(403);
  });
});

describe('execute', () => {
  test('runs a tool without a class as a write, once for each key', async () => {
    const created = await acme.create(custom('return Math.random();'));
    const run = () => runner.execute(created, {}, { 'idempotency-key': 'once' });
    const [first, second] = [await run(), await run()];
    expect(dataOf(second).result).toBe(dataOf(first).result);
    expect(second.headers.get('x-idempotent-replayed')).toBe('true');
  });

  test('reports a throw and a timeout', async () => {
    expectFailedRun(await runner.execute(await acme.create(custom('throw new Error("No stock");'))), 422, 'No stock');
    const endless = await acme.create(custom('for (;;);', { configuration: { timeout: 200 } }));
    expectFailedRun(await runner.execute(endless), 504);
  });

  test('takes an empty body as no arguments, and refuses other shapes', async () => {
    const created = await acme.create(custom('return parameters;', taking({ a: { type: 'integer' } })));
    const run = (body) => runner.send('POST', `${acme.tools}/${created.id}/execute`, body);
    expect([dataOf(await run('')).result, dataOf(await run({})).result]).toEqual([{}, {}]);
    for (const body of ['{', [], { a: 1 }]) expect((await run(body)).status).toBe(400);
    expectFailedRun(await run({ parameters: [1] }), 422);
    expectFailedRun(await run('{"parameters": {"a": 9007199254740993}}'), 422);
  });
});

describe('the served OpenAPI document', () => {
  async function routesFor(api) {
    const { paths } = await SwaggerParser.validate((await api.get('/openapi.json')).body);
    return Object.entries(paths)
      .filter(([path]) => !/^\/(v1|healthz|readyz)/.test(path))
      .flatMap(([path, item]) => Object.keys(item).map((method) => `${method} ${path}`))
      .filter((route) => !route.startsWith('parameters'))
      .sort();
  }
  const EXECUTE = ['post /organizations/{orgId}/tools/{id}/execute'];
  const lists = ['/apis', '/llm-providers', '/organizations/{orgId}/tools'];
  const items = ['/apis/{id}', '/llm-providers/{id}', '/tools/{id}'];
  const READ = [...lists, ...items].map((path) => `get ${path}`);
  const WRITE = [
    ...[...lists, '/apis/{id}/import-schema'].map((path) => `post ${path}`),
    ...items.flatMap((path) => [`patch ${path}`, `delete ${path}`]),
  ];

  test('has the routes that the key may use', async () => {
    expect(await routesFor(acme)).toEqual([...READ, ...WRITE, ...EXECUTE].sort());
    expect(await routesFor(reader)).toEqual([...READ, ...EXECUTE].sort());
    expect(await routesFor(runner)).toEqual(EXECUTE);
    expect(await routesFor(await join('acme', 'ORDERS'))).toEqual([]);
  });
});

test('a tool that a backup brings back is found, though the revision has risen since', async () => {
  const restored = await join('restored');
  const created = await restored.create(custom('return 1;'));
  const db = new Database(made.path('.toolc/toolc.db'));
  const row = db.prepare('select id, org, revision, content from definitions where id = ?').get(created.id);
  dataOf(await restored.remove(created));
  db.prepare('insert into definitions (id, org, revision, content) values (@id, @org, @revision, @content)').run(row);
  db.exec("update organizations set revision = revision + 1 where id = 'restored'").close();
  expect(await restored.read(created)).toEqual(created);
});
