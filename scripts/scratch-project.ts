import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const cliOf = (checkout: string): string => join(checkout, 'dist/cli/main.js');
export const CLI = cliOf(CHECKOUT);

/** Text or bytes by path. Anything else is written as JSON, which is also YAML. */
export type FileTree = Record<string, unknown>;
type Environment = Record<string, string | undefined>;

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export interface Running {
  url: string;
  child: ChildProcess;
  /** What it has written to stderr so far. */
  log(): string;
  /** And to stdout. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** What a command that had to succeed printed. */
export function outputOf(args: string[], { code, stdout, stderr }: Ran): string {
  if (code !== 0) throw new Error(`toolc ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** A project in a temporary folder whose `toolc` package is this checkout, as built. For tests and benchmarks. */
export class ScratchProject {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'toolc project ')));
  /** Added to the environment of everything that runs in the project. */
  readonly env: Environment = {
    TOOLC_STATE_DIR: undefined,
    TOOLC_DATABASE_URL: undefined,
    GITHUB_WORKSPACE: undefined,
  };
  readonly #running = new Set<Running>();
  #cli = CLI;

  constructor(files: FileTree = {}) {
    this.write({ 'package.json': { private: true, type: 'module' }, ...files });
    this.link('toolc', CHECKOUT);
  }

  /** Takes its toolc from another built checkout. */
  useCheckout(checkout: string): void {
    rmSync(this.path('node_modules/toolc'));
    this.link('toolc', checkout);
    this.#cli = cliOf(checkout);
  }

  /** Makes one of the checkout's packages importable. */
  link(name: string, target = join(CHECKOUT, 'node_modules', name)): void {
    mkdirSync(dirname(this.path('node_modules', name)), { recursive: true });
    symlinkSync(target, this.path('node_modules', name), 'junction');
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  write(files: FileTree): void {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(this.path(path), isRaw ? content : JSON.stringify(content, null, 2));
    }
  }

  read(path: string): string {
    return readFileSync(this.path(path), 'utf8');
  }

  has(path: string): boolean {
    return existsSync(this.path(path));
  }

  run(command: string, args: string[], env: Environment = {}): Promise<Ran> {
    const options = { cwd: this.dir, env: { ...process.env, ...this.env, ...env }, maxBuffer: 2 ** 28 };
    return new Promise((resolve) => {
      execFile(command, args, options, (error, stdout, stderr) => {
        resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr });
      }).stdin?.end();
    });
  }

  toolc(...args: string[]): Promise<Ran> {
    return this.run(process.execPath, [this.#cli, ...args]);
  }

  /** Runs a command that has to succeed, and gives what it printed. */
  async must(...args: string[]): Promise<string> {
    return outputOf(args, await this.toolc(...args));
  }

  key(...options: string[]): Promise<string> {
    return this.must('keys', 'create', ...options);
  }

  serve(args: string[] = [], env: Environment = {}): Promise<Running> {
    return this.start(process.execPath, [this.#cli, 'serve', '--port', '0', ...args], env);
  }

  /** Starts what `toolc build` wrote. */
  serveBuilt(env: Environment = {}): Promise<Running> {
    return this.start(process.execPath, ['build/server.js'], { PORT: '0', TOOLC_STATE_DIR: '.toolc', ...env });
  }

  /** Starts a server, and waits for it to print its URL. */
  start(command: string, args: string[], env: Environment = {}): Promise<Running> {
    const child = spawn(command, args, { cwd: this.dir, env: { ...process.env, ...this.env, ...env } });
    let printed = '';
    let log = '';
    const running: Running = {
      url: '',
      child,
      log: () => log,
      output: () => printed,
      async stop(signal = 'SIGKILL') {
        if (child.exitCode !== null || child.signalCode !== null) return;
        child.kill(signal);
        await once(child, 'exit');
      },
    };
    this.#running.add(running);
    child.stderr.on('data', (chunk) => {
      log += chunk;
    });
    return new Promise((resolve, reject) => {
      child.on('close', (code) => reject(new Error(`The server exited with ${code}\n${printed}${log}`)));
      child.stdout.on('data', (chunk) => {
        printed += chunk;
        running.url ||= /(http:\S+)\n/.exec(printed)?.[1] ?? '';
        if (running.url) resolve(running);
      });
    });
  }

  /** Stops what it started, and deletes the folder. */
  async remove(): Promise<void> {
    await Promise.all([...this.#running].map((running) => running.stop()));
    rmSync(this.dir, { recursive: true, force: true });
  }
}
