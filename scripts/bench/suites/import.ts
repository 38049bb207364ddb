import { basename, delimiter, resolve } from 'node:path';
import { CLI } from '../../scratch-project.js';
import { timeCommand } from '../command.js';
import { onOneCore } from '../cores.js';
import { drawApis } from '../peers/draw.js';
import { documentOf, githubDocument, ofPeers } from '../peers/install.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report, Target } from '../report.js';
import { interleave, median } from '../sample.js';

const BASE_URL = 'http://127.0.0.1:1';
const DRAWN = 10;
/** On a few APIs orval runs for minutes, which counts as failing. */
const ORVAL_LIMIT = ['timeout', '40'];

/**
 * From an OpenAPI document to a typed MCP server, against orval. `BENCH_SEED` chooses the APIs that are drawn, and
 * `BENCH_DOCUMENTS` lists more documents, as PATH does folders.
 */
export async function importing(report: Report): Promise<void> {
  const seed = process.env.BENCH_SEED ?? '1';
  // The first run after a build writes V8's code cache, as the first after an install does.
  await timeToolc(githubDocument(), []);
  const drawn: Comparison[] = [];
  for (const { api, operations } of drawApis(seed, 100, 500)) {
    const document = documentOf(api);
    // This run also brings the document and orval's files into the system's cache.
    if (await orvalFailsOn(document)) console.log(`  ${api} is left out, as orval fails on it.`);
    else drawn.push(await compare(report, `${api}, ${operations} operations`, document, 2, { atLeast: 2 }));
    if (drawn.length === DRAWN) break;
  }
  const ratios = (cores: 'all' | 'one') => drawn.map((it) => it[cores]);
  report.add(`${DRAWN} APIs of seed ${seed}, as fast as orval`, ratios('all'), 'times');
  report.add('  on one core', ratios('one'), 'times');

  const { toolc } = await compare(report, "GitHub's API", githubDocument(), 2, { atLeast: 4 });
  report.add('  peak memory', Math.max(...toolc.peakMb), 'MB', { atMost: 500 });
  report.ratio('  unchanged generate against a first', toolc.againMs, toolc.generateMs, { atMost: 0.25 });
  for (const path of process.env.BENCH_DOCUMENTS?.split(delimiter) ?? [])
    await compare(report, basename(path), resolve(path), 1);
}

type Comparison = Awaited<ReturnType<typeof compare>>;

async function compare(report: Report, label: string, document: string, rounds: number, target?: Target) {
  const race = (times: number, prefix: string[]) =>
    interleave<'toolc' | 'orval', string>(times, {
      toolc: () => timeToolc(document, prefix),
      orval: () => timeOrval(document, prefix),
    }) as Promise<{ toolc: Record<keyof ToolcTiming, number[]>; orval: { ms: number[] } }>;
  const { toolc, orval } = await race(rounds, []);
  const pinned = await race(1, onOneCore());
  const [all, one] = [median(orval.ms) / median(toolc.ms), median(pinned.orval.ms) / median(pinned.toolc.ms)];
  console.log(`  ${label}`);
  report.add('  import', toolc.importMs, 'ms');
  report.add('  generate', toolc.generateMs, 'ms');
  report.add('  orval', orval.ms, 'ms');
  report.add('  as fast as orval', all, 'times', target);
  report.add('  as fast as orval, both on one core', one, 'times');
  return { all, one, toolc };
}

type ToolcTiming = Awaited<ReturnType<typeof timeToolc>>;

/** Whole processes, in an empty project. `prefix` goes before each command. */
function timeToolc(document: string, prefix: string[]) {
  return withProjects({ project: { 'toolc.yaml': { version: 1, name: 'bench' } } }, async ({ project }) => {
    const toolc = (...args: string[]) => timeCommand(project, ...prefix, process.execPath, CLI, ...args);
    const imported = await toolc('import', 'openapi', document, '--api', 'bench', '--base-url', BASE_URL, '--writes');
    const generated = await toolc('generate');
    const again = await toolc('generate');
    return {
      ms: imported.ms + generated.ms,
      importMs: imported.ms,
      generateMs: generated.ms,
      againMs: again.ms,
      peakMb: Math.max(imported.peakMb, generated.peakMb),
    };
  });
}

function timeOrval(document: string, prefix: string[]) {
  const output = {
    mode: 'single',
    client: 'mcp',
    baseUrl: BASE_URL,
    target: 'orval/handlers.ts',
    schemas: 'orval/schemas',
  };
  const config = `export default ${JSON.stringify({ api: { input: { target: document }, output } })};`;
  const orval = [process.execPath, '--require', ofPeers('for-orval.cjs'), ofPeers('node_modules/.bin/orval')];
  return withProjects({ project: { 'orval.config.mjs': config } }, async ({ project }) => {
    const { ms } = await timeCommand(project, ...prefix, ...orval, '--config', 'orval.config.mjs');
    return { ms };
  });
}

function orvalFailsOn(document: string): Promise<boolean> {
  return timeOrval(document, ORVAL_LIMIT).then(
    () => false,
    (error) => error instanceof CannotMeasure || Promise.reject(error),
  );
}
