import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const CALLS = 100;
const input = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const FILES = {
  'toolc.yaml': { version: 1, name: 'bench', scopes: { ALL: 'Everything' } },
  'tools/get.yaml': { name: 'get', description: 'Get.', class: 'read', scopes: ['ALL'], input },
  'tools/get.ts': "export default ({ id }) => ({ id, title: 'A record', isOpen: true });",
};
const GET = "tools.get({ id: 'rec_' + n })";

/** A script's calls of a trivial read against direct ones. The server's thread and its workers share one core. */
export function scripts(report: Report): Promise<void> {
  return withProjects({ project: FILES }, async ({ project }) => {
    const headers = await buildWithKey(project);
    const server = await launcher(project)();
    const calling = (path: string, sent: object, expect: string) => () =>
      load(server, { path: `/v1/ai/tools/${path}`, headers, body: JSON.stringify(sent) }, { expect });
    const running = (code: string) => calling('run_code/call?mode=code', { code }, `rec_${CALLS}`);
    const contenders = {
      direct: calling('get/call', { id: 'rec_1' }, 'rec_1'),
      empty: running(`return 'rec_${CALLS}';`),
      sequential: running(`let last; for (let n = 1; n <= ${CALLS}; n++) last = await ${GET}; return last;`),
      parallel: running(
        `const all = []; for (let n = 1; n <= ${CALLS}; n++) all.push(${GET}); return (await Promise.all(all)).at(-1);`,
      ),
    };
    await interleave(2, contenders);
    const samples = await interleave(3, contenders);
    report.add('direct calls', samples.direct.perSecond, 'a second');
    report.add('scripts that call nothing', samples.empty.perSecond, 'a second');
    for (const order of ['sequential', 'parallel'] as const) {
      const perSecond = samples[order].perSecond.map((runs) => runs * CALLS);
      report.add(`${order} calls of a script`, perSecond, 'a second');
      report.ratio('  against direct ones', perSecond, samples.direct.perSecond, { atLeast: 0.5 });
    }
  });
}
