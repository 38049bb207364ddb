import { Failure } from '../../base/failures.js';
import { shorten } from '../../base/words.js';
import type { Call, Outcome } from '../call.js';
import { CallContext } from '../context.js';
import { leaseOf } from '../scheduling.js';
import { type InnerCall, InnerCalls, type Tools } from './inner-calls.js';
import type { Journal, Write } from './journal.js';
import { MAX_JOURNAL_LENGTH, SETTLE_MS } from './limits.js';
import type { Ending, Refusal } from './messages.js';
import { Replay } from './replay.js';
import { Sandbox } from './sandbox.js';

/** Of the time that is left for calls to end, what is kept for the journal and the answer. */
const ANSWER_MS = 2000;
const SHOWN_ARGUMENTS = 100;

const DEPARTED = new Failure(
  'unprocessable',
  'The script did not make the same calls as before its confirmation, so it was stopped. Send a new script for what is left.',
);
const CANCELLED = new Failure('bad_request', 'The script was cancelled.');
const TIMED_OUT = new Failure('timeout', 'The script did not finish in time. Split the work over several runs.');

/** One attempt at a script: it is replayed as far as its journal goes, and then its calls are made and added to that. */
export class Run {
  /** The refusals of calls that a person must confirm, or connect an account for, first. The script is stopped before it could catch one. */
  readonly unconfirmed: Failure[] = [];
  /** The other failures, by the call's number. */
  readonly failures = new Map<number, Failure>();
  readonly #sandbox: Sandbox;
  readonly #calls: InnerCalls;
  readonly #replay: Replay;
  #made = 0;
  #length: number;

  constructor(
    readonly journal: Journal,
    tools: Tools,
    call: Call,
    private readonly context: CallContext,
  ) {
    const keyPrefix = CallContext.keyOf(context) && `script ${journal.seed}`;
    this.#sandbox = new Sandbox(leaseOf(call), context);
    this.#calls = new InnerCalls(tools, call, keyPrefix, (inner, outcome) => this.#record(inner, outcome));
    this.#replay = new Replay(journal.entries);
    this.#length = journal.entries.reduce((sum, it) => sum + it.request.length + it.answer.length, 0);
  }

  /** Whether the journal holds every call that has been answered. */
  get isJournalled(): boolean {
    return this.#length <= MAX_JOURNAL_LENGTH && this.#calls.underWay.size === 0;
  }

  /** With the writes that have not ended in time. */
  get writes(): Write[] {
    const unended = [...this.#calls.underWay].flatMap((inner) => writeOf(inner, 'unknown') ?? []);
    return [...this.journal.writes, ...unended].sort((a, b) => a.number - b.number);
  }

  /** Resolves before the call's deadline, and only with calls under way if that has come. Never rejects. */
  async finish(code: string): Promise<Ending | Failure> {
    const { cancellation, deadline } = this.context;
    const { seed, at } = this.journal;
    const onAbort = () => this.#stop(CANCELLED);
    cancellation.addEventListener('abort', onAbort);
    if (cancellation.aborted) onAbort();
    let timer = setTimeout(() => this.#stop(TIMED_OUT), deadline - SETTLE_MS - Date.now());
    const ending = await this.#sandbox.run(code, { seed, at }, (requests) => this.#turn(requests));
    clearTimeout(timer);
    cancellation.removeEventListener('abort', onAbort);

    const idle = this.#calls.close();
    if (ending !== this.unconfirmed[0]) this.#calls.cancelReads();
    if (this.#calls.underWay.size > 0) {
      await Promise.race([
        idle,
        new Promise((resolve) => (timer = setTimeout(resolve, deadline - ANSWER_MS - Date.now()))),
      ]);
      clearTimeout(timer);
    }
    return 'json' in ending && !this.#replay.isOver ? DEPARTED : ending;
  }

  #stop(reason: Failure): void {
    void this.#calls.close();
    this.#sandbox.stop(reason);
  }

  #turn(requests: string[]): void {
    const calls = requests.map((request) => ({ number: this.#made++, request }));
    const next = this.#replay.isOver ? { answers: [], live: calls } : this.#replay.turn(calls);
    if (!next) this.#stop(DEPARTED);
    for (const answer of next?.answers ?? []) this.#sandbox.give(answer);
    for (const call of next?.live ?? []) this.#calls.add(call);
  }

  #record(inner: InnerCall, outcome: Outcome): void {
    const { journal } = this;
    const { number, request, tool } = inner;
    const isFailure = outcome instanceof Failure;
    if (isFailure && (outcome.details.confirmUrl || outcome.details.connectUrl)) {
      this.unconfirmed.push(outcome);
      this.#stop(outcome);
      return;
    }
    const write = writeOf(inner, isFailure ? outcome.details.verdict : 'done');
    if (write) journal.writes.push(write);
    // The script will not hear of it in this attempt, and the next may as well try again.
    else if (isFailure && this.unconfirmed.length > 0) return;

    if (isFailure) this.failures.set(number, outcome);
    else if (!journal.tools.includes(outcome.tool.name)) journal.tools.push(outcome.tool.name);
    const refusal = ({ code, message }: Failure): Refusal => ({ code, message, isRead: tool?.class === 'read' });
    const answer = `[${number},${Date.now() - journal.at},${isFailure ? `null,${JSON.stringify(refusal(outcome))}` : outcome.json}]`;
    this.#length += request.length + answer.length;
    if (this.#length <= MAX_JOURNAL_LENGTH) journal.entries.push({ number, request, answer });
    this.#sandbox.give(answer);
  }
}

function writeOf({ number, request, tool }: InnerCall, verdict: Failure['details']['verdict']): Write | undefined {
  if (!tool || tool.class === 'read' || !verdict || verdict === 'not_done') return undefined;
  const sent = request.slice(JSON.stringify([tool.name]).length, -1);
  return {
    number,
    tool: tool.name,
    arguments: shorten(sent, SHOWN_ARGUMENTS),
    verdict: verdict === 'done' ? verdict : 'unknown',
  };
}
