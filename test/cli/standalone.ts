// What a build must do when its folder is all that there is. The tests are the same for both stores.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { CHECKOUT } from '../../scripts/scratch-project.js';
import { accessToken, Browser } from '../../scripts/sign-in.js';
import { consoleOf } from '../support/console.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';
import { Outside } from '../system/outside.js';
import { ALL_SCOPES, custom, dataOf, tenant } from '../tools-api/tenants.js';

const SERVICES = join(CHECKOUT, 'scripts/bench/services.js');
const PROTO =
  'syntax = "proto3"; message Record { string id = 1; } service Records { rpc Get(Record) returns (Record); }';
const input = (id = {}) => ({ type: 'object', properties: { id: { type: 'string', ...id } }, required: ['id'] });

const METHODS = {
  http: { api: 'web', http: { method: 'GET', path: '/records/{id}' } },
  graphql: { api: 'web', graphql: { endpoint: '/graphql', query: 'query($id: ID!) { record(id: $id) { id } }' } },
  soap: { api: 'web', soap: { endpoint: '/soap', operation: 'Get', namespace: 'urn:records' } },
  grpc: { api: 'rpc', grpc: { serviceName: 'Records', methodName: 'Get', protoDefinition: PROTO } },
  llm: { llm: { providerId: 'model', promptTemplate: 'Repeat {{id}}.' } },
  code: { code: 'return { id: parameters.id };' },
};

const SCHEMAS = {
  openapi: JSON.stringify({
    openapi: '3.1.0',
    info: { title: 'Records', version: '1' },
    paths: { '/records/rec_1': { get: { operationId: 'getFirst', responses: { 200: { description: 'It.' } } } } },
  }),
  graphql: 'type Record { id: ID } type Query { record: Record }',
  grpc: PROTO,
  soap: `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
      xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:records" targetNamespace="urn:records">
    <message name="In"/><message name="Out"><part name="id" type="xs:string"/></message>
    <portType name="Port"><operation name="GetOne"><input message="t:In"/><output message="t:Out"/></operation></portType>
    <binding name="Binding" type="t:Port">
      <soap:binding style="rpc" transport="http://schemas.xmlsoap.org/soap/http"/>
      <operation name="GetOne"><soap:operation soapAction="urn:GetOne"/>
        <input><soap:body use="literal"/></input><output><soap:body use="literal"/></output>
      </operation>
    </binding>
    <service name="Records"><port name="Port" binding="t:Binding"><soap:address location="http://127.0.0.1/soap"/></port></service>
  </definitions>`,
};

/** The folder that `made` builds, copied to where no package can be found. */
export async function copiedAlone(made, site, runtime = [process.execPath]) {
  await made.must('build');
  cpSync(made.path('build'), site.dir, { recursive: true });
  const [program, ...flags] = runtime;
  return {
    run: (args, env = {}) => site.run(program, [...flags, 'server.js', ...args], env),
    must: (...args) => site.exec(program, ...flags, 'server.js', ...args),
    serve: (env = {}) => site.start(program, [...flags, 'server.js'], { PORT: '0', ...env }),
  };
}

