import { fileURLToPath } from 'node:url';
import { ScratchPostgres } from '../../postgres.js';
import { CLI, type Running, type ScratchProject } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { load, type Throughput, UNIQUE } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report, Target } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

type Samples = Record<keyof Throughput, number[]>;

const KEYS = ['rising', 'random'] as const;
const input = { type: 'object', properties: { id: { type: 'string' }, note: { type: 'string' } }, required: ['id'] };
const handler = "export default async ({ id, note }) => ({ id, note, status: 'open', labels: ['sample', 'bench'] });";
const FILES = {
  'toolc.yaml': { version: 1, name: 'bench', scopes: { ALL: 'Everything' } },
  'tools/read.yaml': { name: 'read', description: 'Read.', class: 'read', scopes: ['ALL'], input },
  'tools/write.yaml': { name: 'write', description: 'Write.', class: 'write', scopes: ['ALL'], input },
  'tools/read.ts': handler,
  'tools/write.ts': handler,
};
const BARE_STORE = fileURLToPath(new URL('../bare-store.js', import.meta.url));
const BODY = JSON.stringify({ id: 'rec_1', note: 'Call the customer back on Monday.' });

/** The same handler as a read and as a write with a new key each time: claimed, settled, audited and logged. */
export async function writes(report: Report): Promise<void> {
  await withProjects({ project: FILES }, ({ project }) => onSqlite(report, project));
  const postgres = await ScratchPostgres.create();
  try {
    await withProjects({ project: FILES }, async ({ project }) => {
      project.env.TOOLC_DATABASE_URL = await postgres.createDatabase();
      const { contenders } = await serve(project);
      await interleave(1, contenders);
      const samples = await interleave(3, contenders);
      report.add('reads, PostgreSQL', samples.read.perSecond, 'a second');
      for (const keys of KEYS) reportWrites(report, `${keys} keys, PostgreSQL`, samples[keys], samples.read);
    });
  } finally {
    await postgres.remove();
  }
}

/** Beside toolc runs a bare server that only makes the same two durable commits, which shows what the disk allows. */
async function onSqlite(report: Report, project: ScratchProject): Promise<void> {
  const { contenders, calling } = await serve(project);
  await project.run(process.execPath, [CLI, 'keys', 'create', '--scopes', '*'], { TOOLC_STATE_DIR: 'bare' });
  const bare = await project.start(...pinned('server', process.execPath, BARE_STORE, 'bare/toolc.db'));
  const all = { ...contenders, 'bare rising': calling(bare, 'write'), 'bare random': calling(bare, 'write', true) };
  await interleave(1, all);
  const samples = await interleave(3, all);
  report.add('reads, SQLite', samples.read.perSecond, 'a second');
  for (const keys of KEYS) {
    const limit = samples[`bare ${keys}`].perSecond;
    reportWrites(report, `${keys} keys, SQLite`, samples[keys], samples.read, { atLeast: 0.5 });
    report.add('  a bare server with the same two commits', limit, 'a second');
    report.ratio("  the bare server against toolc's reads", limit, samples.read.perSecond);
    report.ratio('  toolc against the bare server', samples[keys].perSecond, limit);
  }
}

async function serve(project: ScratchProject) {
  const headers = { ...(await buildWithKey(project)), 'idempotency-key': UNIQUE };
  const toolc = await launcher(project)();
  const calling =
    (server: Running, tool: string, scatter = false) =>
    () =>
      load(server, { path: `/v1/ai/tools/${tool}/call`, headers, body: BODY }, { scatter });
  const contenders = {
    read: calling(toolc, 'read'),
    rising: calling(toolc, 'write'),
    random: calling(toolc, 'write', true),
  };
  return { contenders, calling };
}

function reportWrites(report: Report, label: string, writes: Samples, reads: Samples, target?: Target): void {
  report.add(`writes with ${label}`, writes.perSecond, 'a second');
  report.add('  server busy', writes.busyPercent, '%');
  report.ratio('  against reads', writes.perSecond, reads.perSecond, target);
}
