import { statSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { CHECKOUT } from '../../scratch-project.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';

/** What `toolc build` writes, without source maps and before `npm install` adds SQLite's addon. */
export function size(report: Report): Promise<void> {
  return withProjects({ project: {} }, async ({ project }) => {
    const megabytes = async (out: string, root: string) => {
      await project.must('build', '--cwd', root, '--out', project.path(out));
      return megabytesIn(project.path(out));
    };
    await project.must('init');
    report.add("the tutorial's project, as init writes it", await megabytes('tutorial', project.dir), 'MB', {
      atMost: 5,
    });
    report.add('the example', await megabytes('example', CHECKOUT), 'MB', { atMost: 10 });
    project.write({ 'toolc.yaml': `${project.read('toolc.yaml')}\nconsole: true\n` });
    report.add("the tutorial's project with the console", await megabytes('console', project.dir), 'MB');
  });
}

export function megabytesIn(build: string): number {
  const files = globSync('**', { cwd: build, ignore: '**/*.map', absolute: true });
  return files.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6;
}
