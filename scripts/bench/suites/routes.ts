import type { ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { load } from '../load.js';
import { ERAS, mcpRequest } from '../mcp.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { type BenchRequest, launcher, send } from '../server.js';

const ARGUMENTS = { id: 'rec_1' };

function requests(id: string): Record<string, BenchRequest> {
  const gets = [
    '/healthz',
    '/readyz',
    '/v1/me',
    '/metrics',
    '/openapi.json',
    '/v1/ai/tools?format=openai&strict=true',
    '/organizations/default/tools',
    '/apis',
    '/.well-known/oauth-protected-resource',
    '/.well-known/oauth-authorization-server',
  ];
  return {
    ...Object.fromEntries(gets.map((path) => [path, { path }])),
    '/tools/{id}': { path: `/tools/${id}` },
    execute: { path: `/organizations/default/tools/${id}/execute`, body: JSON.stringify({ parameters: ARGUMENTS }) },
    '/v1/actions': { path: '/v1/actions/get_order_0', body: JSON.stringify(ARGUMENTS) },
    'MCP, a large result': mcpRequest(
      ERAS.modern,
      {},
      'tools/call',
      { name: 'list_order_0', arguments: { limit: 250 } },
      'id',
    ),
  };
}

/** The routes that no other suite loads, on a small catalog and a large one. */
export function routes(report: Report): Promise<void> {
  return withProjects({ small: syntheticCatalog(10), large: syntheticCatalog(500) }, async (projects) => {
    const [small, large] = [await serve(projects.small), await serve(projects.large)];
    for (const label of Object.keys(requests(''))) {
      const contenders = { small: () => small(label), large: () => large(label) };
      await interleave(1, contenders);
      const samples = await interleave(1, contenders);
      report.add(label, samples.small.perSecond, 'a second');
      report.add('  500 tools', samples.large.perSecond, 'a second');
    }
  });
}

async function serve(project: ScratchProject) {
  await project.must('build');
  const key = await project.key('--scopes', '*,METRICS', '--rate', '1000000000');
  const headers = { authorization: `Bearer ${key}` };
  const server = await launcher(project)();
  const { data } = JSON.parse(await send(server, { path: '/organizations/default/tools?search=get_order_0', headers }));
  const all = requests(data.tools[0].id);
  return (label: string) => {
    const request = all[label] as BenchRequest;
    return load(
      server,
      { ...request, headers: { ...headers, ...request.headers } },
      { seconds: 1, skim: label === '/openapi.json' || label.includes('strict') },
    );
  };
}
