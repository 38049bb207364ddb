import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, project, sharedProject } from '../../support/project.js';
import { auditOf, shop, toolCall } from './shop.js';

const idOf = (answer) => answer.headers.get('x-request-id');
const mcp = (api, ...call) => api.send('POST', '/v1/mcp', toolCall(...call));

describe('over HTTP', () => {
  const made = sharedProject(shop());
  const ids = {};
  let secrets;
  let records;
  let log;
  beforeAll(async () => {
    secrets = [
      await made.key('--scopes', 'WRITE', '--org', 'acme'),
      await made.key('--scopes', '', '--org', 'other'),
      await made.key('--scopes', 'WRITE', '--org', 'slow', '--rate', '1'),
      `toolc_${'0'.repeat(48)}`,
    ];
    const server = await made.serve();
    const [writer, reader, slow, stranger] = secrets.map((secret) => client(server.url, secret));
    const keyed = () => writer.call('save', { value: 'private' }, { 'idempotency-key': 'retry-key' });
    const requests = {
      read: () => writer.call('look'),
      list: () => slow.get('/v1/ai/tools'),
      write: keyed,
      replay: keyed,
      action: () => writer.action('save'),
      'MCP write': () => mcp(writer, 'save'),
      'REST 401': () => stranger.call('save'),
      'REST 403': () => reader.call('save'),
      'REST 404': () => writer.action('mail'),
      'REST 422': () => writer.call('look', { wrong: 'private' }),
      'REST 429': () => slow.call('save'),
      'metrics 403': () => writer.get('/metrics'),
      'MCP 401': () => mcp(stranger, 'save'),
      'MCP 403': () => mcp(reader, 'save'),
      'MCP 404': () => mcp(writer, 'mail'),
      'MCP 422': () => mcp(writer, 'look', { wrong: 1 }),
      'MCP 429': () => mcp(slow, 'save'),
    };
    for (const [name, request] of Object.entries(requests)) ids[name] = idOf(await request());
    await server.stop('SIGTERM');
    [records, log] = [await auditOf(made), server.log()];
  });

  test.each([
    ['write', 'acme', 'agent', 'save', 'ok'],
    ['replay', 'acme', 'agent', 'save', 'replayed'],
    ['action', 'acme', 'actions', 'save', 'ok'],
    ['MCP write', 'acme', 'mcp', 'save', 'ok'],
    ['REST 401', null, 'agent', 'save', 'unauthorized'],
    ['REST 403', 'other', 'agent', 'save', 'forbidden'],
    ['REST 404', 'acme', 'actions', 'mail', 'not_found'],
    ['REST 422', 'acme', 'agent', 'look', 'unprocessable'],
    ['REST 429', 'slow', 'agent', 'save', 'rate_limit_exceeded'],
    ['metrics 403', 'acme', 'metrics', null, 'forbidden'],
    ['MCP 401', null, 'mcp', null, 'unauthorized'],
    ['MCP 403', 'other', 'mcp', 'save', 'forbidden'],
    ['MCP 404', 'acme', 'mcp', 'mail', 'not_found'],
    ['MCP 422', 'acme', 'mcp', 'look', 'unprocessable'],
    ['MCP 429', 'slow', 'mcp', null, 'rate_limit_exceeded'],
  ])('%s has one record', (name, org, route, tool, outcome) => {
    const who = org && expect.stringMatching(/^key_/);
    const rest = { subject: who, credential_id: who, duration_ms: expect.any(Number), count: 1, arguments: null };
    expect(records.filter((it) => it.request_id === ids[name])).toMatchObject([{ org, route, tool, outcome, ...rest }]);
  });

  test('a read and a list have none', () => {
    expect(records.filter((it) => [ids.read, ids.list].includes(it.request_id))).toEqual([]);
  });

  test('neither the audit nor the log holds a key or an argument', () => {
    expect(log).toContain(ids.write);
    for (const text of [...secrets, 'private', 'retry-key']) expect(JSON.stringify(records) + log).not.toContain(text);
  });

  test('toolc audit filters', async () => {
    const found = async (...filters) => (await auditOf(made, ...filters)).map((it) => it.request_id).sort();
    const of = (...names) => names.map((name) => ids[name]).sort();
    const key = records.find((it) => it.org === 'slow').credential_id;
    expect(await found('--org', 'other')).toEqual(of('REST 403', 'MCP 403'));
    expect(await found('--key', key)).toEqual(of('REST 429', 'MCP 429'));
    expect(await found('--tool', 'save', '--outcome', 'ok', '--since', '1h')).toEqual(
      of('write', 'action', 'MCP write'),
    );
    expect(await found('--request', ids.replay)).toEqual(of('replay'));
    expect(await found('--since', '2999-01-01')).toEqual([]);
    expect((await auditOf(made, '--limit', '2')).map((it) => it.at)).toEqual(records.slice(-2).map((it) => it.at));
  });

  test('toolc audit prints a table, and refuses what it cannot read', async () => {
    expect(await made.must('audit', '--request', ids['REST 401'])).toMatch(
      /^TIME .*\n\S+ +- +- +agent +save +unauthorized +\d+/,
    );
    for (const [option, value] of Object.entries({ '--since': 'yesterday', '--limit': '0' }))
      expect(await made.toolc('audit', option, value)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(option),
      });
  });
});

