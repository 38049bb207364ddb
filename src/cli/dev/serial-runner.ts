import { setTimeout } from 'node:timers/promises';

/** Runs work when it is asked to, one run at a time. All who ask before a run starts share it. */
export class SerialRunner {
  /** Ends with the last run that has been asked for. */
  current: Promise<void> = Promise.resolve();
  #isWaiting = false;

  constructor(
    private readonly delayMs: number,
    private readonly work: () => Promise<void>,
  ) {}

  ask(): Promise<void> {
    if (this.#isWaiting) return this.current;
    this.#isWaiting = true;
    this.current = this.current.then(async () => {
      await setTimeout(this.delayMs);
      this.#isWaiting = false;
      await this.work();
    });
    return this.current;
  }
}
