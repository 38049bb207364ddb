import { readFileSync } from 'node:fs';
import { ScratchPostgres } from '../../postgres.js';
import type { Running, ScratchProject } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { honoLauncher } from '../hono.js';
import { load, type Throughput, UNIQUE } from '../load.js';
import { ERAS, mcpRequest, shakeHands } from '../mcp.js';
import { ofPeers } from '../peers/install.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave, median } from '../sample.js';
import { type BenchRequest, buildWithKey, freePort, launcher, memoryOf, send } from '../server.js';
import { RESULT, workloadOf } from '../workload.js';

/** Each peer, with the newest protocol version that it speaks. */
const PEERS = { 'mcp-lite': ERAS.legacy, tmcp: ERAS.modern, 'official-sdk': ERAS.modern, fastmcp: '2025-11-25' };

type Call = { name: string; arguments: object };

/** A server that has answered its first call. */
interface Started {
  server: Running;
  ms: number;
  request(method: 'tools/call' | 'tools/list', version?: string): BenchRequest;
}

const mapEach = <T, U>(each: Record<string, T>, change: (it: T, name: string) => U): Record<string, U> =>
  Object.fromEntries(Object.entries(each).map(([name, it]) => [name, change(it, name)]));

/** toolc against other MCP servers, on the same authenticated and validated tools. */
export async function peers(report: Report): Promise<void> {
  for (const size of [10, 500]) {
    const { files, call } = await workloadOf(size);
    await withProjects({ project: files }, ({ project }) => compare(report, project, size, call));
    if (size === 10) await withProjects({ project: files }, ({ project }) => compareOnBun(report, project, size, call));
  }
}

async function compare(report: Report, project: ScratchProject, size: number, call: Call): Promise<void> {
  const headers = await buildWithKey(project);
  const startPeer = async (peer: string, version: string) =>
    started(await peerLauncher(project, process.execPath, peer, size, headers), version, headers, call);
  const starters = {
    toolc: () => started(launcher(project), ERAS.legacy, headers, call),
    ...mapEach(PEERS, (version, peer) => () => startPeer(peer, version)),
  };
  const starts = await interleave(
    3,
    mapEach(starters, (start) => () => start().then(({ server, ms }) => server.stop().then(() => ({ ms })))),
  );
  const servers: Record<string, Started> = {};
  for (const [name, start] of Object.entries(starters)) servers[name] = await start();
  const toolc = servers.toolc as Started;
  const inHono = async (way: string) =>
    callsOf(await started(await honoLauncher(project, way), ERAS.legacy, headers, call));

  const calling = {
    ...mapEach(servers, (it) => callsOf(it)),
    bare: callsOf(await startPeer('bare', ERAS.legacy)),
    hono: await inHono('route'),
    mounted: await inHono('mount'),
    modern: callsOf(toolc, ERAS.modern),
    rest: () =>
      load(
        toolc.server,
        { path: `/v1/ai/tools/${call.name}/call`, headers, body: JSON.stringify(call.arguments) },
        { expect: 'orderIds', seconds: 1 },
      ),
  };
  await interleave(2, calling);
  const calls = await interleave<string, keyof Throughput>(5, calling);
  const lists = await interleave(
    3,
    mapEach(
      servers,
      ({ server, request }) =>
        () =>
          load(server, request('tools/list'), { skim: true, seconds: 1 }),
    ),
  );

  /** Reports everyone's figure, and gives toolc's and the best peer's. */
  function standings(
    label: string,
    unit: string,
    of: (name: string) => number[] | undefined,
    best: 'highest' | 'lowest',
  ): [number[], number[]] {
    for (const name of Object.keys(servers)) report.add(`${label}, ${size} tools: ${name}`, of(name) ?? [], unit);
    const ranked = Object.keys(PEERS)
      .map((name) => of(name) ?? [])
      .sort((a, b) => median(a) - median(b));
    return [of('toolc') ?? [], ranked.at(best === 'highest' ? -1 : 0) ?? []];
  }
  const large = <T>(target: T) => (size === 500 ? target : undefined);
  const [legacy, fastest] = standings('calls', 'a second', (name) => calls[name]?.perSecond, 'highest');
  report.ratio(`  ${ERAS.legacy} against the fastest peer`, legacy, fastest, { atLeast: 2.4 });
  report.ratio(`  ${ERAS.modern} against the fastest peer`, calls.modern?.perSecond ?? [], fastest, { atLeast: 2 });
  report.add(`calls, ${size} tools: bare node:http`, calls.bare?.perSecond ?? [], 'a second');
  report.add('  server busy', calls.bare?.busyPercent ?? [], '%');
  report.ratio('  toolc against the bare server', legacy, calls.bare?.perSecond ?? [], { atLeast: 0.95 });
  const lite = calls['mcp-lite']?.perSecond ?? [];
  report.ratio('  tools.fetch in Hono against mcp-lite', calls.hono?.perSecond ?? [], lite, { atLeast: 1.5 });
  report.ratio('  the same behind mount, which copies each request', calls.mounted?.perSecond ?? [], lite);
  report.ratio('  REST against MCP', calls.rest?.perSecond ?? [], legacy, { atLeast: 1 });
  report.ratio(
    '  against the fastest peer',
    ...standings('lists', 'a second', (name) => lists[name]?.perSecond, 'highest'),
    large({ atLeast: 15 }),
  );
  report.ratio(
    '  against the soonest peer',
    ...standings('first call', 'ms', (name) => starts[name]?.ms, 'lowest'),
    large({ atMost: 1 }),
  );
  const peakOf = (name: string) => [memoryOf((servers[name] as Started).server).peakMb];
  report.ratio(
    '  against the leanest peer',
    ...standings('peak memory', 'MB', peakOf, 'lowest'),
    large({ atMost: 0.5 }),
  );
}

