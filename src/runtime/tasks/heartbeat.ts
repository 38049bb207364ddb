import { clockOf } from '../../store/clock.js';
import { renewTasks, type TaskRow } from '../../store/tasks.js';
import type { RuntimeParts } from '../parts.js';
import { HEARTBEAT_MS, LEASE_MS } from './limits.js';

interface Leased {
  readonly id: string;
  /** There is no `row` once the lease is lost. */
  sync(row: Pick<TaskRow, 'status' | 'answers'> | undefined): Promise<void>;
}

/** Keeps the tasks of one process in step with the store, with one statement for all their leases. */
export class Heartbeat {
  readonly tasks = new Map<string, Leased>();
  #timer: NodeJS.Timeout | undefined;
  #beating: Promise<void> | undefined;
  #isDue = false;
  #isFailing = false;

  constructor(private readonly parts: Pick<RuntimeParts, 'store' | 'log'>) {}

  add(task: Leased): void {
    this.tasks.set(task.id, task);
    this.#timer ??= setInterval(() => this.beat(), HEARTBEAT_MS);
  }

  delete(task: Leased): void {
    this.tasks.delete(task.id);
    if (this.tasks.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** One that is asked for during another follows it, since that may have read the store too early. */
  beat(): void {
    this.#isDue = true;
    this.#beating ??= this.#beatWhileDue();
  }

  async #beatWhileDue(): Promise<void> {
    while (this.#isDue) {
      this.#isDue = false;
      await this.#exchange().catch((error) => {
        if (!this.#isFailing) this.parts.log.error('The leases of tasks could not be renewed', { error });
        this.#isFailing = true;
      });
    }
    this.#beating = undefined;
  }

  async #exchange(): Promise<void> {
    const { store } = this.parts;
    const tasks = [...this.tasks.values()];
    if (tasks.length === 0) return;
    const ids = tasks.map(({ id }) => id);
    const rows = new Map((await renewTasks(store, ids, clockOf(store).now() + LEASE_MS)).map((it) => [it.id, it]));
    await Promise.all(tasks.map((task) => task.sync(rows.get(task.id))));
    this.#isFailing = false;
  }
}
