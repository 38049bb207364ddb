import { rmSync } from 'node:fs';
import { CLI } from '../../scratch-project.js';
import { CannotMeasure } from '../programs.js';
import type { Interface, McpInterface, Mode } from './interfaces.js';
import { times, UPSTREAM } from './project.js';
import { EMAIL, type Site } from './site.js';

/** Does the job once, and gives the answer. */
type Job = (site: Site, size: number) => Promise<string>;

export interface Feature {
  /** `#` stands for the size. */
  label: string;
  /** A size that the project or its store sets is that of a scale of 1. */
  usual: number;
  /** The job, by the interface that it goes through. */
  jobs: Record<string, Job>;
  /** Text that shows an answer to be right. */
  holds: string | ((size: number) => string);
}

type Through<Way> = (way: Way, size: number, site: Site) => Promise<string>;
const MCP = ['MCP over HTTP', 'MCP over stdio'] as const;
const ALL = ['REST', ...MCP, 'toolc/client', 'tools.fetch'] as const;

const everywhere = (job: Through<Interface>): Feature['jobs'] =>
  Object.fromEntries(ALL.map((name) => [name, (site: Site, size: number) => job(site.interfaces[name], size, site)]));
const overMcp = (job: Through<McpInterface>): Feature['jobs'] =>
  Object.fromEntries(MCP.map((name) => [name, (site: Site, size: number) => job(site.overMcp[name], size, site)]));
const counting = (tool: string) => everywhere((way, count) => way.call(tool, { count }));
const listing = (mode: Mode) => everywhere((way) => way.list(mode));
const cli = (...args: string[]): Feature['jobs'] => ({ CLI: (site) => command(site, args) });
const page = (path: string): Feature['jobs'] => ({
  page: async ({ browser, url }) => (await browser.open(url + path)).text,
});

const lastRecord = (size: number) => `rec_${size - 1}`;
const allLines = (size: number) => `lines_${size}`;
let serial = 0;
/** Never the same twice, so that no call is answered from an earlier one. */
const linesOf = (size: number) => ({
  lines: times(size, () => ({ sku: `sku_${serial++}`, note: 'Replacement parts' })),
});
const query = () => `update the invoices of region ${serial++ % 20}`;