/** Bun cannot load SQLite's addon, so toolc's store is PostgreSQL. */
async function compareOnBun(report: Report, project: ScratchProject, size: number, call: Call): Promise<void> {
  const postgres = await ScratchPostgres.create();
  try {
    project.env.TOOLC_DATABASE_URL = await postgres.createDatabase();
    const headers = await buildWithKey(project);
    await project.must('generate');
    project.write({ 'on-bun.js': readFileSync(new URL('../on-bun.js', import.meta.url)) });
    const bun = ofPeers('node_modules/.bin/bun');
    const command = pinned('server', bun, 'on-bun.js');
    const start = async (launch: () => Promise<Running>) => callsOf(await started(launch, ERAS.legacy, headers, call));
    const calling = {
      toolc: await start(() => project.start(...command, { NODE_ENV: 'production' })),
      'mcp-lite': await start(await peerLauncher(project, bun, 'mcp-lite', size, headers)),
      'bare Bun.serve': await start(await peerLauncher(project, bun, 'bare', size, headers)),
    };
    await interleave(3, calling);
    const calls = await interleave(5, calling);
    for (const [name, { perSecond, busyPercent }] of Object.entries(calls)) {
      report.add(`calls on Bun, ${size} tools: ${name}`, perSecond, 'a second');
      report.add('  server busy', busyPercent, '%');
    }
    const lite = calls['mcp-lite'].perSecond;
    report.ratio('  toolc against mcp-lite', calls.toolc.perSecond, lite, { atLeast: 2 });
    report.ratio('  the bare server against mcp-lite', calls['bare Bun.serve'].perSecond, lite);
  } finally {
    await postgres.remove();
  }
}

function callsOf({ server, request }: Started, version?: string): () => Promise<Throughput> {
  return () => load(server, request('tools/call', version), { expect: RESULT, seconds: 1 });
}

async function peerLauncher(
  project: ScratchProject,
  runtime: string,
  peer: string,
  size: number,
  { authorization }: Record<string, string>,
): Promise<() => Promise<Running>> {
  const env = { NODE_ENV: 'production', TOOLS: String(size), PORT: await freePort(), AUTHORIZATION: authorization };
  const command = pinned('server', runtime, ofPeers(`${peer}.js`));
  return () => project.start(...command, env);
}

/** Times a server from its spawn to its first answered call, with the handshake where its era has one. */
async function started(
  launch: () => Promise<Running>,
  version: string,
  withKey: Record<string, string>,
  call: Call,
): Promise<Started> {
  const request: Started['request'] = (method, spoken = version) =>
    mcpRequest(spoken, headers, method, method === 'tools/call' ? call : {}, UNIQUE);
  const began = performance.now();
  const server = await launch();
  const headers = await shakeHands(server, version, withKey);
  const answer = await send(server, request('tools/call'));
  const ms = performance.now() - began;
  const invalid = await send(
    server,
    mcpRequest(version, headers, 'tools/call', { ...call, arguments: { ...call.arguments, limit: 101 } }, 'invalid'),
  );
  if (!answer.includes(RESULT) || invalid.includes(RESULT))
    throw new CannotMeasure(`A server does not do the same work: ${answer} ${invalid}`);
  return { server, ms, request };
}
