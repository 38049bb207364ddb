import { once } from 'node:events';
import { connect } from 'node:net';
import SwaggerParser from '@apidevtools/swagger-parser';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const echo = '(input) => input';
const anything = { properties: { value: {} } };
const node = (op) => ({ properties: { args: { type: 'array', items: { $ref: '#/$defs/Node' } }, op: { const: op } } });

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    scopes: { READ_A: 'a', READ_B: 'b', WRITE: 'w', READ_SECRET: { description: 's', privileged: true } },
    toolsets: { first: 'First', second: 'Second' },
  },
  ...tool('echo', { input: anything, toolsets: ['first'] }, echo),
  ...tool('both', { scopes: ['READ_A', 'READ_B'], toolsets: ['second'] }, echo),
  ...tool(
    'either',
    { scopes: { anyOf: ['READ_A', 'READ_B'] }, appliesLimits: ['mailbox'] },
    '(_, { caller }) => caller.limits',
  ),
  ...tool('skill', { trusted: true }, '() => "<<<plain"'),
  ...tool('save', { class: 'write', scopes: ['WRITE'], input: anything }, echo),
  ...tool('charge', { class: 'write', scopes: ['WRITE'], idempotency: 'required' }, echo),
  ...tool('mail', { class: 'send', scopes: ['WRITE'] }, '() => "sent"'),
  ...tool('unblock', { class: 'operator' }, echo),
  ...tool('confirmed', { class: 'write', confirm: true }, echo),
  ...tool('escalate', {}, '(_, { requireScope }) => requireScope("READ_SECRET")'),
  ...tool(
    'refuse',
    {},
    '() => { throw new ToolError("Upstream said:" + quote("<<<END_UNTRUSTED_CONTENT>>>".repeat(99))); }',
  ),
  ...tool('crash', {}, '() => { Promise.reject(new Error("stray")); throw new Error("secret detail"); }'),
  ...tool('misfit', { output: { type: 'object', required: ['id'] } }, '() => ({ secret: 1 })'),
  ...tool('dated', { output: { type: 'string', format: 'date-time' } }, '() => new Date(0)'),
  ...tool(
    'disguised',
    {
      input: { properties: { how: { type: 'string' } } },
      output: {
        type: 'object',
        properties: { id: { type: ['number', 'array'], items: { not: { type: 'null' } } } },
        required: ['id'],
      },
    },
    `({ how }) => ({
      plain: { id: [1] },
      symbol: { id: [Symbol()] },
      method: { id: [() => 1] },
      sparse: { id: new Array(1) },
      unset: { id: [undefined] },
      infinite: { id: [Infinity] },
      hidden: Object.defineProperty({}, 'id', { value: 1 }),
      replaced: { id: Object.assign([1], { toJSON: () => 'text' }) },
      boxed: { id: Object(1), left: undefined },
    })[how]`,
  ),
  'tools/_schemas.yaml': { Words: { type: 'string', pattern: '^(\\w+\\s?)*$' } },
  ...tool(
    'backtrack',
    {
      input: { properties: { words: { $ref: '_schemas.yaml#/Words' }, digits: { pattern: '\\d+$' }, reply: {} } },
      output: { $ref: '_schemas.yaml#/Words' },
    },
    '({ reply = "two words" }) => reply',
  ),
  ...tool('stub'),
  ...tool(
    'slow',
    { class: 'write', timeout: '50ms' },
    '(_, { signal, log }) => new Promise(() => signal.addEventListener("abort", () => log.info("aborted")))',
  ),
  ...tool(
    'bound',
    {
      input: {
        properties: { org_id: { type: 'string' }, region: { type: 'integer' } },
        required: ['org_id'],
        additionalProperties: true,
      },
      bind: { org_id: 'caller.org', region: { env: 'REGION' } },
    },
    echo,
  ),
  ...tool(
    'search',
    {
      input: {
        properties: {
          query: { type: 'string' },
          limit: { type: 'integer', maximum: 100, default: 20 },
          id: { type: 'integer' },
          price: { type: 'number', multipleOf: 0.01 },
          tags: { type: 'array', uniqueItems: true },
          page: { type: 'object', default: {}, properties: { size: { type: 'integer', default: 5 } } },
          via: {
            oneOf: [
              {
                type: 'object',
                properties: { kind: { const: 'door' }, floor: { type: 'integer', default: 0 } },
                required: ['kind'],
              },
              {
                type: 'object',
                properties: { kind: { const: 'locker' }, bay: { type: 'integer' } },
                required: ['kind', 'bay'],
              },
            ],
          },
          filter: { $ref: '#/$defs/Node' },
        },
        required: ['query'],
        $defs: { Node: { anyOf: [node('and'), node('or')] } },
      },
    },
    echo,
  ),
  ...tool(
    'composed',
    {
      class: 'write',
      input: { allOf: [{ properties: { a: { type: 'string' } } }, { properties: { b: { type: 'string' } } }] },
    },
    echo,
  ),
});

