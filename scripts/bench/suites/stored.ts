import { fileURLToPath } from 'node:url';
import { createKey } from '../../../src/store/keys.js';
import { Store } from '../../../src/store/store.js';
import type { Running, ScratchProject } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { type BenchRequest, launcher, send } from '../server.js';

const SERVICES = fileURLToPath(new URL('../services.js', import.meta.url));
const TOOLS_EACH = 100;
const id = { type: 'string', pattern: '^rec_\\d+$' };
const COMPILED = {
  name: 'compiled',
  description: 'Get a record.',
  class: 'read',
  scopes: [],
  input: { properties: { id }, required: ['id'] },
  api: 'web',
  http: { method: 'GET', path: '/records/{id}' },
};

/** Every tool but the first has a path of its own. */
const SCHEMA = {
  openapi: '3.1.0',
  paths: Object.fromEntries(
    Array.from({ length: TOOLS_EACH }, (_, index) => [
      `/records${index || ''}/{id}`,
      { get: { operationId: `get_${index}`, parameters: [{ name: 'id', in: 'path', required: true, schema: id }] } },
    ]),
  ),
};

type Headers = Record<string, string>;
const call = (headers: Headers, tool: string): BenchRequest => ({
  path: `/v1/ai/tools/${tool}/call`,
  headers,
  body: '{"id":"rec_1"}',
});
const list = (headers: Headers): BenchRequest => ({ path: '/v1/ai/tools', headers });

/** A stored tool against the same one in YAML, and one organization alone against it among a hundred. */
export function stored(report: Report): Promise<void> {
  return withProjects({ alone: {}, crowded: {} }, async (projects) => {
    const web = await projects.alone.start(...pinned('load', process.execPath, SERVICES, 'web'));
    const alone = await populated(projects.alone, 1, web.url);
    const crowded = await populated(projects.crowded, 100, web.url);
    const contenders = {
      compiled: () => load(alone.server, call(alone.headers, 'compiled'), { expect: 'rec_1' }),
      stored: () => load(alone.server, call(alone.headers, 'get_0'), { expect: 'rec_1' }),
      crowded: () => load(crowded.server, call(crowded.headers, 'get_0'), { expect: 'rec_1' }),
      list: () => load(alone.server, list(alone.headers), { skim: true }),
      crowdedList: () => load(crowded.server, list(crowded.headers), { skim: true }),
    };
    await interleave(1, contenders);
    const rates = await interleave(5, contenders);
    report.add('a stored http tool', rates.stored.perSecond, 'a second');
    report.ratio('  against the same from YAML', rates.stored.perSecond, rates.compiled.perSecond, { atLeast: 0.9 });
    report.ratio('  among 10,000 tools, against alone', rates.crowded.perSecond, rates.stored.perSecond, {
      atLeast: 0.8,
    });
    report.add('a list of 100 stored tools', rates.list.perSecond, 'a second');
    report.ratio('  among 10,000 tools, against alone', rates.crowdedList.perSecond, rates.list.perSecond, {
      atLeast: 0.8,
    });

    const coldStart = (project: ScratchProject, headers: Headers) => async () => {
      const began = performance.now();
      const server = await launcher(project)();
      await send(server, list(headers));
      const ms = performance.now() - began;
      await server.stop();
      return { ms };
    };
    const starts = await interleave(11, {
      alone: coldStart(projects.alone, alone.headers),
      crowded: coldStart(projects.crowded, crowded.headers),
    });
    report.add('first list answered, 10,000 stored tools', starts.crowded.ms, 'ms');
    report.ratio('  against 100', starts.crowded.ms, starts.alone.ms, { atMost: 1.1 });
  });
}

/** A server on which each organization has imported its tools and listed them, and the first one's headers. */
async function populated(
  project: ScratchProject,
  organizations: number,
  baseUrl: string,
): Promise<{ server: Running; headers: Headers }> {
  const settings = {
    version: 1,
    name: 'bench',
    apis: { web: { baseUrl } },
    egress: { allow: [new URL(baseUrl).host] },
  };
  project.write({ 'toolc.yaml': settings, 'tools/compiled.yaml': COMPILED });
  await project.must('build');
  const server = await launcher(project)();
  const store = Store.inFolder(project.path('.toolc'));
  const everyone: Headers[] = [];
  for (let index = 0; index < organizations; index++) {
    const { secret } = await createKey(store, {
      org: `org_${index}`,
      scopes: ['TOOLS_WRITE', 'TOOLS_EXECUTE'],
      rate: 1e9,
    });
    const headers = { authorization: `Bearer ${secret}` };
    const api = await send(server, {
      path: '/apis',
      headers,
      body: JSON.stringify({ name: 'web', type: 'openapi', baseUrl }),
    });
    await send(server, {
      path: `/apis/${JSON.parse(api).data.id}/import-schema`,
      headers,
      body: JSON.stringify({ schemaContent: SCHEMA }),
    });
    await send(server, list(headers));
    everyone.push(headers);
  }
  await store.close();
  return { server, headers: everyone[0] as Headers };
}
