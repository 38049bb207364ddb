import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import { DAY_MS } from '../../base/time.js';
import { shorten } from '../../base/words.js';
import type { Tool } from '../../catalog/model.js';
import { Lease } from '../../limits/lease.js';
import { clockOf } from '../../store/clock.js';
import { addTask, changeTask, deleteTask, type TaskRow } from '../../store/tasks.js';
import { CANCELLED, type Call, cancel, type Outcome, STOPPING } from '../call.js';
import type { RuntimeParts } from '../parts.js';
import { ROW_BYTES } from '../quota.js';
import { withoutResult, writeOutcome } from '../stored-outcome.js';
import { verdictOf } from '../verdict.js';
import { cancelled, lost, stopped } from './endings.js';
import type { Heartbeat } from './heartbeat.js';
import { CLEANUP_MS, DEFERRAL_MS, HEARTBEAT_MS, MAX_PROGRESS_LENGTH, MAX_RUNNING } from './limits.js';
import { Questions } from './questions.js';
import { endingAt, newRow, viewOf } from './rows.js';
import type { Background } from './task.js';

const tooMany = (whose: keyof typeof MAX_RUNNING) =>
  new Failure(
    'rate_limit_exceeded',
    `This ${whose} has ${MAX_RUNNING[whose]} tasks running, which is the most. Nothing ran: try again once one has ended.`,
    { retryAfterMs: 5000 },
  );

/** A task in the process that runs it, from before its call is admitted until its end is stored. */
export class RunningTask implements Background {
  readonly id = randomUUID();
  /** A copy of the request's, which holds nothing of the connection and is not cancelled with it. */
  readonly call: Call;
  /** Resolves when the request is to be answered with the task. */
  readonly detached: Promise<TaskRow>;
  isDetached = false;
  #detach!: (row: TaskRow) => void;
  #cutShort: ((failure: Failure) => void) | undefined;
  #request: Call | undefined;
  #deferral: NodeJS.Timeout | undefined;
  #defer: ((ms: number) => void) | undefined;
  readonly #view: string;
  readonly #questions: Questions | undefined;
  #row: TaskRow | undefined;
  #isKeyed = false;
  #isStopped = false;
  #progress: string | null = null;
  /** What the row is known to have. */
  #told = { progress: null as string | null, questions: '{}' };

  constructor(
    request: Call,
    private readonly tool: Tool,
    private readonly parts: RuntimeParts,
    private readonly heartbeat: Heartbeat,
  ) {
    const { via } = request;
    this.#request = request;
    this.#view = viewOf(request, tool);
    // Questions that are asked together are stored together.
    const storeSoon = () => setImmediate(() => heartbeat.beat());
    this.#questions = request.asker && new Questions(request.asker, storeSoon, () => this.#defer?.(CLEANUP_MS));
    this.detached = new Promise((resolve) => {
      this.#detach = resolve;
    });
    this.call = {
      ...request,
      background: this,
      asker: this.#questions,
      via: via && { site: via.site, lease: via.lease && new Lease(via.lease.share) },
      onProgress: (done, total, outside) => {
        this.#progress = JSON.stringify({ done, total, message: outside && shorten(outside, MAX_PROGRESS_LENGTH) });
        this.#request?.onProgress?.(done, total, outside);
      },
    };
  }

  async reserve(isKeyed: boolean): Promise<Failure | undefined> {
    const row = await this.#store(isKeyed);
    return row instanceof Failure ? row : undefined;
  }

