import { load } from 'js-yaml';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseDocument } from '../../src/compiler/load/document.js';
import { locate } from '../../src/importers/reading.js';
import { importer } from '../../src/methods/http/import/index.js';
import { reply, served, upstream } from '../methods/upstream.js';
import { project, sharedProject } from '../support/project.js';
import { dataOf, hosting, hostsOf } from '../tools-api/tenants.js';

const [service, issuer] = await Promise.all([upstream(), upstream(reply(200, { access_token: 'hidden-access' }))]);
const string = { type: 'string' };
const op = (operationId, more = {}) => ({ operationId, responses: { 200: { description: 'Done.' } }, ...more });
const parameter = (place, name, description = undefined, required = true) => ({
  name,
  in: place,
  description,
  required,
  schema: string,
});
const taking = (...parameters) => ({ parameters });
const sending = (type, properties, required = Object.keys(properties)) => ({
  requestBody: { content: { [type]: { schema: { type: 'object', properties, required } } } },
});
const key = (place, name) => ({ type: 'apiKey', in: place, name });
const bearer = { type: 'http', scheme: 'bearer' };
const basic = { type: 'http', scheme: 'basic' };
const securedBy = (securitySchemes, ...security) => ({ components: { securitySchemes }, security });
const described = (paths, more = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: service.url }],
  paths,
  ...more,
});
const getting = (more = {}) => ({ '/a': { get: op('getA', more) } });

/** What the importer makes of a description, with every note in one text. */
async function read(description, context = {}) {
  const imported = await importer({
    source: 'api.json',
    isUrl: false,
    envPrefix: () => 'SHOP',
    locate,
    readText: async () => JSON.stringify(description),
    fetch,
    parse: parseDocument,
    wants: () => true,
    progress() {},
    ...context,
  });
  const notes = [imported, ...imported.operations].flatMap((it) => it.notes ?? []).join('\n');
  return { ...imported, notes, first: imported.operations[0] };
}

