import { basename, delimiter, resolve } from 'node:path';
import { CLI } from '../../scratch-project.js';
import { timeNode } from '../command.js';
import { githubDocument, ofPeers } from '../peers/install.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';

const BASE_URL = 'http://127.0.0.1:1';

/** From an OpenAPI document to a typed MCP server, against orval. `BENCH_DOCUMENTS` lists more documents, as PATH does folders. */
export async function importing(report: Report): Promise<void> {
  const github = githubDocument();
  const others = process.env.BENCH_DOCUMENTS?.split(delimiter).map((path) => resolve(path)) ?? [];
  for (const document of [github, ...others]) {
    const { toolc } = await interleave(document === github ? 3 : 1, { toolc: () => bothOn(document) });
    report.add(`import of ${basename(document)}`, toolc.importMs, 'ms');
    report.add('  generate', toolc.generateMs, 'ms');
    report.add('  peak memory', Math.max(...toolc.peakMb), 'MB', document === github ? { atMost: 500 } : undefined);
    report.add('  orval', toolc.orvalMs, 'ms');
    report.add('  as fast as orval', toolc.times, 'times', document === github ? { atLeast: 3 } : undefined);
    report.ratio('  unchanged generate against a first', toolc.againMs, toolc.generateMs, { atMost: 0.25 });
  }
}

/** Whole processes, each into an empty folder. */
function bothOn(document: string) {
  const output = {
    mode: 'single',
    client: 'mcp',
    baseUrl: BASE_URL,
    target: 'orval/handlers.ts',
    schemas: 'orval/schemas',
  };
  const files = {
    'toolc.yaml': { version: 1, name: 'bench' },
    'orval.config.mjs': `export default ${JSON.stringify({ api: { input: { target: document }, output } })};`,
  };
  return withProjects({ project: files }, async ({ project }) => {
    const imported = await timeNode(
      project,
      CLI,
      'import',
      'openapi',
      document,
      '--api',
      'bench',
      '--base-url',
      BASE_URL,
      '--writes',
    );
    const generated = await timeNode(project, CLI, 'generate');
    const again = await timeNode(project, CLI, 'generate');
    const orval = await timeNode(
      project,
      '--require',
      ofPeers('for-orval.cjs'),
      ofPeers('node_modules/.bin/orval'),
      '--config',
      'orval.config.mjs',
    );
    return {
      importMs: imported.ms,
      generateMs: generated.ms,
      againMs: again.ms,
      peakMb: Math.max(imported.peakMb, generated.peakMb),
      orvalMs: orval.ms,
      times: orval.ms / (imported.ms + generated.ms),
    };
  });
}
