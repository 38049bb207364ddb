import { accessToken } from '../../sign-in.js';
import { syntheticCatalog } from '../catalog.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const EMAIL = 'person@example.com';

/** Calls with an OAuth access token against the same with an API key. */
export function tokens(report: Report): Promise<void> {
  const settings = { roles: { member: ['*'] }, oauth: { rate: 1e9 } };
  return withProjects({ project: syntheticCatalog(10, { settings }) }, async ({ project }) => {
    const withKey = await buildWithKey(project);
    const password = await project.must('users', 'add', EMAIL, '--role', 'member');
    const server = await launcher(project)();
    const withToken = { ...withKey, authorization: `Bearer ${await accessToken(server.url, EMAIL, password)}` };
    const calling = (headers: Record<string, string>) => () =>
      load(server, { path: '/v1/ai/tools/get_order_0/call', headers, body: '{"id":"rec_1"}' });
    const contenders = { key: calling(withKey), token: calling(withToken) };
    await interleave(1, contenders);
    const { key, token } = await interleave(5, contenders);
    report.add('calls with an access token', token.perSecond, 'a second');
    report.ratio('  against an API key', token.perSecond, key.perSecond, { atLeast: 0.9 });
  });
}