describe('imported and served', () => {
  const AUTH = 'Authentication token.';
  const machine = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: issuer.url, scopes: { all: 'All' } } } };
  const scoped = (name, scope) => ({ get: op(name, { security: [{ machine: [scope] }] }) });
  const SOURCES = {
    keys: described(
      {
        '/all': { get: op('getAll', taking(parameter('header', 'x-app'))) },
        '/admin': { get: op('getAdmin', { security: [{ admin: [] }] }) },
        '/status': { get: op('getStatus', { security: [] }) },
        '/more': { get: op('getMore') },
      },
      securedBy(
        {
          app: key('header', 'X-App'),
          id: key('query', 'id'),
          pin: key('query', 'pin'),
          visit: key('cookie', 'visit'),
          bearer,
          admin: key('header', 'X-Admin'),
        },
        { app: [], id: [], pin: [], visit: [], bearer: [] },
      ),
    ),
    oauth: described(
      { '/a': scoped('getA', 'a.read'), '/b': scoped('getB', 'b.read'), '/c': scoped('leftOut', 'c.read') },
      securedBy({ machine }),
    ),
    chat: described(
      {
        '/header': { get: op('getByHeader', taking(parameter('header', 'token', AUTH))) },
        '/query': {
          get: op(
            'getByQuery',
            taking(parameter('query', 'token', AUTH), parameter('query', 'page_token', undefined, false)),
          ),
        },
        '/form': {
          post: op(
            'addByForm',
            sending('application/x-www-form-urlencoded', { token: { ...string, description: AUTH }, text: string }),
          ),
        },
        '/json': {
          post: op('addByJson', {
            ...taking(parameter('header', 'Idempotency-Key')),
            ...sending('application/json', { api_secret: { ...string, description: 'Your API secret.' } }),
          }),
        },
      },
      securedBy({ basic, bearer }, { basic: [] }, { bearer: [] }),
    ),
    modern: {
      ...described({
        '/find': {
          query: op('findThings', {
            tags: ['child'],
            description: '<p>Finds <b>things</b>.</p>',
            requestBody: {
              required: true,
              content: { 'application/json': { $ref: 'openapi#/components/mediaTypes/Search' } },
            },
          }),
          additionalOperations: { COPY: op('copyThings') },
        },
      }),
      openapi: '3.2.0',
      $self: 'https://docs.example.com/shop/openapi',
      tags: [
        { name: 'child', parent: 'parent' },
        { name: 'parent', summary: 'Things' },
      ],
      components: { mediaTypes: { Search: { schema: { $ref: 'parts.json#/Search' } } } },
    },
  };
  const made = sharedProject({
    ...Object.fromEntries(Object.entries(SOURCES).map(([name, it]) => [`${name}.json`, it])),
    'toolc.yaml': { version: 1, name: 'sample' },
    'parts.json': { Search: { type: 'object', properties: { words: string } } },
  });
  const said: Record<string, string> = {};
  let toolc;
  beforeAll(async () => {
    for (const api of Object.keys(SOURCES))
      said[api] = await made.must(
        'import',
        'openapi',
        `${api}.json`,
        '--api',
        api,
        '--writes',
        ...(api === 'oauth' ? ['--include', 'get_*'] : []),
      );
    for (const name of Object.values(said)
      .join()
      .match(/\b(KEYS|OAUTH|CHAT)_[A-Z_]+/g))
      made.env[name] = `hidden-${name}`;
    toolc = await served(made, '--scopes', 'READ_KEYS,READ_OAUTH,READ_CHAT,WRITE_CHAT,READ_MODERN');
  }, 60_000);
  const sent = async (name, input = {}) => {
    expect(await toolc.call(name, input)).toMatchObject({ status: 200 });
    return service.last;
  };

  test('every scheme of a requirement is sent', async () => {
    expect(await sent('get_all')).toMatchObject({
      url: '/all?id=hidden-KEYS_ID&pin=hidden-KEYS_PIN',
      headers: {
        authorization: 'Bearer hidden-KEYS_TOKEN',
        'x-app': 'hidden-KEYS_API_KEY',
        cookie: 'visit=hidden-KEYS_VISIT',
      },
    });
  });

  test('an operation with its own security gets that, and no other', async () => {
    const secrets = async (name) => JSON.stringify(await sent(name)).match(/hidden-\w+/g);
    expect([await secrets('get_admin'), await secrets('get_status')]).toEqual([['hidden-KEYS_ADMIN'], null]);
  });

  test('a token is asked for with the scopes of what was imported', async () => {
    await sent('get_a');
    expect(new URLSearchParams(issuer.last.text).get('scope')).toBe('a.read b.read');
  });

  test('the server fills a credential, wherever it goes, and no caller sees it', async () => {
    expect((await sent('get_by_header')).headers).toMatchObject({
      token: 'hidden-CHAT_TOKEN',
      authorization: 'Bearer hidden-CHAT_TOKEN',
    });
    expect((await sent('get_by_query', { page_token: 'p' })).url).toBe('/query?page_token=p&token=hidden-CHAT_TOKEN');
    expect(Object.fromEntries(new URLSearchParams((await sent('add_by_form', { text: 'a' })).text))).toEqual({
      text: 'a',
      token: 'hidden-CHAT_TOKEN',
    });
    service.answers((response, { text }) => reply(200, text)(response));
    expect((await toolc.call('add_by_json')).result).toEqual({ api_secret: '[redacted]' });
    const { text } = await toolc.api.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
    expect(text).toContain('page_token');
    expect(text).not.toMatch(/"(token|api_secret|Idempotency-Key)"/);
  });

  test('an idempotency header is a setting of the API', async () => {
    expect((await sent('add_by_json')).headers['idempotency-key']).toHaveLength(36);
  });

  test('OpenAPI 3.2', async () => {
    expect(await sent('find_things', { words: 'a' })).toMatchObject({ method: 'QUERY', text: '{"words":"a"}' });
    expect(load(made.read('tools/modern/find_things.yaml'))).toMatchObject({
      toolsets: ['child', 'parent'],
      description: expect.stringMatching(/^Finds \W*things\W*$/),
    });
    expect(load(made.read('toolc.yaml')).toolsets.parent).toBe('Things');
    expect(said.modern).toMatch(/COPY \/find.*method/);
  });

  test("a tenant's import asks no model for a credential, and reads no variable", async () => {
    const hosted = project({ 'toolc.yaml': { version: 1, name: 'sample', egress: { allow: hostsOf(service) } } });
    const acme = await (await hosting(hosted)).join('acme');
    const api = await acme.connect({ baseUrl: service.url });
    const answer = await acme.importInto(api, { schemaContent: JSON.stringify(SOURCES.chat), generateTools: true });
    expect(dataOf(answer, answer.status)).toMatchObject({ skipped: [] });
    const tools = JSON.stringify(await acme.list());
    expect(tools.match(/"(get|add)_by_\w+"/g)).toHaveLength(4);
    expect(tools).not.toMatch(/"(token|api_secret|env)"/);
  });
});

