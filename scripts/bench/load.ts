import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Running } from '../scratch-project.js';
import { pinned } from './cores.js';
import { CannotMeasure, requirePrograms } from './programs.js';
import { type BenchRequest, cpuSecondsOf, send } from './server.js';

/**
 * Wherever this stands in a path, header or body, each request has a token of its own: hexadecimal, never repeated
 * in another run, and exactly as long, so that Content-Length holds.
 */
export const UNIQUE = '__unique_per_request__';
const COUNTER_DIGITS = 10;
const SCRIPT = fileURLToPath(new URL('load.lua', import.meta.url));

export interface LoadOptions {
  /** A whole number. */
  seconds?: number;
  connections?: number;
  /** Text that every answer must contain, for protocols that report failure inside a 200. */
  expect?: string;
  /**
   * For answers that are large and all alike, which wrk cannot hand to its script as fast as a server sends them.
   * They are then checked by wrk's own count of statuses from 400 up, and by their total size, but not for `expect`.
   */
  skim?: boolean;
  /** Spreads `UNIQUE` tokens over their whole range, as random ones are. Otherwise they rise. */
  scatter?: boolean;
}

/** `busyPercent` is the server's use of its core. Well under 100, something else set the rate: wrk, or the disk. */
export type Throughput = Record<'perSecond' | 'p99Ms' | 'busyPercent', number>;

/** Repeats a request with wrk, from a core of its own. A single wrong answer or broken connection fails the run. */
export async function load(
  server: Running,
  request: BenchRequest,
  { seconds = 2, connections = 32, expect = '', skim = false, scatter = false }: LoadOptions = {},
): Promise<Throughput> {
  requirePrograms('wrk');
  const url = new URL(server.url + request.path);
  if (url.hostname !== '127.0.0.1') throw new CannotMeasure(`Load goes only to 127.0.0.1, and not to ${url.hostname}.`);
  const prefix = randomBytes((UNIQUE.length - COUNTER_DIGITS) / 2).toString('hex');
  // The request goes in a file, as a large one would not fit in an argument.
  const dir = mkdtempSync(join(tmpdir(), 'toolc-load-'));
  try {
    const file = join(dir, 'request');
    writeFileSync(file, onTheWire(url, request));
    const options = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '30s', '-s', SCRIPT];
    const command = pinned(
      'load',
      'wrk',
      ...options,
      url.origin,
      '--',
      file,
      UNIQUE,
      prefix,
      expect,
      String(skim),
      String(scatter),
    );
    const cpuBefore = cpuSecondsOf(server);
    const { stdout } = await promisify(execFile)(...command, { timeout: (seconds + 30) * 1000 });
    const run = JSON.parse(stdout.trimEnd().split('\n').at(-1) ?? '');
    const busyPercent = (100 * (cpuSecondsOf(server) - cpuBefore)) / run.seconds;
    if (run.answers === 0 || run.wrong > 0 || run.broken > 0) {
      const counts = `${run.wrong} wrong answers of ${run.answers}, and ${run.broken} socket errors or timeouts`;
      throw new CannotMeasure(`${request.path} had ${counts}.\n${/^First wrong.*/m.exec(stdout)?.[0] ?? ''}`);
    }
    // What wrk left in the server's queue would otherwise be worked off during the next run.
    const last = JSON.parse(JSON.stringify(request).replaceAll(UNIQUE, prefix.padEnd(UNIQUE.length, 'f')));
    const answer = await send(server, last);
    if (skim && run.bytes < run.answers * Buffer.byteLength(answer)) {
      throw new CannotMeasure(`${request.path} had answers that were shorter than a right one.`);
    }
    return { perSecond: run.answers / run.seconds, p99Ms: run.p99Ms, busyPercent };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function onTheWire(url: URL, { headers, body }: BenchRequest): string {
  const all = { host: url.host, ...headers, ...(body !== undefined && { 'content-length': Buffer.byteLength(body) }) };
  return [
    `${body === undefined ? 'GET' : 'POST'} ${url.pathname}${url.search} HTTP/1.1`,
    ...Object.entries(all).map(([name, value]) => `${name}: ${value}`),
    '',
    body ?? '',
  ].join('\r\n');
}
