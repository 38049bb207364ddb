import { FIRST_CALLS, FIRST_CALLS_MS } from './limits.js';

/**
 * What one caller's calls of one tool are expected to return. Until that is known they start in groups, as hundreds
 * that each make a large result would otherwise do so at once. The groups double, so a slow tool is not held back for long.
 */
export class ResultEstimate {
  /** Of the last result. */
  size: number | undefined;
  #running = 0;
  #allowed = FIRST_CALLS;
  readonly #waiting: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** Gives a promise if the call has to wait. */
  begin(): Promise<void> | undefined {
    if (this.#hasRoom) return void this.#running++;
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#admit();
    });
  }

  learn(size: number): void {
    this.size = size;
    this.#admit();
  }

  end(): void {
    this.#running--;
    this.#admit();
  }

  get #hasRoom(): boolean {
    return this.size !== undefined || this.#running < this.#allowed;
  }

  #admit(): void {
    for (; this.#waiting.length > 0 && this.#hasRoom; this.#running++) this.#waiting.shift()?.();
    if (this.#waiting.length === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#allowed *= 2;
      this.#admit();
    }, FIRST_CALLS_MS);
  }
}
