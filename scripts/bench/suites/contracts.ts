import { CLI, type ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { timeNode } from '../command.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';

const ROUNDS = 3;

/** `test` and `breaking` as whole processes. */
export async function contracts(report: Report): Promise<void> {
  await withProjects({ small: syntheticCatalog(50), large: syntheticCatalog(200) }, async (projects) => {
    const { small, large } = await interleave(ROUNDS, {
      small: () => timeNode(projects.small, CLI, 'test'),
      large: () => timeNode(projects.large, CLI, 'test'),
    });
    report.add('test, 50 tools', small.ms, 'ms');
    report.add('test, 200 tools', large.ms, 'ms');
    report.ratio('  against 50 tools', large.ms, small.ms, { atMost: 5 });
  });

  const files = syntheticCatalog(1000, { handlers: false });
  const fewTools = [0, 8, 16].map((n) => `tools/order_${n}/list_order_${n}.yaml`);
  await withProjects({ project: files }, async ({ project }) => {
    await project.must('generate');
    await commit(project);
    const { first, few, shared } = await interleave<'first' | 'few' | 'shared', 'ms'>(ROUNDS, {
      first: () => withProjects({ fresh: files }, ({ fresh }) => timeNode(fresh, CLI, 'generate')),
      few: () => timeBreaking(project, fewTools, 'maximum: 1000', 'maximum: 500'),
      shared: () => timeBreaking(project, ['tools/_schemas.yaml'], '- USD', '- CHF'),
    });
    report.add('first generate, 1,000 tools', first.ms, 'ms');
    report.add('breaking, 3 of 1,000 tools changed', few.ms, 'ms');
    report.ratio('  against a first generate', few.ms, first.ms, { atMost: 2 });
    report.add('breaking, a shared schema changed', shared.ms, 'ms');
    report.ratio('  against a first generate', shared.ms, first.ms, { atMost: 2 });
  });
}

async function commit(project: ScratchProject): Promise<void> {
  const author = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', 'toolc.yaml', 'tools', 'generated'], [...author, 'commit', '-qm', 'Start']]) {
    const { code, stderr } = await project.run('git', args);
    if (code !== 0) throw new CannotMeasure(`git ${args.join(' ')} exited with ${code}\n${stderr}`);
  }
}

/** Makes a breaking change for as long as it takes to find it. */
async function timeBreaking(
  project: ScratchProject,
  paths: string[],
  from: string,
  to: string,
): Promise<{ ms: number }> {
  const before = paths.map((path) => [path, project.read(path)] as const);
  project.write(Object.fromEntries(before.map(([path, text]) => [path, text.replace(from, to)])));
  const began = performance.now();
  const { code, stderr } = await project.toolc('breaking', '--against', 'HEAD');
  const ms = performance.now() - began;
  project.write(Object.fromEntries(before));
  if (code !== 1) throw new CannotMeasure(`breaking had a change to find, and exited with ${code}\n${stderr}`);
  return { ms };
}
