import { resolve } from 'node:path';
import type { ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { load, UNIQUE } from '../load.js';
import { ERAS, mcpRequest } from '../mcp.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';
import { RESULT, workloadOf } from '../workload.js';
import { megabytesIn } from './size.js';
import { coldStart } from './start.js';

/** MCP calls, start and build size against those of the built checkout in `BENCH_BASELINE`, such as the last release. */
export async function baseline(report: Report): Promise<void> {
  const checkout = process.env.BENCH_BASELINE;
  if (!checkout) return console.log('  Set BENCH_BASELINE to another built checkout.');
  const { files, call } = await workloadOf(10);
  const serve = async (project: ScratchProject) => {
    const request = mcpRequest(ERAS.legacy, await buildWithKey(project), 'tools/call', call, UNIQUE);
    const server = await launcher(project)();
    return () => load(server, request, { expect: RESULT });
  };
  await withProjects({ own: files, other: files }, async (projects) => {
    projects.other.useCheckout(resolve(checkout));
    const calling = { own: await serve(projects.own), other: await serve(projects.other) };
    await interleave(2, calling);
    const { own, other } = await interleave(7, calling);
    report.add('MCP calls, this checkout', own.perSecond, 'a second');
    report.add('MCP calls, the baseline', other.perSecond, 'a second');
    report.ratio('  against the baseline', own.perSecond, other.perSecond, { atLeast: 0.97 });
  });
  await withProjects({ own: syntheticCatalog(10), other: syntheticCatalog(10) }, async (projects) => {
    projects.other.useCheckout(resolve(checkout));
    const starting = { own: await coldStart(projects.own), other: await coldStart(projects.other) };
    const { own, other } = await interleave(21, starting);
    report.add('first call answered, this checkout', own.ms, 'ms');
    report.add('first call answered, the baseline', other.ms, 'ms');
    report.ratio('  against the baseline', own.ms, other.ms, { atMost: 1.03 });
    const sizeOf = (project: ScratchProject) => [megabytesIn(project.path('build'))];
    report.add('a build, this checkout', sizeOf(projects.own), 'MB');
    report.add('a build, the baseline', sizeOf(projects.other), 'MB');
    report.ratio('  against the baseline', sizeOf(projects.own), sizeOf(projects.other), { atMost: 1.03 });
  });
}
