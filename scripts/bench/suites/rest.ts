import type { ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { type LoadOptions, load } from '../load.js';
import { requirePrograms } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { type BenchRequest, buildWithKey, launcher, memoryOf, send } from '../server.js';

const TOOLS = { small: 10, large: 500 };

const price = { cents: 1295, currency: 'EUR' };
const lines = Array.from({ length: 1000 }, (_, index) => ({ sku: `part-${index}`, price }));
const call = (name: string, input: object) => ({ path: `/v1/ai/tools/${name}/call`, body: JSON.stringify(input) });

const WORKLOADS: Record<string, BenchRequest> = {
  'small call': call('get_order_0', { id: 'rec_1' }),
  'large arguments': call('create_order_0', { title: 'Spare parts', lines }),
  'large result': call('list_order_0', { limit: 250 }),
  list: { path: '/v1/ai/tools?format=openai' },
};

/** The tool surface of a built server on one core, with 32 connections. */
export function rest(report: Report): Promise<void> {
  requirePrograms('wrk');
  return withProjects(
    { small: syntheticCatalog(TOOLS.small), large: syntheticCatalog(TOOLS.large) },
    async (projects) => {
      const servers = { small: await serve(projects.small), large: await serve(projects.large) };
      for (const [name, request] of Object.entries(WORKLOADS)) {
        const contenders = (skim: boolean) => ({
          small: () => servers.small.load(request, { skim }),
          large: () => servers.large.load(request, { skim }),
        });
        // A round to let the JIT settle, in which every answer is read.
        await interleave(1, contenders(false));
        const samples = await interleave(3, contenders(name === 'list'));
        for (const size of ['small', 'large'] as const) {
          const kilobytes = ((await servers[size].bytes(request)) / 1000).toFixed(1);
          report.add(`${name} (${kilobytes} kB), ${TOOLS[size]} tools`, samples[size].perSecond, 'a second');
          report.add('  99th percentile', samples[size].p99Ms, 'ms');
          report.add('  server busy', samples[size].busyPercent, '%');
        }
      }
      report.add(`peak memory, ${TOOLS.large} tools`, servers.large.peakMb(), 'MB');
    },
  );
}

async function serve(project: ScratchProject) {
  const headers = await buildWithKey(project);
  const server = await launcher(project)();
  return {
    load: (request: BenchRequest, options: LoadOptions) => load(server, { ...request, headers }, options),
    /** Of the request's body and the answer's together. */
    bytes: async (request: BenchRequest) =>
      Buffer.byteLength((request.body ?? '') + (await send(server, { ...request, headers }))),
    peakMb: () => memoryOf(server).peakMb,
  };
}
