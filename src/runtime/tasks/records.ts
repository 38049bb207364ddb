import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { type Clock, clockOf } from '../../store/clock.js';
import type { Store } from '../../store/store.js';
import { changeTask, findTask, type TaskRow } from '../../store/tasks.js';
import { writeOutcome } from '../stored-outcome.js';
import { cancelled, lost } from './endings.js';
import { LEASE_GRACE_MS, MAX_ANSWERS_LENGTH } from './limits.js';
import { endingAt, openQuestions } from './rows.js';

const TOO_LARGE = new Failure('payload_too_large', `The answers are over ${MAX_ANSWERS_LENGTH} characters.`);

/** What any replica can do with a task's row. */
export class Records {
  readonly #clock: Clock;

  constructor(private readonly store: Store) {
    this.#clock = clockOf(store);
  }

  async find(id: string): Promise<TaskRow | undefined> {
    // PostgreSQL refuses some text, such as a NUL.
    if (!/^[\da-f-]{36}$/.test(id)) return undefined;
    await this.#clock.ready();
    const row = await findTask(this.store, id);
    return row && row.expires_at > this.#clock.earliest() ? row : undefined;
  }

  /** Ends a task whose lease has lapsed, unless its process is heard from. */
  async settle(row: TaskRow, tool: Tool): Promise<TaskRow> {
    const { id, status, lease_until } = row;
    if (status !== 'working' || lease_until > this.#clock.now()) return row;
    await sleep(LEASE_GRACE_MS);
    // It keeps its expiry, which is also its key's.
    const { expires_at: _, ...ending } = endingAt(this.#clock);
    const changes = { ...ending, status: 'failed', lease_until: 0, outcome: writeOutcome(lost(tool)) } as const;
    return (await changeTask(this.store, { id, status, lease_until }, changes)) ?? this.#again(row);
  }

  /** The lease stays with the process until the handler has ended, so the task still counts as running. */
  async cancel(row: TaskRow, tool: Tool): Promise<TaskRow> {
    if (row.status !== 'working') return row;
    const { expires_at: _, ...ending } = endingAt(this.#clock);
    const changes = { ...ending, status: 'cancelled', outcome: writeOutcome(cancelled(tool)) } as const;
    return (await changeTask(this.store, { id: row.id, status: 'working' }, changes)) ?? this.#again(row);
  }

  /** Keeps the responses to open questions, unless one is refused. The rest are ignored, as MCP asks. */
  async answer(row: TaskRow, responses: JsonObject): Promise<TaskRow | Failure> {
    const given = openQuestions(row).filter(([key]) => getOwn(responses, key) !== undefined);
    if (given.length === 0) return row;
    const { readAnswer } = await import('../asking/questions.js');
    try {
      for (const [key, request] of given) await readAnswer(key, request, responses[key]);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
    const added = Object.fromEntries(given.map(([key]) => [key, responses[key]]));
    const answers = JSON.stringify({ ...JSON.parse(row.answers), ...added });
    if (answers.length > MAX_ANSWERS_LENGTH) return TOO_LARGE;
    const seen = { id: row.id, questions: row.questions, answers: row.answers };
    const changed = await changeTask(this.store, seen, { answers, updated_at: this.#clock.now() });
    if (changed) return changed;
    const now = await findTask(this.store, row.id);
    return now ? this.answer(now, responses) : row;
  }

  async #again(row: TaskRow): Promise<TaskRow> {
    return (await findTask(this.store, row.id)) ?? row;
  }
}
