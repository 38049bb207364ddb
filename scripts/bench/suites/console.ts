import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../../chromium.js';
import { CLI } from '../../scratch-project.js';
import { githubDocument } from '../peers/install.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';

const TOOLS = ['repos_get', 'issues_list_for_repo', 'pulls_create', 'gists_list', 'search_code'];
const RESPONSIVE = { atMost: 250 };

/** The console in Chromium, with GitHub's API. */
export function consolePage(report: Report): Promise<void> {
  return withProjects({ project: { 'toolc.yaml': { version: 1, name: 'bench' } } }, async ({ project }) => {
    await project.must(
      'import',
      'openapi',
      githubDocument(),
      '--api',
      'bench',
      '--base-url',
      'http://127.0.0.1:1',
      '--writes',
    );
    const server = await project.start(process.execPath, [CLI, 'dev', '--port', '0']);
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      await sleep(1000);
      const timed = async (work: () => Promise<unknown>) => {
        const began = performance.now();
        await work();
        return performance.now() - began;
      };
      const link = /Console: (\S+)/.exec(server.output())?.[1] ?? '';
      const listed = () => page.goto(link).then(() => page.locator('a[href^="#/tools/"]').first().waitFor());
      report.add('from the link to the list', await timed(listed), 'ms');

      const [searches, openings]: [number[], number[]] = [[], []];
      for (const name of TOOLS) {
        const item = page.locator(`a code:text-is("${name}")`);
        searches.push(
          await timed(() =>
            page
              .getByLabel('Search tools')
              .fill(name)
              .then(() => item.waitFor()),
          ),
        );
        openings.push(
          await timed(() => item.click().then(() => page.locator(`main dd code:text-is("${name}")`).waitFor())),
        );
      }
      report.add('a search', searches, 'ms', RESPONSIVE);
      report.add('opening a tool', openings, 'ms', RESPONSIVE);

      const waits: number[] = [];
      for (const name of ['mcp', 'openai-strict']) {
        const path = `${server.url}/console#/exports/${name}`;
        let isCounted = false;
        const counted = timed(() =>
          page
            .goto('about:blank')
            .then(() => page.goto(path))
            .then(() => page.locator('.totals').waitFor()),
        ).finally(() => {
          isCounted = true;
        });
        while (!isCounted) waits.push(await timed(() => fetch(`${server.url}/healthz`)).finally(() => sleep(20)));
        report.add(`the export ${name}, the first time`, await counted, 'ms');
      }
      report.add('the slowest /healthz meanwhile', Math.max(...waits), 'ms', RESPONSIVE);
    } finally {
      await browser.close();
    }
  });
}
