import { type ChildProcess, fork } from 'node:child_process';
import { Failure } from '../../../base/failures.js';
import { packageFile } from '../../../base/package-files.js';
import { WorkerSlots } from '../../../limits/worker-slots.js';
import type { MethodCall } from '../../execution.js';
import type { Driver, Query } from '../driver.js';
import { failureOf } from '../failures.js';
import type { Result } from '../rows.js';
import type { Order, Reply } from './messages.js';

/** A build would copy a file that is named in the call of `packageFile`, and this one must be bundled. */
const WORKER = 'methods/sql/sqlite/worker.js';
const IDLE_MS = 60_000;

/** Runs each call in a process of a pool, and kills that process to stop the call. */
export class SqliteDriver implements Driver {
  readonly #slots = new WorkerSlots();
  /** Each with the timer that ends it. */
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();

  constructor(private readonly file: string) {}

  prepare(query: Query): ReturnType<Driver['prepare']> {
    return async (values, call) => {
      const { leave } = await this.#slots.take(query, call.signal);
      return this.#run({ ...query, file: this.file, values }, call).finally(leave);
    };
  }

  close(): void {
    for (const child of this.#idle.keys()) this.#end(child);
  }

  async #run(order: Exclude<Order, 'commit'>, { signal, effects }: MethodCall): Promise<Result> {
    signal.throwIfAborted();
    const child = this.#take();
    const stop = () => this.#end(child);
    signal.addEventListener('abort', stop);
    try {
      const result = resultOf(await ask(child, order)) as Result;
      if (order.isRead) return result;
      signal.throwIfAborted();
      const step = effects?.begin();
      const reply = await ask(child, 'commit');
      // A lock or a deferred constraint stops a commit before it starts. A failing disk may not.
      if ('failure' in reply && (reply.failure.details.isRefusal || reply.failure.details.isRetryable))
        effects?.retract(step);
      resultOf(reply);
      effects?.complete();
      return result;
    } catch (error) {
      // It may still hold a transaction.
      if (!(error instanceof Failure)) stop();
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', stop);
      if (child.connected && !child.killed) this.#idle.set(child, setTimeout(stop, IDLE_MS).unref());
    }
  }

  #take(): ChildProcess {
    // The latest, so that the rest can run out their time.
    const idle = [...this.#idle.keys()].at(-1);
    if (idle) return this.#forget(idle);
    const child = fork(packageFile(WORKER), [String(process.pid)], {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    child.on('error', () => {}).on('exit', () => this.#forget(child));
    child.unref();
    child.channel?.unref();
    return child;
  }

  #forget(child: ChildProcess): ChildProcess {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }

  #end(child: ChildProcess): void {
    this.#forget(child).kill('SIGKILL');
  }
}

function ask(child: ChildProcess, order: Order): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const settle = (reply?: Reply) => {
      child.off('message', settle).off('exit', fail).off('error', fail);
      child.channel?.unref();
      if (reply) resolve(reply);
      else reject(failureOf('lost'));
    };
    const fail = () => {
      child.kill('SIGKILL');
      settle();
    };
    child.on('message', settle).on('exit', fail).on('error', fail);
    child.channel?.ref();
    child.send(order);
  });
}

function resultOf(reply: Reply): Result | undefined {
  if ('failure' in reply) throw new Failure(reply.failure.code, reply.failure.message, reply.failure.details);
  return reply.result;
}
