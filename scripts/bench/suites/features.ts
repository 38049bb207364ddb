import { featuresProject } from '../features/project.js';
import { openSite, type Site } from '../features/site.js';
import { FEATURES } from '../features/table.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave, median } from '../sample.js';

/** A command is a new process, with nothing to warm. An approval takes a password, and an account may enter ten a minute. */
const SELDOM = ['CLI', 'approval page'];

/** Each feature through each interface, at a usual size and at ten times that. `BENCH_FEATURES` is a pattern that chooses rows. */
export async function features(report: Report): Promise<void> {
  const pattern = new RegExp(process.env.BENCH_FEATURES ?? '', 'i');
  const chosen = FEATURES.map((feature) => ({
    ...feature,
    jobs: Object.entries(feature.jobs).filter(([way]) => pattern.test(`${feature.label}: ${way}`)),
  })).filter(({ jobs }) => jobs.length > 0);
  if (chosen.length === 0) throw new CannotMeasure(`BENCH_FEATURES matches no "feature: interface": ${pattern.source}`);

  await withProjects({ small: featuresProject(1), large: featuresProject(10) }, async (projects) => {
    const ending = new AbortController();
    try {
      const small = await openSite(projects.small, 1, ending.signal);
      const large = await openSite(projects.large, 10, ending.signal);
      for (const { label, usual, jobs, holds } of chosen) {
        console.log(
          `  ${label.replace('#', `${usual.toLocaleString('en')} and ${(usual * 10).toLocaleString('en')}`)}`,
        );
        for (const [way, job] of jobs) {
          const timing = (site: Site) => async () => {
            const size = usual * site.scale;
            const began = performance.now();
            const answer = await job(site, size);
            const ms = performance.now() - began;
            if (answer.includes(typeof holds === 'string' ? holds : holds(size))) return { ms };
            throw new CannotMeasure(`${label}: ${way} answered: ${answer.slice(0, 1000)}`);
          };
          const contenders = { small: timing(small), large: timing(large) };
          const [warming, rounds] = SELDOM.includes(way) ? [1, 3] : [5, 11];
          await interleave(warming, contenders);
          const samples = await interleave(rounds, contenders);
          const both = [samples.small, samples.large].map(({ ms }) => median(ms).toFixed(1)).join(' and ');
          report.ratio(`  ${way} (${both} ms)`, samples.large.ms, samples.small.ms, { atMost: 12 });
        }
      }
    } finally {
      ending.abort();
    }
  });
}
