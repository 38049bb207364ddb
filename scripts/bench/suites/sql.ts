import { fileURLToPath } from 'node:url';
import { query, ScratchPostgres } from '../../postgres.js';
import type { FileTree, Running } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const BARE = fileURLToPath(new URL('../bare-sql.js', import.meta.url));
const SCHEMA = `create table orders as
    select i as id, 'c' || i % 2000 as customer, 'open' as status, i / 100.0 as total from generate_series(1, 10000) i;
  create index on orders (customer); analyze orders`;
const STATEMENT = 'select id, status, total from orders where customer = :customer order by id';

const FILES: FileTree = {
  'toolc.yaml': {
    version: 1,
    name: 'bench',
    scopes: { ALL: 'Everything' },
    databases: { shop: { url: { env: 'SHOP' } } },
  },
  'tools/list_orders.yaml': {
    name: 'list_orders',
    description: 'List.',
    class: 'read',
    scopes: ['ALL'],
    input: { properties: { customer: { type: 'string' } }, required: ['customer'] },
    sql: { database: 'shop', statement: STATEMENT },
  },
};

/** Five rows by an index, over ten connections. Each server has one core, and PostgreSQL runs on any. */
export async function sql(report: Report): Promise<void> {
  const cluster = await ScratchPostgres.create();
  try {
    const env = { SHOP: await cluster.createDatabase() };
    await query(env.SHOP, SCHEMA);
    await withProjects({ project: FILES }, async ({ project }) => {
      const headers = await buildWithKey(project);
      const bare = (...name: string[]) =>
        project.start(...pinned('server', process.execPath, BARE, STATEMENT.replace(':customer', '$$1'), ...name), env);
      const request = { path: '/v1/ai/tools/list_orders/call', headers, body: '{"customer":"c7"}' };
      const calling = (server: Running) => () => load(server, request, { expect: '8007' });
      const contenders = {
        toolc: calling(await launcher(project, env)()),
        bare: calling(await bare()),
        prepared: calling(await bare('orders')),
      };
      // The servers share their core with PostgreSQL, so they are slow to warm up.
      await interleave(3, contenders);
      const samples = await interleave(5, contenders);
      for (const [name, { perSecond }] of Object.entries(samples)) report.add(name, perSecond, 'a second');
      const { perSecond } = samples.toolc;
      report.ratio('sql against a bare server with pg', perSecond, samples.bare.perSecond, { atLeast: 0.7 });
      report.ratio('sql against one that prepares its query', perSecond, samples.prepared.perSecond);
    });
  } finally {
    await cluster.remove();
  }
}