/** `emptyStore` gives the environment of a new store, and `install` what the copied folder needs for it. */
export function standaloneSuite({ emptyStore, install = async (_) => {}, runtime = [process.execPath] }) {
  const made = sharedProject();
  const site = new Outside();
  let [build, web, rpc, url, acme] = [];

  beforeAll(async () => {
    [web, rpc] = await Promise.all(['web', 'rpc'].map((it) => made.start(process.execPath, [SERVICES, it])));
    made.link('date-fns');
    made.write({
      'toolc.yaml': {
        version: 1,
        name: 'records',
        console: true,
        scopes: { READ: 'Read' },
        roles: { reader: ['READ'] },
        apis: { web: { baseUrl: web.url }, rpc: { baseUrl: rpc.url } },
        providers: { model: { baseUrl: web.url, model: 'sample' } },
        egress: { allow: [web, rpc].map((it) => new URL(it.url).host) },
      },
      ...tool('slow_pattern', { input: input({ pattern: '^(a+)+$|!$' }) }, '({ id }) => id.length'),
      ...tool('later', { scopes: ['READ'] }),
      'tools/later.ts': `import { addDays } from 'date-fns/addDays';\nexport default () => +addDays(0, 1);`,
    });
    for (const [name, method] of Object.entries(METHODS)) made.write(tool(name, { input: input(), ...method }));
    build = await copiedAlone(made, site, runtime);
    Object.assign(site.env, await emptyStore(site), { TOOLC_SECRET: 'a secret that is long enough for these tests' });
    await install(site);
    const key = await build.must('keys', 'create', '--org', 'acme', '--scopes', `READ,${ALL_SCOPES}`);
    ({ url } = await build.serve());
    acme = tenant(url, key, 'acme');
    return () => site.remove();
  });

  test.each(Object.keys(METHODS))('the method %s runs', async (name) => {
    expect(await acme.call(name, { id: 'rec_1' })).toMatchObject({
      status: 200,
      text: expect.stringContaining('rec_1'),
    });
  });

  test("a handler has its package, and a pattern that backtracks has its worker's verdict", async () => {
    expect((await acme.action('later')).body).toEqual({ data: 86_400_000 });
    expect((await acme.action('slow_pattern', { id: `${'a'.repeat(60)}!` })).body).toEqual({ data: 61 });
  });

  test('the Tools API stores a tool and runs it', async () => {
    expect(await acme.result(await acme.create(custom('return 6 * 7;')))).toBe(42);
  });

  test.each(Object.keys(SCHEMAS))('the Tools API imports a schema of the type %s', async (type) => {
    const baseUrl = { openapi: web.url, grpc: rpc.url }[type] ?? `${web.url}/${type}`;
    const api = await acme.connect({ type, baseUrl });
    const { status, text } = await acme.importInto(api, { schemaContent: SCHEMAS[type], generateTools: true });
    expect(status, text).toBeLessThan(300);
    const [imported] = dataOf(await acme.get(`${acme.tools}?apiId=${api.id}`)).tools;
    expect(JSON.stringify(await acme.result(imported, type === 'grpc' ? { id: 'rec_1' } : {}))).toContain('rec_1');
  });

  test('a person signs in, to an assistant and to the console', async () => {
    const email = 'ann@example.com';
    const password = await build.must('users', 'add', email, '--role', 'reader');
    expect(await client(url, await accessToken(url, email, password)).names()).toContain('later');

    const browser = new Browser(url);
    await browser.openAs(`${url}/console`, email, password);
    expect((await browser.open(`${url}/console/assets/app.css`)).text).toContain('.badge');
    expect((await (await consoleOf(browser)).get('exports/mcp')).body.tokens).toBeGreaterThan(100);
  });

  test('the audit shows a refusal', async () => {
    await acme.call('nothing');
    const refusals = async () => JSON.parse(await build.must('audit', '--outcome', 'not_found', '--format', 'json'));
    await expect.poll(refusals, { timeout: 30_000 }).toHaveLength(1);
  });

  test('a backup restores into an empty store, which takes a new secret', async () => {
    const stored = await acme.create(custom(`return 'zoë 🙂';`));
    await build.must('backup', 'monday.db');
    const env = await emptyStore(site);
    expect(await build.run(['restore', 'monday.db'], env)).toMatchObject({ code: 0 });
    expect((await build.run(['keys', 'list'], env)).stdout.trim()).toBe(await build.must('keys', 'list'));

    env.TOOLC_SECRET = 'another secret, which is also long enough';
    expect(await build.run(['secret', 'reset'], env)).toMatchObject({ code: 0 });
    const key = (await build.run(['keys', 'create', '--org', 'acme', '--scopes', ALL_SCOPES], env)).stdout.trim();
    expect(await tenant((await build.serve(env)).url, key, 'acme').result(stored)).toBe('zoë 🙂');
  });

  return site;
}
