import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { isAbsolute } from 'node:path';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { mayNameCredential } from '../../base/credential-names.js';
import type { Api, Setting } from '../../catalog/config.js';
import { notSetUp } from '../../outbound/failures.js';
import { readSetting, type Secrets } from '../../outbound/secrets.js';

/** How long a process has to end after its input is closed, and again after SIGTERM. */
const GRACE_MS = 1000;
const KEPT_STDERR_LENGTH = 8000;
/** A launcher such as npx passes on no signal, so the whole group of processes is sent it. */
const HAS_GROUPS = process.platform !== 'win32';

export interface Command {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** An API's command, with its variables read. A path is no secret, and results are full of it. */
export function commandOf({ command = [], env = {} }: Pick<Api, 'command' | 'env'>, secrets: Secrets): Command {
  function read(setting: Setting, name = ''): string {
    if (typeof setting === 'string') return setting;
    const value = readSetting(setting);
    const isPath = isAbsolute(value) && ![name, setting.env].some(mayNameCredential);
    if (URL.canParse(value)) secrets.noteIn(new URL(value));
    return isPath ? value : secrets.readNamed(name, setting);
  }
  const [program = '', ...args] = command.map((it) => read(it));
  return { program, args, env: Object.fromEntries(Object.entries(env).map(([name, it]) => [name, read(it, name)])) };
}

/** A server's process. No shell reads its command, and it does not outlive this one. */
export class ServerProcess {
  /** Resolves with how it ended, such as "code 1". */
  readonly ended: Promise<string>;
  /** The end of what it wrote there. */
  stderr = '';

  static async start({ program, args, env }: Command): Promise<ServerProcess> {
    try {
      const options = { env: { ...getDefaultEnvironment(), ...env }, detached: HAS_GROUPS, windowsHide: true };
      const child = spawn(program, args, options);
      await once(child, 'spawn');
      return new ServerProcess(child);
    } catch (error) {
      throw notSetUp(`${program} cannot be started (${(error as NodeJS.ErrnoException).code})`);
    }
  }

  private constructor(readonly child: ChildProcessWithoutNullStreams) {
    // Its input ends when this process does, even by SIGKILL, after which no code of ours could run.
    const watchdog = HAS_GROUPS
      ? spawn('/bin/sh', ['-c', 'read _; kill -s KILL -- "-$0"', String(child.pid)], {
          stdio: ['pipe', 'ignore', 'ignore'],
          env: {},
          detached: true,
        })
      : undefined;
    // An idle server must not keep an application from ending.
    for (const handle of [child, child.stdin, child.stdout, child.stderr, watchdog, watchdog?.stdin])
      (handle as Socket | undefined)?.on('error', () => {}).unref?.();
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR_LENGTH);
      if (text.length < KEPT_STDERR_LENGTH) return;
      // Read as fast as it is written, a flood would take the whole thread.
      child.stderr.pause();
      setTimeout(() => child.stderr.resume(), 1);
    });
    this.ended = new Promise((resolve) =>
      child.once('exit', (code, signal) => {
        this.#signal('SIGKILL');
        watchdog?.kill('SIGKILL');
        resolve(signal ?? `code ${code}`);
      }),
    );
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async stop(): Promise<void> {
    if (!this.isRunning) return;
    this.child.ref();
    this.child.stdin.end();
    const timers = (['SIGTERM', 'SIGKILL'] as const).map((signal, index) =>
      setTimeout(() => this.#signal(signal), (index + 1) * GRACE_MS),
    );
    await this.ended;
    timers.forEach(clearTimeout);
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      process.kill((HAS_GROUPS ? -1 : 1) * (this.child.pid as number), signal);
    } catch {
      // None of the group is left.
    }
  }
}
