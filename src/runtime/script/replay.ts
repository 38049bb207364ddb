import type { InnerCall } from './inner-calls.js';
import type { Entry } from './journal.js';
import type { Answer } from './messages.js';

/** Answers a script from its journal, in the journal's order. New calls are held back until it has followed all of that. */
export class Replay {
  readonly #entries: Entry[];
  readonly #unanswered = new Map<number, InnerCall>();

  constructor(entries: Entry[]) {
    this.#entries = [...entries];
  }

  get isOver(): boolean {
    return this.#entries.length === 0;
  }

  /** Takes the calls of one turn, and gives what is to follow. Nothing follows if the script has departed from the journal. */
  turn(calls: InnerCall[]): { answers: Answer[]; live: InnerCall[] } | undefined {
    for (const call of calls) this.#unanswered.set(call.number, call);
    const answers: Answer[] = [];
    for (let entry = this.#entries[0]; entry && this.#unanswered.has(entry.number); entry = this.#entries[0]) {
      if (this.#unanswered.get(entry.number)?.request !== entry.request) return undefined;
      this.#unanswered.delete(entry.number);
      this.#entries.shift();
      answers.push(entry.answer);
    }
    if (this.isOver) return { answers, live: [...this.#unanswered.values()] };
    return answers.length > 0 ? { answers, live: [] } : undefined;
  }
}
