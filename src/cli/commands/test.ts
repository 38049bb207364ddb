import { SetupError } from '../../base/setup-error.js';
import { listOf, show } from '../../base/words.js';
import { type CheckResult, contractSuite, describeFailure } from '../../contract/index.js';
import { enterProject, loadSources } from '../../contract/sources.js';
import { claimStdout } from '../../server/mcp/stdio.js';
import { annotation, junit } from '../ci-formats.js';
import type { ExitCode } from '../exit-code.js';
import { progress } from '../progress.js';
import { projectOrReport } from '../project.js';
import { type ReportFormat, shownPath } from '../report.js';
import { projectRoot } from '../root.js';
import { printable } from '../terminal.js';

interface Options {
  seed?: string;
  url?: string;
  org?: string;
  allowWrites?: boolean;
  allowNetwork?: boolean;
  format: ReportFormat;
}

export async function test({ seed = '1', url, org, allowWrites, allowNetwork, format }: Options): Promise<ExitCode> {
  if (!/^\d{1,9}$/.test(seed)) throw new SetupError(`--seed takes a whole number, and not ${show(seed)}.`);
  const root = projectRoot();
  const { catalog, sources, ...project } = await projectOrReport(root, { command: 'test', format });
  if (!catalog) return 1;
  const places = new Map([...project.places, ...project.promptPlaces]);
  if (places.size === 0) throw new SetupError('There are no tools to test. Define one under tools/.');
  const fileOf = new Map([...places].map(([name, place]) => [name, shownPath(root, place.file, format)]));
  const locate = ({ tool }: CheckResult) => ({
    ...sources.locate({ file: places.get(tool)?.file ?? '', path: ['name'] }),
    file: fileOf.get(tool) ?? '',
  });

  // What handlers print must not end up in a report that a program reads.
  const print = claimStdout();
  enterProject(root);
  const { source, options } =
    url === undefined ? await loadSources(root, catalog) : { source: { catalog, handlers: {} }, options: {} };
  const suite = contractSuite(source, {
    seed: Number(seed),
    setup: options,
    allowWrites,
    allowNetwork,
    org,
    url,
    apiKey: process.env.TOOLC_API_KEY,
  });
  const results: CheckResult[] = [];
  const shown = progress('checks', suite.checks.length);
  try {
    for (const { run } of suite.checks) shown.advance(results.push(await run()));
  } finally {
    shown.end();
    await suite.close();
  }

  const having = (status: CheckResult['status']) => results.filter((result) => result.status === status);
  const [passed, failed, skipped] = [having('passed'), having('failed'), having('skipped')];
  const totals = `${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`;
  const reports: Record<ReportFormat, () => string> = {
    text: () =>
      [...skippedLines(skipped), ...failed.map((result) => failureText(result, locate(result))), totals].join('\n'),
    json: () =>
      JSON.stringify(
        { seed: Number(seed), passed: passed.length, failed: failed.length, skipped: skipped.length, results },
        null,
        2,
      ),
    github: () =>
      failed
        .map((result) =>
          annotation('error', locate(result), `${result.tool}: ${result.check}`, describeFailure(result)),
        )
        .join('') + totals,
    junit: () =>
      junit(
        'toolc test',
        results.map((it) => ({
          group: it.tool,
          name: it.check,
          ...(it.status === 'failed' ? { failure: it.message, detail: describeFailure(it) } : { skipped: it.message }),
        })),
      ).trimEnd(),
  };
  await print(reports[format]());
  // A handler may have left a timer or a connection open.
  return process.exit(failed.length > 0 ? 1 : 0);
}

function failureText(
  result: CheckResult,
  { file, line, column }: { file: string; line: number; column: number },
): string {
  const [first, ...rest] = describeFailure(result).split('\n').map(printable);
  return [
    `${file}:${line}:${column} - failed ${result.check}: ${result.tool}: ${first}`,
    ...rest.map((it) => `  ${it}`),
    '',
  ].join('\n');
}

/** One line for each check and reason, with the tools that it was given for. */
function skippedLines(skipped: CheckResult[]): string[] {
  const groups = new Map<string, string[]>();
  for (const { tool, check, message } of skipped) {
    const key = `skipped ${check}: ${message}`;
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(tool);
  }
  return [...groups].map(([reason, tools]) => printable(`${reason} (${listOf(tools, 'and', 8)})`));
}
