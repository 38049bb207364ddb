import { describe, expect, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { inParallel, tally } from '../store/support/deployment.js';
import { sharedProject } from '../support/project.js';
import {
  custom,
  dataOf,
  definition,
  expectError,
  expectFailedRun,
  getting,
  hosting,
  hostsOf,
  taking,
  UNUSED_ID,
  using,
} from './tenants.js';

const service = await upstream();
const endpoint = service.url;
const made = sharedProject({ 'toolc.yaml': { version: 1, name: 'sample', egress: { allow: hostsOf(service) } } });
const { join } = await hosting(made);
const [acme, other] = await Promise.all([join('acme'), join('other')]);
const provider = await acme.provide({ baseUrl: endpoint, apiKey: 'sample-key' });

const protoDefinition = 'syntax = "proto3"; message M {} service Shop { rpc Get(M) returns (M); }';
const CONFIGS = {
  http: { method: 'GET', path: endpoint },
  graphql: { endpoint, query: '{ a }' },
  soap: { endpoint, operation: 'Find' },
  grpc: { endpoint, serviceName: 'Shop', methodName: 'Get', protoDefinition },
  llm: { providerId: provider.id, promptTemplate: 'Go' },
};
const SLOW = { type: 'string', pattern: '^(a+)+$' };
const TRIGGER = `${'a'.repeat(60)}!`;

/** Makes the change on create and on patch. */
async function expectRefused(good, change, word) {
  const stored = await acme.create(good);
  const merged = { ...good, name: `${good.name}_refused`, ...change };
  const field = `${good.executionMethod}Config`;
  if (change[field]) merged[field] = { ...good[field], ...change[field] };
  const withoutNulls = JSON.stringify(merged, (_, value) => value ?? undefined);
  expectError(await acme.post(withoutNulls), 400, word);
  expectError(await acme.patch(stored, change), 400, word);
  expect(await acme.read(stored)).toEqual(stored);
}

describe('a definition that could not run is refused by its field, and changes nothing', () => {
  test.each([
    ['name', { name: null }],
    ['name', { name: 'two words' }],
    ['name', { name: 7 }],
    ['description', { description: null }],
    ['type', { type: 'gadget' }],
    ['status', { status: 'asleep' }],
    ['class', { class: 'admin' }],
    ['scopes', { scopes: ['UNDECLARED'] }],
    ['scopes', { scopes: 'TOOLS_EXECUTE' }],
    ['toolsets', { toolsets: 5 }],
    ['executionMethod', { executionMethod: null, code: null }],
    ['executionMethod', { executionMethod: 'ftp' }],
    ['executionMethod', { executionMethod: 'constructor' }],
    ['code', { code: null }],
    ['code', { code: 'return (;' }],
    ['httpConfig', { httpConfig: CONFIGS.http }],
    ['parameters', { parameters: 'none' }],
    ['parameters', { parameters: { type: 'array' } }],
    ['parameters.properties.a', taking({ a: { type: 'text' } })],
    ['parameters.properties.a', taking({ a: { type: 'string', pattern: '(' } })],
    ['parameters.properties.a', taking({ a: { type: 'integer', default: 'one' } })],
    ['parameters.properties.a', taking({ a: { $ref: '#/$defs/absent' } })],
    ['output', { output: { type: 'text' } }],
    ['configuration.timeout', { configuration: { timeout: -1 } }],
    ['configuration.timeout', { configuration: { timeout: '5s' } }],
    ['configuration.timeout', { configuration: { timeout: 1e12 } }],
    ['retries', { configuration: { retries: 3 } }],
    ['apiId', { apiId: UNUSED_ID }],
    ['colour', { colour: 'red' }],
  ])('%s in %j', (field, change) => expectRefused(custom(), change, field));

  test.each(Object.entries(CONFIGS).flatMap(([method, config]) => Object.keys(config).map((key) => [method, key])))(
    '%sConfig without %s',
    (method, key) => expectRefused(using(method, CONFIGS[method]), { [`${method}Config`]: { [key]: null } }, key),
  );

  test.each([
    ['http', { code: 'return 1;' }, 'code'],
    ['http', { httpConfig: null }, 'httpConfig'],
    ['http', { httpConfig: { method: 'FETCH' } }, 'httpConfig.method'],
    ['http', { httpConfig: { path: '/relative' } }, 'httpConfig.path'],
    ['http', { httpConfig: { path: `${endpoint}/{undeclared}` } }, 'httpConfig.path'],
    ['http', { httpConfig: { verb: 'GET' } }, 'verb'],
    ['http', { authConfig: { type: 'magic', config: {} } }, 'authConfig.type'],
    ['http', { authConfig: { type: 'bearer', config: {} } }, 'token'],
    ['graphql', { graphqlConfig: { query: '{ a' } }, 'graphqlConfig.query'],
    ['soap', { soapConfig: { bodyTemplate: '<a>' } }, 'soapConfig.bodyTemplate'],
    ['grpc', { grpcConfig: { methodName: 'Buy' } }, 'grpcConfig.methodName'],
    ['grpc', { grpcConfig: { protoDefinition: '<html>' } }, 'grpcConfig.protoDefinition'],
    ['llm', { llmConfig: { providerId: UNUSED_ID } }, 'llmConfig.providerId'],
    ['llm', { llmConfig: { promptTemplate: '{{undeclared}}' } }, 'llmConfig.promptTemplate'],
  ])('%s with %j', (method, change, field) => expectRefused(using(method, CONFIGS[method]), change, field));

  test('sdk without its config', async () =>
    expectError(await acme.post(definition({ executionMethod: 'sdk' })), 400, 'sdkConfig'));

  test.each(['{', '[]', '"text"'])('the body %s', async (body) => {
    const stored = await acme.create(custom());
    for (const path of [acme.tools, '/apis', '/llm-providers']) expectError(await acme.send('POST', path, body), 400);
    expectError(await acme.patch(stored, body), 400);
  });
});

test('a patch merges one level into a config, and may change the method', async () => {
  const stored = await acme.create(using('http', { ...CONFIGS.http, headers: { a: '1' }, queryParams: { q: '1' } }));
  const { httpConfig } = dataOf(await acme.patch(stored, { httpConfig: { headers: { b: '2' }, queryParams: null } }));
  expect(httpConfig).toEqual({ ...CONFIGS.http, headers: { b: '2' } });
  dataOf(await acme.patch(stored, { executionMethod: 'custom', code: 'return 3;', httpConfig: null }));
  expect(await acme.result(stored)).toBe(3);
});

describe('limits', () => {
  test('a definition has at most 256 KB, and its parameters 64 KB', async () => {
    const code = (size) => `return "${'x'.repeat(size)}".length;`;
    expect(await acme.result(await acme.create(custom(code(250_000))))).toBe(250_000);
    await expectRefused(custom(), { code: code(270_000) }, '256 KB');
    await expectRefused(custom(), taking({ a: { description: 'x'.repeat(70_000) } }), '64 KB');
  });

  test("defaults add at most 1 MB to a call's arguments", async () => {
    const items = { type: 'object', properties: { text: { type: 'string', default: 'x'.repeat(50_000) } } };
    const created = await acme.create(
      custom('return parameters.a.at(-1).text.length;', taking({ a: { type: 'array', items } })),
    );
    expectFailedRun(await acme.execute(created, { a: Array(100).fill({}) }), 422, 'defaults');
    expect(await acme.result(created, { a: Array(10).fill({}) })).toBe(50_000);
  });

  describe('a schema that doubles at each of 50 references', () => {
    const withDefaults = (next) => ({
      type: 'object',
      properties: { a: { ...next, default: {} }, b: { ...next, default: {} } },
    });
    function doubling(step) {
      const steps = Array.from({ length: 50 }, (_, index) => [`d${index}`, step({ $ref: `#/$defs/d${index + 1}` })]);
      const $defs = { ...Object.fromEntries(steps), d50: { type: 'object' } };
      return { class: 'read', parameters: { type: 'object', properties: { a: { $ref: '#/$defs/d0' } }, $defs } };
    }

    test('is refused if a default at its root sets all the others off', async () => {
      const { parameters } = doubling(withDefaults);
      parameters.properties.a.default = {};
      await expectRefused(custom(), { parameters }, 'parameters');
    });

    test.each([
      ['allOf', (next) => ({ allOf: [next, next] })],
      ['anyOf', (next) => ({ anyOf: [next, next] })],
      ['properties', (next) => ({ type: 'object', properties: { a: next, b: next } })],
      ['defaults', withDefaults],
    ])('by %s is refused, or else listed and called', async (_, step) => {
      const answer = await acme.post(custom('return 1;', doubling(step)));
      if (answer.status !== 201) return expectError(answer, 400, 'parameters');
      const created = answer.body.data;
      for (const query of ['', '?format=openai&strict=true', '?format=anthropic&strict=true', '?format=gemini'])
        expect((await acme.get(`/v1/ai/tools${query}`)).text).toContain(created.name);
      expect((await acme.get('/openapi.json')).text).toContain(created.name);
      expect((await acme.execute(created, { a: 1 })).status).toBe(422);
      expect([200, 422]).toContain((await acme.call(created.name, { a: {} })).status);
      await acme.remove(created);
    });
  });

  test.each([
    ['/apis', { type: 'openapi', baseUrl: endpoint }],
    ['/llm-providers', { baseUrl: endpoint, model: 'small' }],
  ])('an organization has at most 100 of %s', async (path, fields) => {
    const add = async (_, index) => (await other.send('POST', path, { name: `n${index}`, ...fields })).status;
    expect(tally(await inParallel(Array.from({ length: 104 }), 8, add))).toEqual({ 201: 100, 409: 4 });
  });

  test('an organization has at most 2,000 tools', async () => {
    const full = await join('full');
    const paths = Array.from({ length: 1998 }, (_, index) => [`/r${index}`, { get: { responses: {} } }]);
    const schemaContent = { openapi: '3.0.3', info: { title: 'Many', version: '1' }, paths: Object.fromEntries(paths) };
    const { tools } = dataOf(await full.importInto(await full.connect({ baseUrl: endpoint }), { schemaContent }));
    const answers = await Promise.all([1, 2, 3, 4, 5].map(() => full.post(getting(endpoint))));
    expect(tally(answers.map(({ status }) => status))).toEqual({ 201: 2, 409: 3 });
    expectError(await full.importInto(await full.connect({ baseUrl: endpoint }), { schemaContent }), 409);
    expect((await full.list()).total).toBe(2000);
    await acme.create(getting(endpoint));
    await full.remove(tools[0]);
    await full.create(getting(endpoint));
  });
});

test('a long chain of references is refused, in a tool and in an import', async () => {
  const chain = (prefix) =>
    Object.fromEntries(
      Array.from({ length: 1500 }, (_, i) => [`d${i}`, i < 1499 ? { $ref: `${prefix}d${i + 1}` } : { type: 'object' }]),
    );
  const parameters = { type: 'object', properties: { a: { $ref: '#/$defs/d0' } }, $defs: chain('#/$defs/') };
  expectError(await acme.post({ ...custom(), parameters }), 400, 'more than 100 references');

  const content = { 'application/json': { schema: { $ref: '#/components/schemas/d0' } } };
  const schemaContent = {
    openapi: '3.0.3',
    info: { title: 'Chain', version: '1' },
    paths: { '/a': { post: { requestBody: { content }, responses: { 200: { content } } } } },
    components: { schemas: chain('#/components/schemas/') },
  };
  const { body } = await acme.importInto(await acme.connect({ baseUrl: endpoint }), { schemaContent });
  expect(JSON.stringify(body)).toContain('more than 100 references');
});

// Unguarded, the pattern would take years over its trigger, so any answer shows that it was stopped.
describe('a pattern that backtracks without end', () => {
  test('is refused with a default that sets it off', () =>
    expectRefused(custom(), taking({ a: { ...SLOW, default: TRIGGER } }), 'parameters'));

  test.each([
    ['pattern', { a: SLOW }, (text) => ({ a: text })],
    ['propertyNames', { a: { type: 'object', propertyNames: SLOW } }, (text) => ({ a: { [text]: 1 } })],
    [
      'patternProperties',
      { a: { type: 'object', patternProperties: { [SLOW.pattern]: {} }, additionalProperties: false } },
      (text) => ({ a: { [text]: 1 } }),
    ],
  ])('in %s fails only the call that sets it off', async (_, properties, input) => {
    const slow = await acme.create(custom('return 1;', { class: 'read', ...taking(properties) }));
    const quick = await other.create(custom('return 2;'));
    const [executed, called, overMcp, result] = await Promise.all([
      acme.execute(slow, input(TRIGGER)),
      acme.call(slow.name, input(TRIGGER)),
      acme.mcp('tools/call', { name: slow.name, arguments: input(TRIGGER) }),
      other.result(quick),
    ]);
    expectFailedRun(executed, 422);
    expect([called.status, overMcp.result.isError, result]).toEqual([422, true, 2]);
    expect(await acme.result(slow, input('aaa'))).toBe(1);
  });

  test('is stopped when its repeats are counted', async () => {
    const counted = { type: 'string', pattern: `^a*${'a{999}'.repeat(20)}b` };
    const slow = await acme.create(custom('return 1;', taking({ a: counted })));
    expectFailedRun(await acme.execute(slow, { a: 'a'.repeat(45_000) }), 422);
  });

  test('is stopped in an output schema', async () => {
    const output = { type: 'object', properties: { a: SLOW }, required: ['a'] };
    service.answers(reply(200, { a: TRIGGER }));
    expect(await acme.result(await acme.create(getting(endpoint, { output })))).toEqual({ a: TRIGGER });

    const content = JSON.stringify({ a: TRIGGER });
    service.answers(reply(200, { choices: [{ message: { content }, finish_reason: 'stop' }] }));
    const asking = await acme.create(using('llm', { ...CONFIGS.llm, outputMode: 'json', outputSchema: output }));
    expectFailedRun(await acme.execute(asking), 502);
  });
});