  async run(start: () => Promise<Outcome>, abort: () => void, isKeyed: boolean): Promise<Outcome> {
    const row = this.#row ?? (await this.#store(isKeyed));
    if (row instanceof Failure) return row;
    this.#isKeyed = isKeyed;
    if (this.#isStopped) return STOPPING;
    if (this.#request?.isCancelled && !isKeyed) return CANCELLED;
    // A keyed task outlives a request that was cancelled before the key was known, and ends in its own way.
    this.call.isCancelled = false;
    this.call.abort = abort;
    this.#defer = (ms) => {
      clearTimeout(this.#deferral);
      this.#deferral = setTimeout(() => this.#leave(row), ms);
    };
    if (this.tool.task === 'deferred') this.#defer(DEFERRAL_MS);
    else this.#leave(row);
    const outcome = await new Promise<Outcome>((resolve) => {
      this.#cutShort = resolve;
      start().then(resolve);
    });
    clearTimeout(this.#deferral);
    this.#defer = undefined;
    if (!this.call.isCancelled || !(outcome instanceof Failure) || outcome.details.verdict === 'partial')
      return outcome;
    return cancelled(this.tool, verdictOf(outcome));
  }

  /** The request was cancelled. Until its client knows of the task, that is the only way to stop it. */
  abandon(): void {
    if (!this.isDetached && !this.#isKeyed) cancel(this.call);
  }

  /** The server is stopping, and waits no longer. */
  stop(): void {
    this.#isStopped = true;
    this.#cutShort?.(stopped(this.tool));
    this.call.abort?.();
  }

  /** Acts on what others have written to the row, and writes what is new here. */
  async sync(row: Pick<TaskRow, 'status' | 'answers'> | undefined): Promise<void> {
    if (!row) {
      this.#cutShort?.(lost(this.tool));
      return this.call.abort?.();
    }
    if (row.status !== 'working') return cancel(this.call);
    const { answers } = row;
    this.#questions?.take(JSON.parse(answers));
    const now = { progress: this.#progress, questions: JSON.stringify(this.#questions?.requests ?? {}) };
    if (answers === '{}' && now.progress === this.#told.progress && now.questions === this.#told.questions) return;
    const { store } = this.parts;
    const changes = { ...now, answers: '{}', updated_at: clockOf(store).now() };
    // An answer that has come meanwhile is taken at the next beat.
    if (await changeTask(store, { id: this.id, status: 'working', answers }, changes)) this.#told = now;
  }

  /** Stores how the task ended. While the store is down it keeps trying, for as long as the process lives. */
  async end(outcome: Outcome): Promise<void> {
    if (!this.#row) return;
    this.call.abort = undefined;
    const { store, log } = this.parts;
    // Nobody can know the id of a task that never left its request and has no key.
    const write = this.isDetached || this.#isKeyed ? this.#ending(outcome) : () => deleteTask(store, this.id);
    for (let tries = 0; ; tries++) {
      try {
        await write();
        break;
      } catch (error) {
        if (tries === 0)
          log.error("A task's outcome could not be stored yet", { request_id: this.call.requestId, error });
        if (this.#isStopped) break;
        await sleep(HEARTBEAT_MS);
      }
    }
    this.heartbeat.delete(this);
  }

  async #store(isKeyed: boolean): Promise<TaskRow | Failure> {
    const { store, observer } = this.parts;
    if (this.heartbeat.tasks.size >= MAX_RUNNING.process) return tooMany('process');
    // A keyed call has had room set aside.
    const refusal = !isKeyed && (await observer.quotas.of(this.call.caller.org).refuseKeeping());
    if (refusal) return refusal;
    const clock = clockOf(store);
    await clock.ready();
    const row = newRow(this.id, this.call, this.#view, this.tool, clock);
    const added = await addTask(store, row, MAX_RUNNING);
    if (added !== 'added') return tooMany(added);
    this.#row = row;
    this.heartbeat.add(this);
    return row;
  }

  #leave(row: TaskRow): void {
    this.isDetached = true;
    this.#request = undefined;
    this.#questions?.detach();
    this.#detach(row);
  }

  #ending(outcome: Outcome): () => Promise<void> {
    const { store, observer } = this.parts;
    const { id, tool } = this;
    const quota = observer.quotas.of(this.call.caller.org);
    const whole = writeOutcome(outcome);
    const bytes = Buffer.byteLength(whole);
    const kept = quota.hasRoomFor(bytes) ? outcome : withoutResult(outcome, 'The task');
    const text = kept === outcome ? whole : writeOutcome(kept);
    quota.noteResult(tool, bytes);
    quota.kept.add(2 * ROW_BYTES + Buffer.byteLength(text), DAY_MS);
    return async () => {
      const ended = { ...endingAt(clockOf(store)), lease_until: 0, progress: this.#progress };
      const status = kept instanceof Failure ? 'failed' : 'completed';
      if (await changeTask(store, { id, status: 'working' }, { ...ended, status, outcome: text })) return;
      // It stays cancelled, but by now it may be known whether it took effect.
      const told = outcome instanceof Failure && outcome.details.verdict === 'partial' ? kept : undefined;
      const verdict = outcome instanceof Failure ? verdictOf(outcome) : 'done';
      const last = writeOutcome(told ?? cancelled(tool, verdict));
      await changeTask(store, { id, status: 'cancelled' }, { ...ended, outcome: last });
    };
  }
}
