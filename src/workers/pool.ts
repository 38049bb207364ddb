import type { MessagePort, WorkerOptions } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { Failure } from '../base/failures.js';
import { packageFile } from '../base/package-files.js';
import { OTHER_RUNTIME } from '../base/runtimes.js';
import type { Lease } from '../limits/lease.js';
import type { SandboxMemory } from '../limits/sandboxes.js';
import { MAX_WORKERS, WorkerSlots } from '../limits/worker-slots.js';
import { watchGrowth } from './memory.js';

const IDLE_MS = 60_000;

type Options = Pick<WorkerOptions, 'execArgv' | 'resourceLimits'>;

interface Run {
  signal: AbortSignal;
  /** Workers are shared out among organizations, or in a project's own pool among callers. */
  org?: string;
  lease?: Lease;
  transferList?: MessagePort[];
}

/** One pool for the project's tools and one for tenants', so that tenants cannot take the project's workers. */
export function poolsByAuthor<Task, Outcome>(
  file: string,
  options: Options,
): (author: 'project' | 'tenant' | 'shared') => WorkerPool<Task, Outcome> {
  const [ofProject, ofTenants] = [
    new WorkerPool<Task, Outcome>(file, options, 'caller'),
    new WorkerPool<Task, Outcome>(file, options),
  ];
  return (author) => (author === 'project' ? ofProject : ofTenants);
}

/** Workers that run one task at a time, so that ending one at a timeout harms no other call. */
export class WorkerPool<Task, Outcome> {
  readonly #pool: Piscina;
  readonly #filename: string;
  readonly #slots = new WorkerSlots();
  /** The limit on a worker's heap, where the runtime does not hold it to that. */
  readonly #watchedMb: number | undefined;

  /** `file` is the worker's module, by its path in `dist/`. A build finds it by a literal that ends in `worker.js`. */
  constructor(
    file: string,
    options: Options,
    private readonly sharedBy: 'org' | 'caller' = 'org',
  ) {
    if (OTHER_RUNTIME === 'Bun') this.#watchedMb = options.resourceLimits?.maxOldGenerationSizeMb;
    this.#filename = packageFile(file);
    this.#pool = new Piscina({
      minThreads: 0,
      maxThreads: MAX_WORKERS,
      idleTimeout: IDLE_MS,
      // With atomics an idle worker's event loop stands still, and with it a package's timers and sockets.
      atomics: 'disabled',
      recordTiming: false,
      env: {},
      execArgv: [],
      ...options,
    });
    // A worker that fails between calls is replaced, and there is no caller to tell. Unheard, it would end the server.
    this.#pool.on('error', () => {});
  }

  /** A task that runs a sandbox is made from its seat's account. */
  async run(task: Task | ((growth: SandboxMemory) => Task), run: Run): Promise<Outcome> {
    const { signal, lease, org = lease?.share.org, transferList = [] } = run;
    const { growth, leave } = await this.#slots.take(this.sharedBy === 'org' ? org : lease?.share, signal);
    const watch = this.#watchedMb ? watchGrowth(this.#watchedMb) : undefined;
    try {
      return await this.#pool.run(task instanceof Function ? task(growth) : task, {
        // Named for the pool, a module that cannot load would leave its tasks waiting.
        filename: this.#filename,
        signal: watch ? AbortSignal.any([signal, watch.signal]) : signal,
        transferList: transferList as never,
      });
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      const code = (error as NodeJS.ErrnoException | undefined)?.code;
      // It names the server's files, so it is for the log alone.
      if (/Cannot find (module|package)/.test(String(error))) throw error;
      if (watch?.signal.aborted || code === 'ERR_WORKER_OUT_OF_MEMORY')
        throw new Failure('upstream_error', 'The tool ran out of memory.');
      throw new Failure('upstream_error', "The tool's worker stopped.", { outside: String(error) });
    } finally {
      watch?.stop();
      leave();
    }
  }
}
