import { setTimeout as sleep } from 'node:timers/promises';
import type { ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher, memoryOf, send } from '../server.js';

const IDLE_MS = 300;

/** A built server, from being spawned to having answered an authenticated, validated call. */
export function start(report: Report): Promise<void> {
  return withProjects({ small: syntheticCatalog(10), large: syntheticCatalog(500) }, async (projects) => {
    const { small, large } = await interleave(11, {
      small: await coldStart(projects.small),
      large: await coldStart(projects.large),
    });
    report.add('first call answered, 10 tools', small.ms, 'ms');
    report.add('first call answered, 500 tools', large.ms, 'ms');
    report.ratio('  against 10 tools', large.ms, small.ms, { atMost: 1.2 });
    report.add('idle memory, 10 tools', small.idleMb, 'MB');
    report.add('idle memory, 500 tools', large.idleMb, 'MB', { atMost: 80 });
  });
}

export async function coldStart(project: ScratchProject): Promise<() => Promise<{ ms: number; idleMb: number }>> {
  const call = { path: '/v1/ai/tools/get_order_0/call', headers: await buildWithKey(project), body: '{"id":"rec_1"}' };
  const launch = launcher(project);
  const run = async () => {
    const began = performance.now();
    const server = await launch();
    await send(server, call);
    const ms = performance.now() - began;
    await sleep(IDLE_MS);
    const idleMb = memoryOf(server).rssMb;
    await server.stop();
    return { ms, idleMb };
  };
  // The first run also pays for loading this process's HTTP client.
  await run();
  return run;
}
