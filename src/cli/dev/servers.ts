import { type ChildProcess, fork } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { type Catalog, SETUP_FILE } from '../../catalog/model.js';

const ENTRY = new URL('./server.js', import.meta.url);
/** A `_setup.ts` that never ends must not hold up every later save. */
const TIMEOUT_MS = 30_000;

/** What a process is sent: the catalog to serve, and then what is wrong with each later state of the project. */
export type Order = { catalog: Catalog } | { problems: string[] };
/** What it answers to the catalog. */
export type Report = { url: string } | { problem: string };

/** `replaced` aborts once another process serves in place of the one at `url`. */
export type Forward = (url: URL | undefined, replaced?: AbortSignal) => Promise<void>;

const NEVER_READY = `The server's process ended, or was not ready within ${TIMEOUT_MS / 1000} s. Look at ${SETUP_FILE}.`;

interface Serving {
  child: ChildProcess;
  catalog: Catalog;
  url: URL;
  requests: Set<Promise<void>>;
  replaced: AbortController;
}

/** The processes that serve, one after another. The next is started ahead, so that a reload need not wait for it. */
export class Servers {
  readonly #running = new Set<ChildProcess>();
  #spare: ChildProcess | undefined;
  #serving: Serving | undefined;
  #reviving: Promise<unknown> | undefined;
  #problems: string[] = [];

  constructor(private readonly root: string) {
    this.prepare();
  }

  get url(): URL | undefined {
    return this.#serving?.url;
  }

  /** What keeps the project on disk from being served. The console shows it. */
  get problems(): string[] {
    return this.#problems;
  }

  set problems(problems: string[]) {
    this.#problems = problems;
    this.#serving?.child.send({ problems } satisfies Order);
  }

  /** Starts the next process, unless it has been started. */
  prepare(): ChildProcess {
    if (!this.#spare?.connected) this.#spare = this.#start();
    return this.#spare;
  }

  /** Gives why `catalog` is not now served, if it is not. The process has then printed that, and the old one goes on. */
  async serve(catalog: Catalog): Promise<string | undefined> {
    await this.#reviving;
    return this.#replace(catalog);
  }

  /** Has `forward` send a request to the last good state of the project, if there is one. */
  async use(forward: Forward): Promise<void> {
    // A handler may have ended the process.
    if (this.#serving?.child.connected === false) {
      this.#reviving ??= this.#replace(this.#serving.catalog).finally(() => {
        this.#reviving = undefined;
      });
      await this.#reviving;
    }
    const requests = this.#serving?.requests;
    const request = forward(this.url, this.#serving?.replaced.signal);
    requests?.add(request);
    await request;
    requests?.delete(request);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#running].map((child) => child.kill('SIGTERM') && once(child, 'exit')));
  }

  async #replace(catalog: Catalog): Promise<string | undefined> {
    const child = this.prepare();
    this.#spare = undefined;
    const report = await new Promise<Report>((resolve) => {
      const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
      const settle = (said: Report) => {
        clearTimeout(timer);
        resolve(said);
      };
      child.once('message', settle);
      child.once('close', () => settle({ problem: NEVER_READY })).send({ catalog } satisfies Order);
    });
    if (!('url' in report)) return report.problem;
    const old = this.#serving;
    this.#serving = { child, catalog, url: new URL(report.url), requests: new Set(), replaced: new AbortController() };
    // Each subscription waits for it.
    setMaxListeners(0, this.#serving.replaced.signal);
    old?.replaced.abort();
    child.send({ problems: this.#problems } satisfies Order);
    if (old) void Promise.all(old.requests).then(() => old.child.connected && old.child.disconnect());
    return undefined;
  }

  #start(): ChildProcess {
    // In a group of its own, it is not sent the terminal's Ctrl-C as well as our signal.
    const child = fork(ENTRY, [this.root], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      detached: process.platform !== 'win32',
    });
    this.#running.add(child);
    return child.on('error', () => {}).on('exit', () => this.#running.delete(child));
  }
}
