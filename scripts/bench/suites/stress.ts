import { randomBytes } from 'node:crypto';
import Sqlite from 'better-sqlite3';
import { CLI, type Running, type ScratchProject } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';
import { timeNode } from '../command.js';
import { load, UNIQUE } from '../load.js';
import { ERAS, mcpRequest } from '../mcp.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { type BenchRequest, buildWithKey, launcher, memoryOf, send } from '../server.js';

type Cost = Record<'ms' | 'peakMb', number>;
type Costs = Record<keyof Cost, number | number[]>;

/** Ten times the job may cost ten times as much, with a fifth more for noise. */
const LINEAR = { atMost: 12 };
/** A request is the same job however many connections or claims there are beside it. */
const LEVEL = { atMost: 2 };

const line = { type: 'object', properties: { sku: { type: 'string' }, note: { type: 'string' } }, required: ['sku'] };
const lines = { type: 'object', properties: { lines: { type: 'array', items: line } } };
const counted = { type: 'object', properties: { count: { type: 'integer' } } };
const LINE = { sku: 'sku_1', note: 'Replacement parts for the warehouse in Rotterdam, to be sent on by rail.' };
const linesIn = (bytes: number) => Math.floor(bytes / (JSON.stringify(LINE).length + 1));
const FILES = {
  'toolc.yaml': { version: 1, name: 'bench' },
  'tools/take.yaml': { name: 'take', description: 'Take.', class: 'write', scopes: [], input: lines },
  'tools/give.yaml': { name: 'give', description: 'Give.', class: 'read', scopes: [], input: counted, output: lines },
  'tools/take.ts': 'export default ({ lines = [] }) => ({ count: lines.length });',
  'tools/give.ts': `export default ({ count = 1 }) => ({ lines: Array(count).fill(${JSON.stringify(LINE)}) });`,
};

/** Each job at ten times its usual size, against the usual size. Memory is a whole process's peak. */
export async function stress(report: Report): Promise<void> {
  const compare = (label: string, small: Costs, large: Costs, target = LINEAR, unit = 'ms') => {
    report.add(label, large.ms, unit);
    report.ratio('  against a tenth', [large.ms].flat(), [small.ms].flat(), target);
    report.add('  peak memory', large.peakMb, 'MB');
    report.ratio('  against a tenth', [large.peakMb].flat(), [small.peakMb].flat(), target);
  };

  const [usual, tenfold] = [await lifeOfCatalog(1000), await lifeOfCatalog(10_000)];
  for (const step of ['generate', 'build', 'start', 'first list'] as const)
    compare(`${step}, 10,000 tools`, usual[step], tenfold[step]);

  await withProjects({ project: FILES, fewer: FILES, more: FILES }, async ({ project, fewer, more }) => {
    const headers = await buildWithKey(project);
    const call = (name: string, input: object) => ({
      path: `/v1/ai/tools/${name}/call`,
      headers,
      body: JSON.stringify(input),
    });
    const mcp = (name: string, input: object) =>
      mcpRequest(ERAS.legacy, headers, 'tools/call', { name, arguments: input }, '1');

    for (const [route, request, expect] of [
      ['REST', call, '"result"'],
      ['MCP', mcp, '"content"'],
    ] as const) {
      const taking = (bytes: number) => request('take', { lines: Array(linesIn(bytes)).fill(LINE) });
      const giving = (bytes: number) => request('give', { count: linesIn(bytes) });
      for (const [label, of, bytes] of [
        ['a 4 MB argument', taking, 4e6],
        ['a 10 MB result', giving, 10e6],
      ] as const) {
        const { small, large } = await sideBySide(3, [project, project], (server, share) =>
          timeRequest(server, of(bytes * share), expect),
        );
        compare(`${label}, ${route}`, small, large);
      }
    }

    const connected = await sideBySide(2, [project, project], async (server, share) => {
      return 1e6 / (await load(server, call('give', {}), { connections: 1000 * share })).perSecond;
    });
    compare('a call among 1,000 connections', connected.small, connected.large, LEVEL, 'µs');

    const keys = [await withClaims(fewer, 100_000), await withClaims(more, 1_000_000)];
    const claimed = await sideBySide(2, [fewer, more], async (server, share) => {
      const write = { ...call('take', {}), headers: { ...keys[Math.floor(share)], 'idempotency-key': UNIQUE } };
      return 1e6 / (await load(server, write, { scatter: true })).perSecond;
    });
    compare('a keyed write among a million claims', claimed.small, claimed.large, LEVEL, 'µs');
  });
}

/** Once for each size, since the larger takes a minute. */
function lifeOfCatalog(size: number): Promise<Record<'generate' | 'build' | 'start' | 'first list', Cost>> {
  return withProjects({ project: syntheticCatalog(size) }, async ({ project }) => {
    const generate = await timeNode(project, CLI, 'generate');
    const build = await timeNode(project, CLI, 'build');
    const headers = { authorization: `Bearer ${await project.key('--scopes', '*')}` };
    const launch = launcher(project);
    const began = performance.now();
    const server = await launch();
    await send(server, { path: '/v1/ai/tools/get_order_0/call', headers, body: '{"id":"rec_1"}' });
    const start = { ms: performance.now() - began, peakMb: memoryOf(server).peakMb };
    const ms = await timeRequest(server, { path: '/v1/ai/tools?format=openai&strict=true', headers }, 'get_order_0');
    return { generate, build, start, 'first list': { ms, peakMb: memoryOf(server).peakMb } };
  });
}

/** Gives each size a new server, so that its peak is its own. `share` is 0.1 or 1, and the first round warms up. */
async function sideBySide(
  rounds: number,
  projects: [ScratchProject, ScratchProject],
  time: (server: Running, share: number) => Promise<number>,
): Promise<Record<'small' | 'large', Costs>> {
  const [small, large] = [await launcher(projects[0])(), await launcher(projects[1])()];
  const run = (server: Running, share: number) => async () => ({
    ms: await time(server, share),
    peakMb: memoryOf(server).peakMb,
  });
  const contenders = { small: run(small, 0.1), large: run(large, 1) };
  await interleave(1, contenders);
  const samples = await interleave(rounds, contenders);
  await Promise.all([small.stop(), large.stop()]);
  return samples;
}

async function timeRequest(server: Running, request: BenchRequest, expect: string): Promise<number> {
  const began = performance.now();
  const answer = await send(server, request);
  const ms = performance.now() - began;
  if (!answer.includes(expect) || answer.includes('"isError":true')) throw new CannotMeasure(answer.slice(0, 500));
  return ms;
}

/** Builds a project whose store holds `count` live claims of one key, and gives that key's headers. */
async function withClaims(project: ScratchProject, count: number): Promise<Record<string, string>> {
  const headers = await buildWithKey(project);
  const server = await launcher(project)();
  await send(server, { path: '/v1/actions/take', headers: { ...headers, 'idempotency-key': 'first' }, body: '{}' });
  await server.stop('SIGTERM');

  const db = new Sqlite(project.path('.toolc/toolc.db'));
  db.pragma('cache_size = -500000');
  // Copies of that one claim, under keys that lie among those that the load will send.
  db.function('random_key', () => JSON.stringify(randomBytes(UNIQUE.length / 2).toString('hex')));
  db.prepare(
    `with recursive numbers(n) as (select 2 union all select n + 1 from numbers where n < ?)
     insert into claims (id, fingerprint, owner, outcome, deadline, expires_at)
     select replace(id, '"first"', random_key()), fingerprint, owner, outcome, deadline, expires_at + n
     from numbers, (select * from claims limit 1)`,
  ).run(count);
  db.close();
  return headers;
}