describe('an argument', () => {
  const others = Object.fromEntries(['/b', '/c', '/d'].map((path) => [path, { get: op(path) }]));
  const argumentsOf = async (path, more) => {
    const { first } = await read(
      described({ [path]: { post: op('act', more) }, ...others }, securedBy({ bearer }, { bearer: [] })),
    );
    return Object.keys(first.input.properties).filter((name) => !first.bind?.[name]);
  };

  test.each([
    ['header', 'X-Auth-Token', undefined],
    ['header', 'X-Shop-Api-Key', undefined],
    ['cookie', 'session_token', undefined],
    ['query', 'api_key', undefined],
    ['query', 'key', 'Your API key.'],
    ['query', 'client_secret', 'Issued when you created your application.'],
  ])('is not made of the %s %s', async (place, name, description) => {
    expect(await argumentsOf('/a', taking(parameter(place, name, description)))).toEqual([]);
  });

  test.each([
    ['/a', 'query', 'pageToken', undefined],
    ['/a', 'header', 'X-Continuation-Token', undefined],
    ['/a', 'query', 'token', 'The token of the next page.'],
    ['/a', 'query', 'token', 'The card token to charge.'],
    ['/a', 'query', 'token', 'The access token to revoke.'],
    ['/a', 'query', 'key', 'The key of the setting.'],
    ['/a', 'query', 'client_secret', 'The client secret of the source.'],
    ['/confirm', 'query', 'token', undefined],
    ['/keys/{api_key}', 'path', 'api_key', 'The API key.'],
  ])('is made at %s of the %s %s: %s', async (path, place, name, description) => {
    expect(await argumentsOf(path, taking(parameter(place, name, description)))).toEqual([name]);
  });

  test("is made of a record's password, and of another service's key", async () => {
    const fields = { password: string, mailer_api_key: { ...string, description: 'The API key.' }, secret: string };
    const many = Object.fromEntries([...'efghi'].map((it) => [`/${it}`, { get: op(it) }]));
    const { first } = await read(
      described({ '/a': { post: op('add', sending('application/json', fields)) }, ...many }),
    );
    expect([Object.keys(first.input.properties), first.bind]).toEqual([Object.keys(fields), undefined]);
  });
});

test('of several optional ways to send a credential, one is used', async () => {
  const ways = taking(...['access_token', 'api_key'].map((name) => parameter('query', name, undefined, false)));
  const queryOf = async (more = {}) => (await read(described(getting(ways), more))).first.method.http.queryParams;
  expect(await queryOf()).toEqual({ api_key: { env: 'SHOP_API_KEY' } });
  expect(await queryOf(securedBy({ bearer }, { bearer: [] }))).toBeUndefined();
});

test('an address keeps its query, prefers TLS, and is the start of a relative token endpoint', async () => {
  const servers = [{ url: 'http://a.example/v1?v=2' }, { url: 'https://a.example/v1?v=2' }];
  const machine = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } };
  const description = described(getting(taking(parameter('query', 'v'))), {
    servers,
    ...securedBy({ machine }, { machine: [] }),
  });
  expect(await read(description)).toMatchObject({
    api: { baseUrl: 'https://a.example/v1', query: { v: '2' } },
    notes: '',
  });
  const { api, first } = await read(description, { baseUrl: 'https://b.example/v1' });
  expect(api).toMatchObject({ query: { v: '2' }, auth: { tokenUrl: 'https://b.example/token' } });
  expect(first.input.properties).toEqual({});
});

