import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Running } from '../../scratch-project.js';
import { pinned } from '../cores.js';
import { load, type Throughput, UNIQUE } from '../load.js';
import { ERAS, mcpRequest, shakeHands } from '../mcp.js';
import { ofPeers } from '../peers/install.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, freePort, launcher, send } from '../server.js';
import { workloadOf } from '../workload.js';

/** The end of each right answer. */
const RESULT = 'ord_10000006';

/** The `mcp` method against mcp-proxy, in front of the same stdio server, which shares the core of each. */
export async function proxy(report: Report): Promise<void> {
  const upstream = [process.execPath, ofPeers('stdio-server.js')];
  const { call } = await workloadOf(10);
  const files = { 'toolc.yaml': { version: 1, name: 'bench' } };
  await withProjects({ project: files }, async ({ project }) => {
    await project.must('import', 'mcp', '--command', '--', ...upstream);
    const headers = await buildWithKey(project);
    const toolc = await launcher(project)();
    const invalid = { ...call, arguments: { ...call.arguments, limit: 101 } };
    const answerTo = (params: typeof call) =>
      send(toolc, mcpRequest(ERAS.legacy, headers, 'tools/call', params, 'one'));
    if (!(await answerTo(call)).includes('<<<UNTRUSTED_CONTENT') || (await answerTo(invalid)).includes(RESULT))
      throw new CannotMeasure('toolc does not fence results, or does not validate arguments.');

    const peer = await startProxy(upstream);
    try {
      const calling: Record<string, () => Promise<Throughput>> = {};
      for (const version of Object.values(ERAS))
        for (const [name, server] of Object.entries({ toolc, 'mcp-proxy': peer })) {
          const request = mcpRequest(version, await shakeHands(server, version, headers), 'tools/call', call, UNIQUE);
          calling[`${version}: ${name}`] = () => load(server, request, { expect: RESULT });
        }
      await interleave(1, calling);
      const calls = await interleave<string, 'perSecond'>(5, calling);
      for (const version of Object.values(ERAS)) {
        const [ours = [], theirs = []] = ['toolc', 'mcp-proxy'].map((name) => calls[`${version}: ${name}`]?.perSecond);
        report.add(`calls, ${version}: toolc`, ours, 'a second');
        report.add(`calls, ${version}: mcp-proxy`, theirs, 'a second');
        report.ratio('  toolc against mcp-proxy', ours, theirs, { atLeast: 2 });
      }
    } finally {
      await peer.stop();
    }
  });
}

/** At its fastest: with no key, and no store of events. It prints no address, so it is asked until it answers. */
async function startProxy(upstream: string[]): Promise<Running> {
  const port = await freePort();
  const options = [
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '--server',
    'stream',
    '--streamEndpoint',
    '/v1/mcp',
    '--no-eventStore',
  ];
  const bin = ofPeers('node_modules/mcp-proxy/dist/bin/mcp-proxy.mjs');
  const child = spawn(...pinned('server', process.execPath, bin, ...options, '--', ...upstream), {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/ping`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new CannotMeasure('mcp-proxy did not start.');
    await sleep(100);
  }
  async function stop(): Promise<void> {
    child.kill('SIGKILL');
    await exited;
  }
  return { url, child, log: () => '', output: () => '', stop };
}
