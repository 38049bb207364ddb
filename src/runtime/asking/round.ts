import { Failure } from '../../base/failures.js';
import { canonicalJson, getOwn, type JsonObject } from '../../base/json.js';
import type { Call, Outcome } from '../call.js';
import { digest } from '../keyed-call.js';
import { type Asker, type AskingCall, type InputRequest, rootOf } from './asker.js';

const MAX_ROUNDS = 20;

const WAITING = new Failure('input_required', 'The tool stopped at a question.', {
  verdict: 'not_done',
  question: { isOpen: true },
});
const ENDLESS = new Failure(
  'unprocessable',
  `The tool still had questions after ${MAX_ROUNDS} rounds. A question must be the same each time that the tool runs.`,
  { verdict: 'not_done' },
);

/** What one round of a call hands to the next. */
export interface Progress {
  rounds: number;
  /** With a hash of each question, so that an answer never counts for one that has changed since. */
  questions: [key: string, asked: string, answer?: unknown][];
  /** The idempotency key of every later round. */
  key: string;
  /** Whether toolc made it, since the caller sent none. */
  isKeyHidden: boolean;
  /** Set if a person has confirmed the call. */
  confirmed?: { callHash?: string; approval: Call['approval'] };
}

/** One run of a call that ends at its first questions without answers, and is run again once it has them. */
export class Round implements Asker {
  readonly usedKeys = new Set<string>();
  readonly #known = new Map<string, { asked: string; answer?: unknown }>();
  readonly #open = new Map<string, InputRequest>();
  #rounds = 0;
  #key: string | undefined;
  #isKeyHidden: boolean | undefined;
  #confirmed: Progress['confirmed'];
  #callHash: string | undefined;
  #spend: (() => Promise<boolean>) | undefined;
  /** Answers that came without a state. */
  #unasked: JsonObject | undefined;

  /** `request` is what was sent, as JSON. It is taken before the call, which changes its arguments in place. */
  constructor(
    readonly capabilities: JsonObject,
    readonly request: string,
  ) {}

  get requests(): Record<string, InputRequest> {
    return Object.fromEntries(this.#open);
  }

  awaits(outcome: Outcome): outcome is Failure {
    return outcome instanceof Failure && outcome.details.question?.isOpen === true && this.#open.size > 0;
  }

  async answer(key: string, request: InputRequest, call: AskingCall): Promise<unknown> {
    const asked = digest(canonicalJson(request));
    const known = this.#known.get(key);
    if (known?.asked === asked && known.answer !== undefined) return known.answer;
    // A write takes answers only with their state, whose key keeps it from being made twice.
    const isWrite = rootOf(call).record !== undefined;
    const answer = isWrite ? undefined : getOwn(this.#unasked, key);
    this.#known.set(key, { asked, answer });
    if (answer !== undefined) return answer;
    if (this.#rounds >= MAX_ROUNDS) throw ENDLESS;
    this.#open.set(key, request);
    throw WAITING;
  }

  progressOf(call: Call): Progress {
    return {
      rounds: this.#rounds + 1,
      questions: [...this.#known].map(([key, { asked, answer }]) =>
        answer === undefined ? [key, asked] : [key, asked, answer],
      ),
      key: call.ranUnder ?? this.#key ?? `asked ${crypto.randomUUID()}`,
      isKeyHidden: this.#isKeyHidden ?? call.ranUnder === undefined,
      confirmed: call.approval && { callHash: this.#callHash, approval: call.approval },
    };
  }

  /** Starts a later round. `spend` gives whether this is the first use of the progress. */
  goOn(progress: Progress | undefined, responses: JsonObject | undefined, spend?: () => Promise<boolean>): void {
    this.#open.clear();
    this.usedKeys.clear();
    this.#unasked = progress ? undefined : responses;
    if (!progress) return;
    for (const [key, asked, answer = getOwn(responses, key)] of progress.questions)
      this.#known.set(key, { asked, answer });
    this.#rounds = progress.rounds;
    this.#key = progress.key;
    this.#isKeyHidden = progress.isKeyHidden;
    this.#confirmed = progress.confirmed;
    this.#spend = spend;
  }

  /** A later round has the first one's key, whatever its own request says. */
  applyKey(call: Call): void {
    if (this.#key === undefined) return;
    call.idempotencyKey = this.#key;
    call.isKeyHidden = this.#isKeyHidden;
  }

  /**
   * The confirmation that an earlier round has spent, for one more run. A write's key already keeps it to one effect, and
   * a round that is sent twice must meet that key: a new confirmation would have the write made again.
   */
  async takeApproval(callHash: string, isWrite: boolean): Promise<Call['approval']> {
    const confirmed = this.#confirmed;
    this.#callHash = callHash;
    if (confirmed?.callHash !== callHash) return undefined;
    this.#confirmed = undefined;
    return isWrite || !this.#spend || (await this.#spend()) ? confirmed.approval : undefined;
  }
}