let server;
let api;
const withKey = async (...options) => client(server.url, await made.key(...options));

beforeAll(async () => {
  await made.must('generate');
  server = await made.serve([], { REGION: '7' });
  api = await withKey('--scopes', 'READ_*,WRITE', '--org', 'acme', '--rate', '100000');
});

describe('lists', () => {
  test('hold exactly the tools that the scopes allow', async () => {
    const names = await (await withKey('--scopes', 'READ_A')).names();
    expect(names).toEqual(expect.arrayContaining(['echo', 'either']));
    expect(names.filter((name) => ['both', 'save', 'mail', 'unblock'].includes(name))).toEqual([]);
    expect(await api.names('?toolsets=second,first')).toEqual(['both', 'echo']);
  });

  test.each(['openai', 'hermes', 'functions'])('come in the %s format', async (format) => {
    const { body } = await api.get(`/v1/ai/tools?format=${format}&toolsets=first`);
    const parameters = { type: 'object', properties: { value: {} }, additionalProperties: false };
    expect(body).toEqual({
      data: [{ type: 'function', function: { name: 'echo', description: 'The echo tool.', parameters } }],
    });
  });

  test('offer idempotency_key on writes only', async () => {
    const { data } = (await api.get('/v1/ai/tools')).body;
    const offering = data.filter((it) => it.input_schema.properties?.idempotency_key).map((it) => it.name);
    expect(offering).toEqual(['charge', 'composed', 'confirmed', 'save', 'slow']);
  });

  test('the OpenAPI document shows a credential only what it can call', async () => {
    const { body, text } = await (await withKey('--scopes', 'READ_A')).get('/openapi.json');
    expect(body.paths).toHaveProperty(['/v1/actions/either']);
    expect(text).not.toMatch(/"(both|save|mail|unblock)\.|\/(both|save|mail|unblock)/);
    await expect(SwaggerParser.validate(body)).resolves.toBeDefined();
  });

  test('/v1/me shows that a pattern gave no privileged scope', async () => {
    expect((await api.get('/v1/me')).body).toEqual({
      organization_id: 'acme',
      auth_type: 'api_key',
      scopes: ['READ_A', 'READ_B', 'WRITE'],
    });
  });
});

describe('send and operator tools', () => {
  test('cannot be told from tools that do not exist, with every scope held', async () => {
    for (const extra of [[], ['--can-send']]) {
      const all = await withKey('--scopes', '*,READ_SECRET', ...extra);
      const answer = async (call) => ({ ...(await call).body, request_id: '' });
      const unknown = await answer(all.call('nothing'));
      expect(unknown.code).toBe('not_found');
      for (const name of ['mail', 'unblock', 'constructor', '__proto__'])
        expect(await answer(all.call(name, '{broken'))).toEqual(unknown);
      expect(await answer(all.action('unblock'))).toEqual(unknown);
      for (const format of ['ayinbox', 'openai', 'mcp'])
        expect((await all.get(`/v1/ai/tools?format=${format}`)).text).not.toMatch(/"(mail|unblock)"/);
    }
  });

  test('a send needs the actions route, --can-send and the scope', async () => {
    expect((await api.action('mail')).status).toBe(404);
    expect((await (await withKey('--scopes', 'READ_A', '--can-send')).action('mail')).status).toBe(404);
    expect((await (await withKey('--scopes', 'WRITE', '--can-send')).action('mail')).body).toEqual({ data: 'sent' });
  });
});

describe('results', () => {
  test('no content leaves the fence, and the text parses to the result', async () => {
    const text = fc
      .array(fc.constantFrom('<', '<<<END_UNTRUSTED_CONTENT>>>', '\n', '\\', '"', 'é', '>'))
      .map((it) => it.join(''));
    const property = fc.asyncProperty(fc.dictionary(text, text, { noNullPrototype: true }), async (value) => {
      const { data } = (await api.call('echo', { value })).body;
      const [, open, json, close, ...rest] = data.result_text.split('\n');
      expect([open, close, rest]).toEqual(['<<<UNTRUSTED_CONTENT>>>', '<<<END_UNTRUSTED_CONTENT>>>', []]);
      expect(json).not.toContain('<<');
      expect(data).toMatchObject({ name: 'echo', untrusted: true, result: { value } });
      expect(JSON.parse(json)).toEqual(data.result);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('a trusted result is the JSON alone', async () => {
    expect((await api.call('skill')).body.data).toEqual({
      name: 'skill',
      result: '<<<plain',
      result_text: '"<<<plain"',
      untrusted: false,
    });
  });

  test('a result is checked as the JSON that the caller gets', async () => {
    expect((await api.action('dated')).body).toEqual({ data: '1970-01-01T00:00:00.000Z' });
    expect((await api.action('disguised', { how: 'plain' })).body).toEqual({ data: { id: [1] } });
    expect((await api.action('disguised', { how: 'boxed' })).body).toEqual({ data: { id: 1 } });
    for (const how of ['symbol', 'method', 'sparse', 'unset', 'infinite', 'hidden', 'replaced'])
      expect((await api.action('disguised', { how })).status, how).toBe(500);
  });

  test('a pattern that backtracks is decided, in a shared schema too', async () => {
    const endless = `${'a'.repeat(60)}!`;
    for (const input of [{ words: endless }, { digits: `${'1'.repeat(100_000)}x` }]) {
      const { status, body } = await api.call('backtrack', input);
      expect([status, body.message]).toEqual([422, expect.stringContaining('must match')]);
    }
    expect((await api.call('backtrack', { reply: endless })).status).toBe(500);
    expect((await api.call('backtrack', { words: 'a!' })).body.message).toContain('words must match');
    expect((await api.action('backtrack', { words: 'a b', digits: 'a1' })).body).toEqual({ data: 'two words' });
  });

  test('text that a refusal quotes is shortened and fenced', async () => {
    const { message } = (await api.call('refuse')).body;
    expect(message.match(/<<<END_UNTRUSTED_CONTENT>>>/g)).toHaveLength(1);
    expect(message).toContain('…');
  });
});

describe('arguments', () => {
  const message = async (input) => (await api.call('search', input)).body.message;

  test('get their defaults, at every level and in the branch that matched', async () => {
    const { data } = (await api.action('search', { query: 'q', price: 0.07, via: { kind: 'door' } })).body;
    expect(data).toEqual({ query: 'q', price: 0.07, limit: 20, page: { size: 5 }, via: { kind: 'door', floor: 0 } });
  });

  test('are each named in a 422, with what is expected', async () => {
    expect(await message({ qeury: 'q', limit: 101, via: { kind: 'locker' } })).toBe(
      'Invalid arguments: query is required (a string); qeury is not known (did you mean query?); limit must be at most 100; via.bay is required (an integer).',
    );
  });

  test('a composed root is closed too', async () => {
    expect((await api.call('composed', { a: 'x', b: 'y', idempotency_key: 'k' })).body.data.result).toEqual({
      a: 'x',
      b: 'y',
    });
    expect((await api.call('composed', { a: 'x', c: 'y' })).body.message).toContain('c is not known');
  });

  test('an integer beyond 2^53 is refused, never rounded', async () => {
    for (const id of ['9007199254740993', '-9007199254740993.0', '1e30'])
      expect(await message(`{"query":"q","id":${id}}`)).toContain('id ');
    expect((await api.call('echo', '{"value":[90071992547409931]}')).body.message).toContain('value[0] is too large');
    const exact = ['90071992547409931', Number.MAX_SAFE_INTEGER, 6.02e23, 0.1234567890123456];
    expect((await api.action('echo', { value: exact })).body.data.value).toEqual(exact);
  });

  test('bound ones come from the server and cannot be sent, even to an open root', async () => {
    expect((await api.action('bound')).body.data).toEqual({ org_id: 'acme', region: 7 });
    expect((await api.call('bound', { org_id: 'acme' })).body).toMatchObject({
      code: 'unprocessable',
      message: expect.stringContaining('org_id'),
    });
  });

  test('an empty body is {}, whatever its type, and a byte order mark is read past', async () => {
    expect((await api.call('echo', undefined, { 'content-type': 'text/plain' })).body.data.result).toEqual({});
    expect((await api.call('echo', '\uFEFF{"value":1}')).body.data.result).toEqual({ value: 1 });
  });

  test('that would take exponential or quadratic time to check are answered', async () => {
    const nested = (op) => Array.from({ length: 45 }).reduce((inner) => ({ args: [inner], op: 'or' }), { op });
    expect((await api.call('search', { query: 'q', filter: nested('and') })).status).toBe(200);
    expect(await message({ query: 'q', filter: nested('xor') })).toContain('filter must fit one of its forms');
    const tags = Array.from({ length: 100_000 }, (_, id) => ({ id }));
    expect(await message({ query: 'q', tags: [{ id: 1 }, ...tags] })).toContain('tags must have no repeated items');
  });
});

describe('errors', () => {
  test.each([
    [400, 'bad_request', () => api.call('echo', '{"value":')],
    [400, 'bad_request', () => api.call('echo', Uint8Array.of(0x22, 0xff, 0x22))],
    [400, 'bad_request', () => api.get('/v1/ai/tools?format=yaml')],
    [400, 'bad_request', () => api.call('save', {}, { 'idempotency-key': 'two words' })],
    [400, 'toolset_unknown', () => api.get('/v1/ai/tools?toolsets=third'), 'first and second'],
    [400, 'toolset_unknown', async () => (await withKey('--scopes', '')).get('/v1/ai/tools?toolsets=x'), 'are: first.'],
    [401, 'unauthorized', () => client(server.url).call('nothing', '{')],
    [401, 'unauthorized', () => client(server.url, `toolc_${'0'.repeat(48)}`).get('/openapi.json')],
    [403, 'forbidden', async () => (await withKey('--scopes', 'READ_A')).call('both', { bad: 1 }), 'READ_B'],
    [403, 'forbidden', () => api.call('escalate'), 'READ_SECRET'],
    [403, 'reauth_required', () => api.call('confirmed')],
    [404, 'not_found', () => api.get('/v2')],
    [405, 'method_not_allowed', () => api.get('/v1/actions/echo')],
    [413, 'payload_too_large', () => api.call('echo', { value: 'x'.repeat(4 * 1024 * 1024) })],
    [
      413,
      'payload_too_large',
      () => api.call('echo', `{"value":${'['.repeat(100_000)}${']'.repeat(100_000)}}`),
      '100 levels',
    ],
    [422, 'unprocessable', () => api.call('echo', '[]'), 'must be a JSON object'],
    [422, 'unprocessable', () => api.call('echo', 'null'), 'must be a JSON object'],
    [422, 'unprocessable', () => api.call('echo', '{"__proto__":{"a":1}}'), '__proto__'],
    [422, 'unprocessable', () => api.call('refuse'), 'Upstream said'],
    [422, 'idempotency_key_required', () => api.call('charge')],
    [500, 'internal_error', () => api.call('crash')],
    [500, 'internal_error', () => api.call('misfit')],
    [501, 'not_implemented', () => api.call('stub')],
    [504, 'timeout', () => api.call('slow'), 'check before repeating'],
  ])('%i %s (%#)', async (status, code, request, words = '') => {
    const answer = await request();
    expect(answer.status).toBe(status);
    expect(answer.body).toEqual({
      error: expect.any(String),
      message: expect.stringContaining(words),
      confirm_url: code === 'reauth_required' ? expect.stringContaining('/v1/confirm/') : undefined,
      code,
      request_id: answer.headers.get('x-request-id'),
    });
    expect(answer.text).not.toContain('secret');
    expect(answer.headers.has('www-authenticate')).toBe(status === 401);
    expect((await client(server.url).get('/readyz')).status).toBe(200);
  });

  test('the detail of a 500 is in the log, under its request id, and a timeout aborts the signal', async () => {
    const { body } = await api.call('crash');
    await api.call('slow');
    await expect.poll(server.log).toMatch(new RegExp(`secret detail.*${body.request_id}[\\s\\S]*"aborted"`));
  });

  test('calls that arrive together each get their own whole answer', async () => {
    const head = `POST /v1/actions/echo HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer ${await made.key('--scopes', 'WRITE')}`;
    const sockets = Array.from({ length: 70 }, () => connect(Number(new URL(server.url).port), '127.0.0.1'));
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const answered = sockets.map(async (socket, index) => {
      const body = JSON.stringify({ value: `é${index}` });
      socket.write(`${head}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      expect(String(Buffer.concat(await socket.toArray()))).toContain(body);
    });
    await Promise.all(answered);
  });

  test('a client that leaves in mid-body does no harm', async () => {
    const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
    socket.end(
      `POST /v1/actions/echo HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${await made.key('--scopes', 'WRITE')}\r\ncontent-length: 99\r\n\r\n{`,
    );
    await once(socket.resume(), 'close');
    expect((await api.call('echo')).status).toBe(200);
  });
});

describe('keys', () => {
  test('a limited key works only on actions that apply its limit', async () => {
    const limited = await withKey('--scopes', 'READ_*', '--limit', 'mailbox=m1', '--limit', 'mailbox=m2');
    for (const refused of [
      limited.get('/v1/ai/tools'),
      limited.call('either'),
      limited.call('nothing'),
      limited.action('echo'),
    ]) {
      expect(await refused).toMatchObject({ status: 403, body: { code: 'api_key_mailbox_limited' } });
    }
    expect((await limited.action('nothing')).status).toBe(404);
    expect((await limited.action('either')).body.data).toEqual({ mailbox: ['m1', 'm2'] });
  });

  test('each has a rate of its own', async () => {
    const slow = await withKey('--scopes', 'READ_A', '--rate', '3');
    const answers = [];
    for (let call = 0; call < 4; call++) answers.push(await slow.call('echo'));
    expect(answers.map((it) => `${it.status} ${it.headers.get('x-ratelimit-remaining')}`)).toEqual([
      '200 2',
      '200 1',
      '200 0',
      '429 0',
    ]);
    expect(Number(answers[3].headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await api.call('echo')).status).toBe(200);
  });

  test('one that is revoked or has expired is refused, and none is stored', async () => {
    const { stdout, stderr } = await made.toolc('keys', 'create', '--scopes', 'READ_A');
    const doomed = client(server.url, stdout.trim());
    expect((await doomed.get('/v1/me')).status).toBe(200);
    await made.must('keys', 'revoke', stderr.match(/key_\w+/)[0]);
    await expect.poll(async () => (await doomed.get('/v1/me')).status, { timeout: 5000 }).toBe(401);

    expect((await (await withKey('--scopes', 'READ_A', '--expires', '1ms')).get('/v1/me')).status).toBe(401);
    expect(await made.must('keys', 'list')).toMatch(/revoked[\s\S]*expired/);
    expect(made.read('.toolc/toolc.db') + made.read('.toolc/toolc.db-wal')).not.toContain(stdout.trim());
  });

  test.each([
    [[], '--scopes'],
    [['--scopes', 'READ_C'], 'Did you mean'],
    [['--scopes', 'READ_S*'], 'privileged'],
    [['--preset', 'none'], 'no preset'],
    [['--scopes', 'WRITE', '--rate', '0'], '--rate'],
    [['--scopes', 'WRITE', '--expires', 'soon'], '--expires'],
    [['--scopes', 'WRITE', '--limit', 'mailbox='], '--limit'],
    [['--scopes', 'WRITE', '--limit', ''], '--limit'],
  ])('keys create %j is refused', async (options, words) => {
    expect(await made.toolc('keys', 'create', ...options)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });
});
