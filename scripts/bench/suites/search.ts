import { fileURLToPath } from 'node:url';
import type { ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { load, UNIQUE } from '../load.js';
import { githubDocument } from '../peers/install.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher, send } from '../server.js';

const INDEX_COST = fileURLToPath(new URL('../index-cost.js', import.meta.url));
const ROUNDS = 3;
const INNER_CALLS = 100;
const SCRIPTS_AT_ONCE = 8;
const ARGUMENTS = { id: 'rec_1' };

/** One for each round. Every request adds a word of its own, so that no two are alike. */
const QUERIES = [
  'list the open pull requests of a repository',
  'who is allowed to push to the main branch',
  'get rid of a rude comment on an isue',
];

/** Searching GitHub's API, and calling a tool through the search and code modes. */
export function search(report: Report): Promise<void> {
  return withProjects({ project: syntheticCatalog(5) }, async ({ project }) => {
    const api = ['--api', 'github', '--base-url', 'http://127.0.0.1:1', '--writes'];
    await project.must('import', 'openapi', githubDocument(), ...api);
    await project.must('generate');
    await serving(report, project);
    await indexing(report, project);
  });
}

async function serving(report: Report, project: ScratchProject): Promise<void> {
  const headers = await buildWithKey(project);
  const server = await launcher(project)();
  const calling =
    (name: string, mode: string, input: object, connections = 32) =>
    () => {
      const request = { path: `/v1/ai/tools/${name}/call?mode=${mode}`, headers, body: JSON.stringify(input) };
      return load(server, request, { seconds: 1, connections, expect: ARGUMENTS.id });
    };
  const code = `let order;
    for (let n = 0; n < ${INNER_CALLS}; n++) order = await tools.get_order_0(${JSON.stringify(ARGUMENTS)});
    return order;`;
  let round = 0;
  const contenders = {
    plain: calling('get_order_0', 'all', ARGUMENTS),
    read: calling('call_read_tool', 'search', { name: 'get_order_0', arguments: ARGUMENTS }),
    script: calling('run_code', 'code', { code }, SCRIPTS_AT_ONCE),
    search() {
      const query = new URLSearchParams({ q: `${QUERIES[round++ % QUERIES.length]} ${UNIQUE}` });
      return load(server, { path: `/v1/ai/tools?${query}`, headers }, { seconds: 1, expect: '"description"' });
    },
  };
  // The sandbox takes a while to start.
  await send(server, { path: '/v1/ai/tools/run_code/call?mode=code', headers, body: JSON.stringify({ code }) });
  await interleave(1, contenders);
  const { plain, read, script, search } = await interleave(ROUNDS, contenders);
  const inner = script.perSecond.map((runs) => runs * INNER_CALLS);
  report.add('plain calls', plain.perSecond, 'a second');
  report.add("searches of GitHub's API that all differ", search.perSecond, 'a second');
  report.ratio('  against plain calls', search.perSecond, plain.perSecond, { atLeast: 0.1 });
  report.add('calls through call_read_tool', read.perSecond, 'a second');
  report.ratio('  against plain calls', read.perSecond, plain.perSecond, { atLeast: 0.9 });
  report.add("a script's inner calls", inner, 'a second');
  report.ratio('  against plain calls', inner, plain.perSecond, { atLeast: 0.5 });
  await server.stop();
}

async function indexing(report: Report, project: ScratchProject): Promise<void> {
  const { index } = await interleave<'index', 'ms' | 'mb' | 'pauseMs'>(ROUNDS, {
    async index() {
      const ran = await project.run(process.execPath, ['--expose-gc', INDEX_COST, 'generated/catalog.json', '10000']);
      if (ran.code !== 0) throw new CannotMeasure(ran.stderr);
      return JSON.parse(ran.stdout);
    },
  });
  report.add('the index of 10,000 tools, on first use', index.ms, 'ms', { atMost: 1000 });
  report.add('  memory that it keeps', index.mb, 'MB', { atMost: 50 });
  report.add('  longest that other calls wait', index.pauseMs, 'ms', { atMost: 50 });
}