async function command({ project }: Site, args: string[], env = {}): Promise<string> {
  const { code, stdout, stderr } = await project.run(process.execPath, [CLI, ...args], env);
  if (code !== 0) throw new CannotMeasure(`toolc ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
  return stdout + stderr;
}

function approvalIn(answer: string): string {
  const id = /\/v1\/confirm\/(\w+)/.exec(answer)?.[1];
  if (!id) throw new CannotMeasure(`There is no link to an approval in: ${answer.slice(0, 500)}`);
  return id;
}

/** Approves the call that `answer` links to, and gives its id. Each approval asks for the password again. */
async function approve({ browser, url, password }: Site, answer: string): Promise<string> {
  const id = approvalIn(answer);
  await browser.submit(await browser.openAs(`${url}/v1/confirm/${id}`, EMAIL, password), { decision: 'allow' });
  return id;
}

/** Imports into a project of its own. The first run, which is not timed, is the import, and the rest are updates. */
function updating(
  name: string,
  sources: (site: Site, size: number) => Record<string, string>,
  args: (size: number) => string[],
): Feature['jobs'] {
  return {
    CLI(site, size) {
      const isFirst = !site.project.has(name);
      if (isFirst) site.project.write({ [`${name}/toolc.yaml`]: 'version: 1\nname: bench\n' });
      for (const [file, text] of Object.entries(sources(site, size))) site.project.write({ [`${name}/${file}`]: text });
      return site.project.must('--cwd', name, 'import', ...(isFirst ? args(size) : ['update']));
    },
  };
}

/** The project's own OpenAPI document stands for a vendor's, whose limits on lengths change each time. */
const changedApi = ({ project }: Site) => ({
  'api.json': project.read('generated/openapi.json').replaceAll(/"maxLength": \d+/g, `"maxLength": ${1000 + serial++}`),
});
const statements = (_: Site, size: number) => ({
  'queries.sql': times(
    size,
    (n) => `-- name: list_${n}\n-- List.\nselect id, title from records where id = :id limit ${++serial};\n`,
  ).join('\n'),
});

const row = (label: string, usual: number, jobs: Feature['jobs'], holds: Feature['holds']): Feature => ({
  label,
  usual,
  jobs,
  holds,
});

export const FEATURES: Feature[] = [
  row(
    'import update of OpenAPI, over # tools',
    100,
    updating('openapi', changedApi, () => [
      'openapi',
      'api.json',
      '--api',
      'api',
      '--writes',
      '--base-url',
      'http://127.0.0.1:1',
    ]),
    'api',
  ),
  row(
    'import update of SQL, # tools',
    20,
    updating('sql', statements, () => ['sql', 'queries.sql', '--database', 'shop']),
    'shop',
  ),
  row(
    'import update of MCP, # tools, unchanged',
    20,
    updating(
      'mcp',
      () => ({}),
      (size) => ['mcp', '--command', '--', process.execPath, UPSTREAM, 'mcp', `${size}`],
    ),
    'upstream',
  ),
  row('build, # tools', 100, cli('build', '--out', 'another'), 'another'),
  row('backup, # records', 10_000, { CLI: (site) => command(site, ['backup', `backup_${serial++}`]) }, 'backup_'),
  row(
    'restore, # records',
    10_000,
    {
      async CLI(site) {
        if (!site.project.has('backup')) await command(site, ['backup', 'backup']);
        rmSync(site.project.path('restored'), { recursive: true, force: true });
        return command(site, ['restore', 'backup'], { TOOLC_STATE_DIR: 'restored' });
      },
    },
    'Restored',
  ),
  row(
    'recent calls, # records',
    10_000,
    { ...cli('audit', '--tool', 'tool_7'), ...page('/console/api/calls?tool=tool_7') },
    'tool_7',
  ),
  row('account, # assistants and as many keys', 10, { ...cli('grants', 'list'), ...page('/account') }, 'An assistant'),
  row('pick, # records', 100, counting('picked'), lastRecord),
  row(
    'bind and offer, # arguments each',
    10,
    everywhere((way, size) => way.call('narrowed', Object.fromEntries(times(size, (n) => [`field_${n}`, 'sample'])))),
    (size) => `field_${3 * size - 1}`,
  ),
  row('cutting a result of # records', 1000, counting('records'), 'rec_1'),
  row(
    'search, # tools',
    100,
    {
      CLI: ({ project }) => project.must('search', query()),
      ...everywhere((way) => way.call('search_tools', { query: query() }, 'search')),
    },
    'update_invoice',
  ),
  row(
    'search for signatures, # tools',
    100,
    everywhere((way) => way.call('search_tools', { query: query() }, 'code')),
    'update_invoice',
  ),
  row('list, # tools', 100, listing('all'), 'get_order_0'),
  row(
    'list in the search mode, # tools',
    100,
    { ...cli('export', 'openai', '--mode', 'search'), ...listing('search') },
    'call_read_tool',
  ),
  row(
    'list in the code mode, # tools',
    100,
    { ...cli('export', 'openai', '--mode', 'code'), ...listing('code') },
    'run_code',
  ),
  row(
    'call_write_tool, # lines',
    100,
    everywhere((way, size) => way.call('call_write_tool', { name: 'save', arguments: linesOf(size) }, 'search')),
    allLines,
  ),
  row(
    'script of # calls',
    10,
    everywhere((way, size) =>
      way.call(
        'run_code',
        {
          code: `let last; for (let n = 0; n < ${size}; n++) last = await tools.get_order_0({ id: 'rec_' + n }); return last;`,
        },
        'code',
      ),
    ),
    lastRecord,
  ),
  row(
    'script that reads # records',
    1000,
    everywhere((way, size) =>
      way.call('run_code', { code: `return (await tools.records({ count: ${size} })).items.at(-1);` }, 'code'),
    ),
    lastRecord,
  ),
  row(
    'proposal of # lines, made and read',
    20,
    everywhere(async (way, size) =>
      way.call('get_proposal', { proposal_id: approvalIn(await way.call('propose_refund', linesOf(size))) }),
    ),
    'pending',
  ),
  row(
    'confirmation of # lines, asked for',
    20,
    everywhere((way, size) => way.call('wipe', linesOf(size))),
    '/v1/confirm/',
  ),
  row(
    'proposal of # lines, from asking to its result',
    20,
    {
      async 'approval page'(site, size) {
        const { call } = site.interfaces.REST;
        return call('get_proposal', { proposal_id: await approve(site, await call('propose_refund', linesOf(size))) });
      },
    },
    allLines,
  ),
  row(
    'confirmation of # lines, from asking to its result',
    20,
    {
      async 'approval page'(site, size) {
        const { call } = site.interfaces.REST;
        const args = linesOf(size);
        await approve(site, await call('wipe', args));
        return call('wipe', args);
      },
    },
    allLines,
  ),
  row('mcp tool, # records', 50, counting('forwarded'), lastRecord),
  row('sql tool, # rows', 50, counting('queried'), lastRecord),
  row('connection, # records', 50, counting('connected'), lastRecord),
  row('context.call, # calls', 10, counting('calling'), lastRecord),
  row('task, # records', 20, counting('job'), lastRecord),
  row(
    'questions, # at once',
    2,
    overMcp((way, count) => way.call('asking', { count })),
    (size) => `answers_${size}`,
  ),
  row(
    'resources, list of #',
    10,
    overMcp((way) => way.request('resources/templates/list')),
    'folder9',
  ),
  row(
    'resource of # records',
    20,
    overMcp((way, size, { scale }) =>
      way.request('resources/read', { uri: `notes://folder${10 * scale - 1}/${size}` }),
    ),
    lastRecord,
  ),
  row(
    'prompts, list of #',
    10,
    overMcp((way) => way.request('prompts/list')),
    'review_9',
  ),
  row(
    'prompt that embeds # resources',
    5,
    overMcp((way) => way.request('prompts/get', { name: 'review_0', arguments: { id: '3' } })),
    (size) => `folder${size - 1}/3`,
  ),
  row(
    'completion among # values',
    1000,
    overMcp((way) =>
      way.request('completion/complete', {
        ref: { type: 'ref/prompt', name: 'review_0' },
        argument: { name: 'id', value: '99' },
      }),
    ),
    'note_199',
  ),
  row(
    "app's page of # KB",
    100,
    overMcp((way) => way.request('resources/read', { uri: 'ui://apps/shown' })),
    'End',
  ),
  row(
    "app's data, # records",
    100,
    overMcp((way, count) => way.call('shown', { count })),
    lastRecord,
  ),
];
