import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, type Running, type ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave, median } from '../sample.js';
import { type BenchRequest, memoryOf, send } from '../server.js';
import { firstGenerate } from './generate.js';

const DEFINITION = 'tools/order_0/get_order_0.yaml';
const HANDLER = 'tools/order_0/get_order_0.ts';
const RELOADS = 200;

/** From saving a file under `toolc dev` to the answer that shows it. */
export async function dev(report: Report): Promise<void> {
  await withProjects({ project: syntheticCatalog(1000) }, async ({ project }) => {
    const { saveDefinition, saveHandler } = await developing(project);
    // A person takes longer between saves than generated/ takes to follow.
    const atRest = (save: () => Promise<{ ms: number }>) => () => save().finally(() => sleep(4000));
    const { first, definition, handler } = await interleave<'first' | 'definition' | 'handler', 'ms'>(5, {
      first: () => firstGenerate(1000),
      definition: atRest(saveDefinition),
      handler: atRest(saveHandler),
    });
    for (const [name, { ms }] of Object.entries({ definition, handler })) {
      report.add(`a ${name} saved and served, 1,000 tools`, ms, 'ms');
      report.ratio('  against a first generate', ms, first.ms, { atMost: 0.333 });
    }
  });
  await withProjects({ project: syntheticCatalog(100) }, async ({ project }) => {
    const { server, saveDefinition, saveHandler } = await developing(project);
    const megabytes: number[] = [];
    for (let reload = 0; reload < RELOADS; reload++) {
      await (reload % 2 ? saveHandler : saveDefinition)();
      megabytes.push(memoryOf(server).rssMb);
    }
    const [early, late] = [megabytes.slice(50, 100), megabytes.slice(-50)];
    report.add(`memory after ${RELOADS} reloads, 100 tools`, median(late), 'MB');
    report.ratio('  against reloads 50 to 100', late, early, { atMost: 1.1 });
    await sleep(2000);
    const children = readFileSync(`/proc/${server.child.pid}/task/${server.child.pid}/children`, 'utf8')
      .trim()
      .split(' ');
    report.add('  processes beside it', children.length, '', { atMost: 3 });
  });
}

async function developing(project: ScratchProject) {
  const headers = { authorization: `Bearer ${await project.key('--scopes', '*', '--rate', '1000000')}` };
  const server: Running = await project.start(process.execPath, [CLI, 'dev', '--port', '0']);
  let saves = 0;
  const saving = (file: string, change: (text: string, mark: string) => string, request: BenchRequest) => {
    const original = project.read(file);
    return async () => {
      const mark = `saved_${++saves}_`;
      const began = performance.now();
      project.write({ [file]: change(original, mark) });
      while (!(await send(server, { ...request, headers })).includes(mark)) await sleep(5);
      return { ms: performance.now() - began };
    };
  };
  return {
    server,
    saveDefinition: saving(DEFINITION, (text, mark) => text.replace('Use this', mark), { path: '/v1/ai/tools' }),
    saveHandler: saving(
      HANDLER,
      (text, mark) => text.replace(/export default .*/s, `export default () => ({ ...record(1), title: '${mark}' });`),
      { path: '/v1/actions/get_order_0', body: '{"id":"rec_1"}' },
    ),
  };
}
