import { fileURLToPath } from 'node:url';
import type { FileTree, Running } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const SERVICES = fileURLToPath(new URL('../services.js', import.meta.url));
const PROTO =
  'syntax = "proto3"; message Record { string id = 1; } service Records { rpc Get(Record) returns (Record); }';
const METHODS = {
  http: { api: 'web', http: { method: 'GET', path: '/records/{id}' } },
  graphql: { api: 'web', graphql: { endpoint: '/graphql', query: 'query($id: ID!) { record(id: $id) { id } }' } },
  soap: { api: 'web', soap: { endpoint: '/soap', operation: 'Get', namespace: 'urn:bench' } },
  grpc: { api: 'rpc', grpc: { serviceName: 'Records', methodName: 'Get', protoDefinition: PROTO } },
  llm: { llm: { providerId: 'model', promptTemplate: 'Repeat {{id}}.' } },
  code: { code: 'return { id: parameters.id };' },
  sdk: {
    sdk: {
      packageName: 'records',
      imports: [{ name: 'get' }],
      call: { methodPath: 'get', args: [{ type: 'parameter', key: 'id' }] },
    },
  },
};

const input = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const FILES: FileTree = {
  'toolc.yaml': {
    version: 1,
    name: 'bench',
    scopes: { ALL: 'Everything' },
    apis: { web: { baseUrl: { env: 'WEB' } }, rpc: { baseUrl: { env: 'RPC' } } },
    providers: { model: { baseUrl: { env: 'WEB' }, model: 'sample' } },
    sdk: { packages: ['records'] },
  },
  'node_modules/records/package.json': { name: 'records', type: 'module', main: 'index.js' },
  'node_modules/records/index.js': 'export const get = (id) => ({ id });',
  ...Object.fromEntries(
    Object.entries(METHODS).map(([name, method]) => [
      `tools/${name}.yaml`,
      { name, description: 'Get.', class: 'read', scopes: ['ALL'], input, ...method },
    ]),
  ),
};

/** A trivial tool of each method, on one core. The services that they call share the other core with the load. */
export function methods(report: Report): Promise<void> {
  return withProjects({ project: FILES }, async ({ project }) => {
    const service = (core: 'server' | 'load', ...args: string[]) =>
      project.start(...pinned(core, process.execPath, SERVICES, ...args));
    const [web, rpc] = await Promise.all([service('load', 'web'), service('load', 'rpc')]);
    const proxy = await service('server', 'proxy', web.url);
    const headers = await buildWithKey(project);
    const server = await launcher(project, { WEB: web.url, RPC: rpc.url })();
    const calling = (target: Running, tool: string) => () =>
      load(target, { path: `/v1/ai/tools/${tool}/call`, headers, body: '{"id":"rec_1"}' }, { expect: 'rec_1' });
    const contenders = Object.fromEntries([
      ['proxy', calling(proxy, 'http')],
      ...Object.keys(METHODS).map((name) => [name, calling(server, name)]),
    ]) as Record<keyof typeof METHODS | 'proxy', ReturnType<typeof calling>>;
    await interleave(1, contenders);
    const samples = await interleave(3, contenders);
    for (const [name, { perSecond }] of Object.entries(samples))
      report.add(name, perSecond, 'a second', name === 'code' ? { atLeast: 500 } : undefined);
    report.ratio('http against a bare undici proxy', samples.http.perSecond, samples.proxy.perSecond, { atLeast: 0.6 });
  });
}
