import { CLI, type ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { timeNode } from '../command.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';

/** Those that no other suite times. `#` differs from run to run. */
const COMMANDS = [
  'init new#',
  'check',
  'generate --check',
  'export openai-strict',
  'budget',
  'build',
  'keys create --scopes *',
  'keys list',
  'users add person#@example.com --role member',
  'users list',
  'audit',
];

/** Each command as a whole process, on a small project and a large one. */
export function commands(report: Report): Promise<void> {
  const catalog = (size: number) => syntheticCatalog(size, { settings: { roles: { member: ['*'] } } });
  return withProjects({ small: catalog(10), large: catalog(1000) }, async (projects) => {
    for (const project of Object.values(projects)) await project.must('generate');
    let runs = 0;
    const time = async (label: string, run: (project: ScratchProject) => Promise<{ ms: number }>) => {
      const { small, large } = await interleave(3, {
        small: () => run(projects.small),
        large: () => run(projects.large),
      });
      report.add(`${label}, 10 tools`, small.ms, 'ms');
      report.add('  1,000 tools', large.ms, 'ms');
    };
    for (const command of COMMANDS)
      await time(command.replace(/ (new|person|--scopes).*/, ''), (project) =>
        timeNode(project, CLI, ...command.replace('#', String(runs++)).split(' ')),
      );
    await time('serve, until it listens', async (project) => {
      const began = performance.now();
      const server = await project.serve();
      const ms = performance.now() - began;
      await server.stop();
      return { ms };
    });
  });
}
