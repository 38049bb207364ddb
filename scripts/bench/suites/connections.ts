import { fileURLToPath } from 'node:url';
import type { FileTree } from '../../scratch-project.js';
import { Browser, connectAccount } from '../../sign-in.js';
import { pinned } from '../cores.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { launcher } from '../server.js';

const SERVICES = fileURLToPath(new URL('../services.js', import.meta.url));
const EMAIL = 'member@example.com';

const baseUrl = { env: 'WEB' };
const tokenUrl = { env: 'TOKEN_URL' };
const APIS = {
  fixed: { baseUrl, auth: { type: 'bearer', token: { env: 'TOKEN' } } },
  connected: { baseUrl, auth: { type: 'connection', authorizationUrl: baseUrl, tokenUrl, clientId: 'bench' } },
};
const input = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const http = { method: 'GET', path: '/records/{id}' };
const FILES: FileTree = {
  'toolc.yaml': { version: 1, name: 'bench', scopes: { ALL: 'Everything' }, roles: { member: ['ALL'] }, apis: APIS },
  ...Object.fromEntries(
    Object.keys(APIS).map((api) => [
      `tools/${api}.yaml`,
      { name: api, description: 'Get.', class: 'read', scopes: ['ALL'], input, api, http },
    ]),
  ),
};

/** The same `http` tool on one server, with a fixed token and with a person's connection. */
export function connections(report: Report): Promise<void> {
  return withProjects({ project: FILES }, async ({ project }) => {
    const web = await project.start(...pinned('load', process.execPath, SERVICES, 'web'));
    await project.must('build');
    const password = await project.must('users', 'add', EMAIL, '--role', 'member');
    const key = await project.key('--user', EMAIL, '--scopes', 'ALL', '--rate', '1000000000');
    const server = await launcher(project, {
      WEB: web.url,
      TOKEN_URL: `${web.url}/token`,
      TOKEN: 'sample-fixed-token',
    })();
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const requestFor = (tool: string) => ({ path: `/v1/ai/tools/${tool}/call`, headers, body: '{"id":"rec_1"}' });

    const first = requestFor('connected');
    const refusal = await fetch(server.url + first.path, { method: 'POST', ...first });
    const { connect_url } = (await refusal.json()) as { connect_url: string };
    const browser = new Browser(server.url);
    await connectAccount(browser, await browser.openAs(connect_url, EMAIL, password), 'sample-code');

    const calling = (tool: string) => () => load(server, requestFor(tool), { expect: 'rec_1' });
    const contenders = { fixed: calling('fixed'), connected: calling('connected') };
    await interleave(1, contenders);
    const { fixed, connected } = await interleave(5, contenders);
    report.add('a fixed token', fixed.perSecond, 'a second');
    report.add('a connection', connected.perSecond, 'a second');
    report.ratio('a connection against a fixed token', connected.perSecond, fixed.perSecond, { atLeast: 0.9 });
  });
}
