import { ScratchPostgres } from '../../postgres.js';
import { load, UNIQUE } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report, Target } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const input = { type: 'object', properties: { id: { type: 'string' }, note: { type: 'string' } }, required: ['id'] };
const handler = "export default async ({ id, note }) => ({ id, note, status: 'open', labels: ['sample', 'bench'] });";
const FILES = {
  'toolc.yaml': { version: 1, name: 'bench', scopes: { ALL: 'Everything' } },
  'tools/read.yaml': { name: 'read', description: 'Read.', class: 'read', scopes: ['ALL'], input },
  'tools/write.yaml': { name: 'write', description: 'Write.', class: 'write', scopes: ['ALL'], input },
  'tools/read.ts': handler,
  'tools/write.ts': handler,
};

/** The same handler as a read and as a write with a new key each time: claimed, settled, audited and logged. */
export async function writes(report: Report): Promise<void> {
  await measure(report, 'SQLite', {}, { atLeast: 0.5 });
  const postgres = await ScratchPostgres.create();
  try {
    await measure(report, 'PostgreSQL', { TOOLC_DATABASE_URL: await postgres.createDatabase() });
  } finally {
    await postgres.remove();
  }
}

function measure(report: Report, store: string, env: Record<string, string>, target?: Target): Promise<void> {
  return withProjects({ project: FILES }, async ({ project }) => {
    Object.assign(project.env, env);
    const headers = { ...(await buildWithKey(project)), 'idempotency-key': UNIQUE };
    const server = await launcher(project)();
    const body = JSON.stringify({ id: 'rec_1', note: 'Call the customer back on Monday.' });
    const calling =
      (tool: string, scatter = false) =>
      () =>
        load(server, { path: `/v1/ai/tools/${tool}/call`, headers, body }, { scatter });
    const contenders = { read: calling('read'), rising: calling('write'), random: calling('write', true) };
    await interleave(1, contenders);
    const samples = await interleave(3, contenders);
    report.add(`reads, ${store}`, samples.read.perSecond, 'a second');
    for (const keys of ['rising', 'random'] as const) {
      report.add(`writes with ${keys} keys, ${store}`, samples[keys].perSecond, 'a second');
      report.add('  server busy', samples[keys].busyPercent, '%');
      report.ratio('  against reads', samples[keys].perSecond, samples.read.perSecond, target);
    }
  });
}
