// Calls that go on after their answer. A project without a task tool never loads this.
import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { TaskRow } from '../../store/tasks.js';
import type { Call, Outcome } from '../call.js';
import type { Caller } from '../caller.js';
import { gate, type Surface } from '../gate.js';
import { failureFromError } from '../internal-errors.js';
import type { RuntimeParts } from '../parts.js';
import type { ServedTool, Success } from '../served-tool.js';
import { readOutcome } from '../stored-outcome.js';
import { Heartbeat } from './heartbeat.js';
import { DRAIN_MS } from './limits.js';
import { Records } from './records.js';
import { belongsTo, stateOf } from './rows.js';
import { RunningTask } from './running-task.js';
import type { TaskState } from './task.js';

/** The same for an id that was made up, has expired, is another's, or that the caller may no longer read. */
const NOT_FOUND = new Failure('not_found', 'There is no such task.');

type Change = (row: TaskRow, served: ServedTool) => Promise<TaskRow | Failure>;

/** Only the caller who started a task finds it, on one of `surfaces`. The methods reject if the store is down. */
export class Tasks {
  readonly #records: Records;
  readonly #heartbeat: Heartbeat;
  readonly #running = new Map<RunningTask, Promise<unknown>>();
  #isStopped = false;

  constructor(
    private readonly parts: RuntimeParts,
    private readonly tools: ReadonlyMap<string, ServedTool>,
  ) {
    this.#records = new Records(parts.store);
    this.#heartbeat = new Heartbeat(parts);
  }

  get(caller: Caller, id: string, surfaces: readonly Surface[]): Promise<TaskState | Failure> {
    return this.#visit(caller, id, surfaces, (row, served) => this.#settle(row, served));
  }

  /** A task that has ended stays as it is. */
  cancel(caller: Caller, id: string, surfaces: readonly Surface[]): Promise<TaskState | Failure> {
    return this.#visit(caller, id, surfaces, async (row, served) =>
      this.#tell(await this.#records.cancel(await this.#settle(row, served), served.definition)),
    );
  }

  answer(
    caller: Caller,
    id: string,
    surfaces: readonly Surface[],
    responses: JsonObject,
  ): Promise<TaskState | Failure> {
    return this.#visit(caller, id, surfaces, async (row) => {
      const answered = await this.#records.answer(row, responses);
      return answered instanceof Failure ? answered : this.#tell(answered);
    });
  }

  /**
   * Has `admit` take a copy of the call through all that any call passes. This resolves as soon as the task is stored,
   * with `call.task` set, or else with what ended the call before that. `sent` is what the audit keeps of the arguments.
   */
  async launch(
    call: Call,
    served: ServedTool,
    sent: string | null,
    admit: (call: Call) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { observer, log, options, catalog } = this.parts;
    const tool = served.definition;
    const began = performance.now();
    const task = new RunningTask(call, tool, this.parts, this.#heartbeat);
    const own = task.call;
    if (this.#isStopped) task.stop();
    call.abort = () => task.abandon();
    const ended = admit(own).catch((error) => failureFromError(error, own.requestId, log));
    const stored = ended.then(async (outcome) => {
      if (task.isDetached) observer.called(own, tool, tool.name, outcome, performance.now() - began, sent);
      await task.end(outcome);
      own.via?.lease?.end();
      this.#running.delete(task);
    });
    this.#running.set(task, stored);
    options.waitUntil?.(stored.then(() => observer.trail.written()));

    const row = await Promise.race([task.detached, ended.then(() => undefined)]);
    if (row) return handOver(call, await stateOf(row, served, call.caller, catalog));
    const { isReplay, record, approval, ranUnder, task: earlier } = own;
    Object.assign(call, { isReplay, record, approval, ranUnder, task: earlier });
    return ended;
  }

  /** The answer to a call whose key started the task `id`. It is `working` for one that cannot poll, until that ends. */
  async repeat(call: Call, served: ServedTool, id: string): Promise<Outcome | 'working' | undefined> {
    const found = await this.#records.find(id);
    if (!found) return undefined;
    const row = await this.#settle(found, served);
    const outcome = row.outcome === null ? undefined : readOutcome(row.outcome, served);
    const canPoll = call.takesTask && row.surface === call.surface && belongsTo(row, call.caller, served.definition);
    if (!canPoll && !outcome) return 'working';
    call.isReplay = true;
    // A model that asks for a further part of the result is given that.
    if (outcome && (!canPoll || call.pick || call.offset)) return outcome;
    return handOver(call, await stateOf(row, served, call.caller, this.parts.catalog));
  }

  /** Lets the tasks of this process go on for a moment, and then ends them. */
  async drain(): Promise<void> {
    const timer = setTimeout(() => {
      this.#isStopped = true;
      for (const task of this.#running.keys()) task.stop();
    }, DRAIN_MS);
    while (this.#running.size > 0) await Promise.all(this.#running.values());
    clearTimeout(timer);
    this.#isStopped = true;
  }

  async #visit(caller: Caller, id: string, surfaces: readonly Surface[], change: Change): Promise<TaskState | Failure> {
    const found = await this.#records.find(id);
    const surface = surfaces.find((it) => it === found?.surface);
    const served = found && this.tools.get(found.tool);
    if (!served || !surface || !belongsTo(found, caller, served.definition) || gate(caller, served.definition, surface))
      return NOT_FOUND;
    const row = await change(found, served);
    return row instanceof Failure ? row : stateOf(row, served, caller, this.parts.catalog);
  }

  async #settle(row: TaskRow, served: ServedTool): Promise<TaskRow> {
    return this.#heartbeat.tasks.has(row.id) ? row : this.#records.settle(row, served.definition);
  }

  /** A task that runs in this process need not wait for the next beat. */
  #tell(row: TaskRow): TaskRow {
    if (this.#heartbeat.tasks.has(row.id)) this.#heartbeat.beat();
    return row;
  }
}

/** The outcome only says that the call was taken: its surface answers with the task. */
function handOver(call: Call, task: TaskState): Success {
  call.task = task;
  return { tool: task.tool, json: 'null' };
}
