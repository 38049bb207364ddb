import type { Verdict } from '../base/failures.js';
import { callEnded } from '../limits/cancellation.js';

/**
 * What one call has set going that could change something: a request, a package's function or a handler. Each way out of
 * the process records itself here, so a failure needs to say nothing to be judged safely.
 */
export class Effects {
  /** For each, whether it may have happened. */
  readonly #standing: boolean[] = [];
  #isComplete = false;
  #isClosed = false;

  /** Call it just before the step is taken. It throws once the call has ended, whose key may be in use again. */
  begin(): number {
    if (this.#isClosed) throw callEnded();
    return this.#standing.push(true) - 1;
  }

  /** The step, by default the latest, is known to have changed nothing. */
  retract(step = this.#standing.length - 1): void {
    if (step >= 0) this.#standing[step] = false;
  }

  /** The tool has done its work. Whatever fails afterwards is only about its result. */
  complete(): void {
    this.#isComplete = true;
  }

  /** No step begins after this. */
  close(): void {
    this.#isClosed = true;
  }

  get verdict(): Verdict {
    if (this.#isComplete) return 'done';
    return this.#standing.includes(true) ? 'unknown' : 'not_done';
  }
}
