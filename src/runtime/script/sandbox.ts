import { MessageChannel } from 'node:worker_threads';
import type { Failure } from '../../base/failures.js';
import type { Lease } from '../../limits/lease.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import { settled } from '../../limits/time-slices.js';
import { WORKER_OPTIONS } from '../../sandbox/limits.js';
import { WorkerPool } from '../../workers/pool.js';
import type { CallContext } from '../context.js';
import { INTERNAL_ERROR } from '../internal-errors.js';
import { COMPUTE_MS } from './limits.js';
import type { Answer, Ending, Origin, ScriptTask, Turn } from './messages.js';

const TICK_MS = 100;

// Scripts have workers of their own, so none holds a worker that one of its calls is waiting for.
const pool = new WorkerPool<ScriptTask, Ending>('runtime/script/worker.js', WORKER_OPTIONS, 'caller');

/** One script on its worker, as the main thread sees it. */
export class Sandbox {
  readonly #channel = new MessageChannel();
  readonly #stopper = new AbortController();
  readonly #posted = new Int32Array(new SharedArrayBuffer(4));
  #answers: Answer[] = [];
  #state: 'queued' | 'computing' | 'waiting' | 'ended' = 'queued';

  constructor(
    private readonly lease: Lease | undefined,
    private readonly context: CallContext,
  ) {}

  /** `onTurn` is given the script's new calls each time that it waits. Never rejects. */
  async run(code: string, origin: Origin, onTurn: (requests: string[]) => void): Promise<Ending | Failure> {
    const { port1, port2 } = this.#channel;
    port1.on('message', (turn: Turn) => {
      if (typeof turn === 'string') return this.stop({ limit: turn });
      if (this.#state === 'queued') this.#state = 'computing';
      else if (this.#state === 'computing') {
        this.#state = 'waiting';
        if (this.#answers.length === 0) this.lease?.share.expected.release(this);
        onTurn(turn);
        this.#deliver();
      }
    });
    // Ticks are counted, and not time, so that a script does not pay for a main thread that was slow to hear from it.
    let computed = 0;
    const watch = setInterval(() => {
      if (this.#state === 'computing') computed += TICK_MS;
      if (computed > COMPUTE_MS) this.stop({ limit: 'compute' });
    }, TICK_MS);

    const { signal } = this.#stopper;
    try {
      const task = (growth: ScriptTask['growth']) => ({ code, ...origin, port: port2, posted: this.#posted, growth });
      return await pool.run(task, { signal, lease: this.lease, transferList: [port2] });
    } catch (error) {
      if (signal.aborted) return signal.reason;
      this.context.log.error("A script's worker stopped", {
        error: (error as Partial<Failure>).details?.outside ?? error,
      });
      return INTERNAL_ERROR;
    } finally {
      this.#state = 'ended';
      this.#answers = [];
      this.lease?.share.expected.release(this);
      clearInterval(watch);
      port1.close();
    }
  }

  give(answer: Answer): void {
    if (this.#state === 'ended') return;
    // Until the script has taken it, the caller's further large results wait.
    if (answer.length >= SMALL_BYTES) this.lease?.share.expected.add(this, answer.length);
    // Answers that come together share one trip to the worker.
    if (this.#answers.push(answer) === 1) void settled().then(() => this.#deliver());
  }

  /** Ends the worker. `run` gives `reason`. */
  stop(reason: Ending | Failure): void {
    this.#state = 'ended';
    this.#stopper.abort(reason);
  }

  #deliver(): void {
    if (this.#state !== 'waiting' || this.#answers.length === 0) return;
    this.#state = 'computing';
    this.#channel.port1.postMessage(this.#answers);
    Atomics.add(this.#posted, 0, 1);
    Atomics.notify(this.#posted, 0);
    this.#answers = [];
  }
}