test('stdio is audited too', async () => {
  const made = project(shop());
  const env = { ...process.env, ...made.env, TOOLC_API_KEY: await made.key('--scopes', '', '--rate', '5') };
  made.write({ released: '' });
  const child = spawn(process.execPath, [CLI, 'serve', '--stdio'], { cwd: made.dir, env });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const calls = [['hold', { value: 'released' }], ['look'], ['save'], ['mail'], ['look', { wrong: 1 }], ['look']];
  for (const call of calls) {
    child.stdin.write(`${JSON.stringify(toolCall(...call))}\n`);
    await replies.next();
  }
  child.stdin.end();
  await once(child, 'exit');

  const records = await auditOf(made);
  expect(Object.fromEntries(records.map((it) => [it.outcome, it.tool]))).toMatchObject({
    ok: 'hold',
    forbidden: 'save',
    not_found: 'mail',
    unprocessable: 'look',
  });
  expect(records.map((it) => it.outcome)).toContain('rate_limit_exceeded');
  expect(records).toMatchObject(Array(5).fill({ route: 'mcp', credential_id: expect.stringMatching(/^key_/) }));
});

test('arguments are kept by choice, without secrets in any dialect', async () => {
  const made = project(shop({ audit: { arguments: true } }));
  const key = await made.key('--scopes', 'WRITE');
  const server = await made.serve();
  const secret = { password: 'hunter2', note: 'kept' };
  const bodies = [
    { value: [secret] },
    { value: JSON.stringify(secret) },
    JSON.stringify(JSON.stringify({ value: secret })),
    { value: [{ key: 'api_key', value: 'hunter2' }, 'kept'] },
    { value: ['{"password": "hunter2"', 'kept'] },
    { value: `kept ${key}` },
  ];
  for (const body of bodies) await client(server.url, key).call('save', body);
  await server.stop('SIGTERM');

  const kept = (await auditOf(made)).map((it) => it.arguments);
  expect(kept).toEqual(bodies.map(() => expect.stringContaining('kept')));
  expect(kept.join()).not.toMatch(/hunter2|toolc_/);
  expect(server.log()).not.toContain('kept');
});

test('a flood of 401s makes two rows a second, whose counts add up', async () => {
  const made = project(shop());
  const server = await made.serve();
  const began = performance.now();
  for (let round = 0; round < 20; round++)
    await Promise.all(Array.from({ length: 25 }, (_, i) => client(server.url, `guess${i}`).call(`t${round}_${i}`)));
  const seconds = Math.ceil((performance.now() - began) / 1000);
  await server.stop('SIGTERM');

  const records = await auditOf(made, '--limit', '1000');
  expect(records.reduce((sum, it) => sum + it.count, 0)).toBe(500);
  expect(records.length).toBeLessThanOrEqual(2 * (seconds + 1));
  expect(records.filter((it) => it.count > 1 && it.tool !== null)).toEqual([]);
});

test('a request that authenticate fails is recorded, with the time that it took', async () => {
  const made = project({
    ...shop(),
    'tools/_setup.ts': 'export const authenticate = () => new Promise((_, fail) => setTimeout(fail, 50, new Error()));',
  });
  const server = await made.serve();
  await client(server.url).call('save');
  await server.stop('SIGTERM');

  const records = await auditOf(made);
  expect(records).toMatchObject([{ tool: 'save', outcome: 'internal_error', org: null }]);
  expect(records[0].duration_ms).toBeGreaterThan(0);
});