describe('a description with the authorization code flow', () => {
  const flow = { authorizationUrl: 'https://id.example/auth?a="b"', tokenUrl: '/token', scopes: {} };
  const asking = (name, ...scopes) => ({ get: op(name, { security: scopes.map((it) => ({ user: [it] })) }) });
  const paths = { '/a': asking('getA', 'a:read', 'admin'), '/b': asking('getB', 'b:read') };
  const description = described(paths, securedBy({ user: { type: 'oauth2', flows: { authorizationCode: flow } } }));
  const offerIn = (text) => load(/\{ type: connection.*/.exec(text)[0]);
  const offer = {
    type: 'connection',
    authorizationUrl: 'https://id.example/auth?a=%22b%22',
    tokenUrl: `${service.url}/token`,
    clientId: { env: 'SHOP_CLIENT_ID' },
    clientSecret: { env: 'SHOP_CLIENT_SECRET' },
    scopes: ['a:read', 'b:read'],
  };

  test('is offered a connection, which compiles and outlasts an update', async () => {
    const made = project({ 'toolc.yaml': 'version: 1\nname: shop\n', 'api.json': description });
    const printed = await made.must('import', 'openapi', 'api.json', '--api', 'shop');
    expect(offerIn(printed)).toEqual(offer);
    const settings = load(made.read('toolc.yaml'));
    settings.apis.shop.auth = offerIn(printed);
    made.write({ 'toolc.yaml': settings });
    await made.must('import', 'update');
    expect(load(made.read('toolc.yaml')).apis.shop.auth).toEqual(offer);
    await made.must('check');
  });

  test('is offered one in Swagger 2.0 too, but not to a tenant', async () => {
    const securityDefinitions = { user: { type: 'oauth2', flow: 'accessCode', ...flow } };
    const { notes } = await read({
      swagger: '2.0',
      info: {},
      host: 'a.example',
      schemes: ['https'],
      paths,
      securityDefinitions,
    });
    expect(offerIn(notes)).toEqual({ ...offer, tokenUrl: 'https://a.example/token' });
    expect((await read(description, { isTenantDefined: true })).notes).not.toContain('connection');
  });
});

test.each([
  ['https://files.example/up', { name: 'files', api: { baseUrl: 'https://files.example/up' } }],
  ['/v2', { name: 'v2', api: { baseUrl: `${service.url}/v2` } }],
  ['https://{shop}.example', { name: 'shop_example', api: { baseUrl: { env: 'SHOP_SHOP_EXAMPLE_BASE_URL' } } }],
])("an operation's own server %s is an API of its own", async (url, connection) => {
  expect((await read(described(getting({ servers: [{ url }] })))).first.connection).toMatchObject(connection);
});

test('names of APIs and variables do not depend on which operations are imported', async () => {
  const at = (name) => ({
    get: op(name, { servers: [{ url: `https://api.${name}.example` }], security: [{ [name]: [] }] }),
  });
  const description = described(
    { '/a': at('a'), '/b': at('b') },
    securedBy({ basic, a: bearer, b: bearer }, { basic: [] }),
  );
  const [all, one] = [await read(description), await read(description, { wants: ({ name }) => name === 'b' })];
  expect(all.api.auth.type).toBe('basic');
  expect(one.first.connection).toEqual(all.operations[1].connection);
  expect(one.first.connection).toMatchObject({ name: 'api2_b', api: { auth: { token: { env: 'SHOP_B_TOKEN' } } } });
});

test('an operation under x-ms-paths is imported without the query that tells it apart', async () => {
  const { operations } = await read(described(getting(), { 'x-ms-paths': { '/a?all': { get: op('getAll') } } }));
  expect(operations[1]).toMatchObject({ id: 'GET /a?all', method: { http: { path: '/a' } } });
});

const needing = (scheme) => securedBy({ it: scheme }, { it: [] });
const device = { type: 'oauth2', flows: { deviceAuthorization: { deviceAuthorizationUrl: '/d', tokenUrl: '/t' } } };
const given = { baseUrl: 'https://b.example' };
test.each([
  ['https://test.example', {}, { servers: [{ url: 'https://a.example' }, { url: 'https://test.example' }] }],
  ['region=eu', {}, { servers: [{ url: 'https://{region}.example', variables: { region: { default: 'eu' } } }] }],
  ['/v1 is not a whole', {}, { servers: [{ url: '/v1' }] }],
  ['ends in /v1', {}, { servers: [{ url: 'https://a.example/v1/' }] }, given],
  ['its own server, https://files.example', { servers: [{ url: 'https://files.example' }] }, {}, given],
  ['a client certificate', {}, needing({ type: 'mutualTLS' })],
  ['digest authentication', {}, needing({ type: 'http', scheme: 'Digest' })],
  ['a signature', {}, needing({ ...key('header', 'Authorization'), 'x-amazon-apigateway-authtype': 'awsSigv4' })],
  ['a person to sign in', {}, needing(device)],
  ['the whole Authorization header', {}, needing(key('header', 'Authorization'))],
  ['SHOP_AUTHORIZATION', taking(parameter('header', 'Authorization')), {}],
  ['not set up: old', {}, securedBy({ old: { ...bearer, deprecated: true }, basic }, { old: [] }, { basic: [] })],
  ['x-ms-pageable', { 'x-ms-pageable': { nextLinkName: 'next' } }, {}],
  ['callbacks: onDone', { callbacks: { onDone: {} } }, {}],
] as [string, object, object, object?][])('a note names %s', async (words, operation, more, context = {}) => {
  expect((await read(described(getting(operation), more), context)).notes).toContain(words);
});

test('a description that is honoured whole gives no note', async () => {
  expect((await read(described(getting(), needing(bearer)))).notes).toBe('');
});
