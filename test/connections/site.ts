import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { afterAll, beforeAll } from 'vitest';
import { Browser, connectAccount } from '../../scripts/sign-in.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';
import { CLIENT_SECRET, startVendor } from './vendor.js';

const auth = {
  type: 'connection',
  authorizationUrl: { env: 'VENDOR' },
  tokenUrl: { env: 'TOKEN_URL' },
  clientId: { env: 'CLIENT_ID' },
  clientSecret: { env: 'CLIENT_SECRET' },
};
const baseUrl = { env: 'API' };
const failsWhen = { required: ['ok'], properties: { ok: { const: false } } };
const protoDefinition =
  'syntax = "proto3"; message Me { string account = 1; } service Chat { rpc Get(Me) returns (Me); }';
const get = (path, more = {}) => ({ api: 'chat', http: { method: 'GET', path }, ...more });
const change = (more) => ({ api: 'chat', class: 'write', http: { method: 'POST', path: '/change' }, ...more });

const FILES = {
  'toolc.yaml': {
    version: 1,
    name: 'connections',
    scopes: { ALL: 'Everything' },
    roles: { member: ['ALL'], admin: ['ALL', 'CONNECTIONS_WRITE'] },
    audit: { arguments: true },
    apis: {
      chat: { baseUrl, auth, failsWhen },
      rpc: { baseUrl: { env: 'RPC' }, auth, protoDefinition },
      tracker: { baseUrl: { env: 'MCP' }, auth },
      team: { baseUrl, auth: { ...auth, per: 'organization' } },
    },
  },
  ...Object.assign({}, ...['me', 'echo', 'complain', 'never', 'lenient'].map((name) => tool(name, get(`/${name}`)))),
  ...tool('hasty', get('/me', { timeout: '1s' })),
  ...tool('team', get('/me', { api: 'team' })),
  ...tool('change', change({})),
  ...tool('redirected', change({ http: { method: 'POST', path: '/redirect' } })),
  ...tool('confirmed', change({ confirm: true })),
  ...tool('announce', change({ class: 'send', scopes: ['ALL'], propose: { scopes: ['ALL'] } })),
  ...tool('by_graphql', { api: 'chat', graphql: { endpoint: '/graphql', query: '{ account }' } }),
  ...tool('by_soap', {
    api: 'chat',
    soap: { endpoint: '/soap', operation: 'Get', namespace: 'urn:chat' },
    responseMapping: { dataPath: 'Me' },
  }),
  ...tool('by_code', { api: 'chat', code: "return (await fetch('/me')).json();" }),
  ...tool('by_mcp', { api: 'tracker', mcp: { tool: 'me' } }),
  ...tool(
    'by_handler',
    { class: 'write' },
    "async (_, { api }) => (await api('chat')('/me', { method: 'POST' })).json()",
  ),
  ...tool('by_grpc', { api: 'rpc', grpc: { serviceName: 'Chat', methodName: 'Get' } }),
};

/** Answers with the account of the token. */
async function startRpc(vendor) {
  const server = new Server();
  const same = (bytes) => bytes;
  const answer = ({ metadata }, reply) => {
    const account = vendor.ownerOf(metadata.get('authorization')[0]);
    if (account) reply(null, Buffer.from(`\n${String.fromCharCode(account.length)}${account}`));
    else reply({ code: status.UNAUTHENTICATED });
  };
  server.register('/Chat/Get', answer, same, same, 'unary');
  const port = await new Promise((resolve) =>
    server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_, it) => resolve(it)),
  );
  return { url: `http://127.0.0.1:${port}`, stop: () => server.forceShutdown() };
}

/** Two replicas, a vendor, and two people with a key each. It lasts for the file. */
export function deployment(storeEnv = async () => ({})) {
  const project = sharedProject(FILES);
  const site = { project, vendor: undefined, servers: [], admin: undefined, member: undefined };
  let rpc: Awaited<ReturnType<typeof startRpc>>;

  async function addPerson(role) {
    const email = `${role}@example.com`;
    const password = await project.must('users', 'add', email, '--role', role);
    const key = await project.key('--user', email, '--scopes', 'ALL', '--rate', '100000');
    const browser = new Browser(site.servers[0].url);
    const at = (server) => client(server.url, key);
    const visit = (url) => browser.openAs(url, email, password);
    const links = {};
    const pageOf = async (name) => {
      links[name] ??= (await at(site.servers[0]).call(name)).body.connect_url;
      return visit(links[name]);
    };
    return {
      ...at(site.servers[0]),
      ...{ email, key, browser, at, visit, pageOf },
      /** Connects `account` at the API of the tool `name`. */
      async connect(account, quirks = {}, name = 'me') {
        site.vendor.quirks[account] = quirks;
        const page = await connectAccount(browser, await pageOf(name), account);
        if (page.status !== 200) throw new Error(page.text);
      },
      disconnect: async () => browser.submit(await pageOf('me'), { end_connection: 'chat' }),
    };
  }

  beforeAll(async () => {
    site.vendor = await startVendor();
    rpc = await startRpc(site.vendor);
    const { url } = site.vendor;
    const env = { VENDOR: url, API: `${url}/api`, TOKEN_URL: `${url}/token`, RPC: rpc.url, CLIENT_ID: 'toolc' };
    Object.assign(project.env, env, { CLIENT_SECRET, MCP: `${url}/api/mcp` }, await storeEnv());
    await project.must('generate');
    site.servers = await Promise.all([project.serve(), project.serve()]);
    [site.admin, site.member] = await Promise.all(['admin', 'member'].map(addPerson));
  }, 120_000);
  afterAll(() => [site.vendor, rpc].map((it) => it?.stop()));
  return site;
}

/** The account that a call was made as, or else its error's code. */
export const accountOf = ({ body }) => body.data?.result?.account ?? body.code;
