import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import type { Running, ScratchProject } from '../scratch-project.js';
import { pinned } from './cores.js';
import { CannotMeasure } from './programs.js';

export interface BenchRequest {
  path: string;
  headers?: Record<string, string>;
  /** A request with a body is a POST. */
  body?: string;
}

/** Builds a project, and gives headers whose key holds every scope and never meets its rate limit. */
export async function buildWithKey(project: ScratchProject): Promise<Record<string, string>> {
  await project.must('build');
  const key = await project.key('--scopes', '*', '--rate', '1000000000');
  return { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
}

/** Prepares to start a built server on a core of its own. Calling the result does nothing else, so it can be timed. */
export function launcher(project: ScratchProject, env: Record<string, string> = {}): () => Promise<Running> {
  const command = pinned('server', process.execPath, 'build/server.js');
  return () => project.start(...command, { HOST: '127.0.0.1', PORT: '0', TOOLC_STATE_DIR: '.toolc', ...env });
}

/** Sends one request, which has to be answered with a success, and gives the answer's body. */
export async function send(server: Running, { path, headers, body }: BenchRequest): Promise<string> {
  const method = body === undefined ? 'GET' : 'POST';
  const response = await fetch(server.url + path, { method, headers, body, signal: AbortSignal.timeout(30_000) });
  const text = await response.text();
  if (!response.ok) throw new CannotMeasure(`${path} answered ${response.status}: ${text}\n${server.log()}`);
  return text;
}

/** Resident memory in MB: now, and at its highest so far. */
export function memoryOf({ child }: Running): { rssMb: number; peakMb: number } {
  const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
  const megabytes = (field: string) => Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]) / 1024;
  return { rssMb: megabytes('VmRSS'), peakMb: megabytes('VmHWM') };
}

/** The processor time that a server has used so far. */
export function cpuSecondsOf({ child }: Running): number {
  const [user = 0, system = 0] = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
  // Linux counts both in hundredths of a second.
  return (user + system) / 100;
}

export async function freePort(): Promise<string> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return String(port);
}
