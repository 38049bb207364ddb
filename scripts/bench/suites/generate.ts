import { CLI } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { timeNode } from '../command.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';

/** The compiler's commands as whole processes. */
export async function generate(report: Report): Promise<void> {
  const first = await interleave(3, { small: () => firstGenerate(100), large: () => firstGenerate(1000) });
  report.add('first generate, 100 tools', first.small.ms, 'ms');
  report.add('first generate, 1,000 tools', first.large.ms, 'ms');
  report.ratio('  against 100 tools', first.large.ms, first.small.ms, { atMost: 12 });
  report.add('  highest peak memory', Math.max(...first.large.peakMb), 'MB', { atMost: 400 });

  await withProjects({ project: { ...syntheticCatalog(1000), 'empty.js': '' } }, async ({ project }) => {
    await project.must('generate');
    let edits = 0;
    const afterEdit = (file: string, from: RegExp) => {
      project.write({ [file]: project.read(file).replace(from, `$& Edit ${++edits}.`) });
      return timeNode(project, CLI, 'generate');
    };
    const edited = await interleave(5, {
      first: () => firstGenerate(1000),
      tool: () => afterEdit('tools/order_96/get_order_96.yaml', /of region 96\./),
      schema: () => afterEdit('tools/order_96/_schemas.yaml', /is about\./),
    });
    // It trusts no cache, and fails if those runs wrote anything but what a clean one would.
    await project.must('generate', '--check');
    report.add('generate after an edit to one tool of 1,000', edited.tool.ms, 'ms');
    report.ratio('  against a first', edited.tool.ms, edited.first.ms, { atMost: 0.25 });
    report.add('generate after an edit to a schema that four tools share', edited.schema.ms, 'ms');
    report.ratio('  against a first', edited.schema.ms, edited.first.ms, { atMost: 0.25 });

    const { unchanged, check } = await interleave(3, {
      unchanged: () => timeNode(project, CLI, 'generate'),
      check: () => timeNode(project, CLI, 'check'),
    });
    report.add('unchanged generate, 1,000 tools', unchanged.ms, 'ms');
    report.ratio('  against a first', unchanged.ms, first.large.ms, { atMost: 0.25 });
    report.add('check, 1,000 tools', check.ms, 'ms');
    report.add('  peak memory', check.peakMb, 'MB');

    const { help, empty } = await interleave(15, {
      help: () => timeNode(project, CLI, '--help'),
      empty: () => timeNode(project, 'empty.js'),
    });
    report.add('--help', help.ms, 'ms');
    report.ratio('  against an empty Node script', help.ms, empty.ms, { atMost: 3 });
  });
}

/** In a new project each time, so that there is no output, stub or cache from an earlier run. */
export function firstGenerate(size: number): ReturnType<typeof timeNode> {
  const project = syntheticCatalog(size, { handlers: false });
  return withProjects({ project }, ({ project }) => timeNode(project, CLI, 'generate'));
}
