import { Failure } from '../../base/failures.js';
import { canonicalJson } from '../../base/json.js';
import { DAY_MS } from '../../base/time.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import type { Store } from '../../store/store.js';
import type { Call, Outcome } from '../call.js';
import { digest } from '../keyed-call.js';
import { keyActionOf, listWrites, verdictOf, type WriteVerdict } from '../verdict.js';

interface Write {
  tool: string;
  verdict: WriteVerdict;
}

/** What is stored of a run that stopped for a person. */
interface Kept {
  writes: [key: string, write: Write][];
  /** The keys of all its writes, also those that did not run. */
  asked: string[];
}

const ARGUMENTS_CHANGED = new Failure(
  'unprocessable',
  'It had other arguments before the tool stopped for a person, so it was not made again.',
);

function verdictOfWrite(call: Call, outcome: Outcome): WriteVerdict | undefined {
  if (!(outcome instanceof Failure)) return 'done';
  if (call.outer?.hasWritten) return 'partial';
  const verdict = verdictOf(outcome);
  return verdict === 'not_done' ? undefined : verdict;
}

/**
 * The writes of one run of a handler. Each has a key that is made of the run's own and of what it asks for, so that a
 * repeat finds it in whatever order it comes.
 */
export class Ledger {
  /** Those that took effect, or may have. */
  readonly #writes = new Map<string, Write>();
  readonly #asked = new Set<string>();
  /** The keys that this run has used up. */
  readonly #taken = new Set<string>();
  /** The tools of an earlier run's writes that this one has not come to yet. */
  readonly #unmet = new Map<string, string>();
  readonly #records: ExpiringRecords<Kept>;
  readonly #name: string | undefined;
  #loading: Promise<void> | undefined;

  /** Without a `key` there is no repeat, and the writes get none. */
  constructor(store: Store, { caller, name }: Call, key: string | undefined) {
    this.#records = new ExpiringRecords(store, 'Ledger');
    const { org, credentialId, subject } = caller;
    this.#name = key === undefined ? undefined : JSON.stringify([org, credentialId, subject, name, key]);
  }

  get isEmpty(): boolean {
    return this.#writes.size === 0;
  }

  get hasDone(): boolean {
    return [...this.#writes.values()].some(({ verdict }) => verdict !== 'unknown');
  }

  /** Takes in the writes of an earlier run that stopped for a person. */
  load(): Promise<void> {
    this.#loading ??= this.#load();
    return this.#loading;
  }

  /** Makes a write under its key. It rejects, with nothing run, if the store is down. */
  async record(call: Call, run: (key: string | undefined) => Promise<Outcome>): Promise<Outcome> {
    await this.load();
    const key = this.#freeKey(call);
    // Arguments that hold the time, say, would give a write that was done a second key.
    if (!this.#asked.has(key) && [...this.#unmet.values()].includes(call.name)) return ARGUMENTS_CHANGED;
    this.#unmet.delete(key);
    this.#asked.add(key);
    this.#taken.add(key);
    const outcome = await run(this.#name && key);
    const verdict = verdictOfWrite(call, outcome);
    if (verdict) this.#writes.set(key, { tool: call.name, verdict });
    // A handler's own second try must have the key that a repeat's first will have.
    else if (!call.isReplay && keyActionOf(outcome) === 'release') this.#taken.delete(key);
    return outcome;
  }

  /** Gives whether a repeat can go on from here. */
  async keep(): Promise<boolean> {
    if (this.#name === undefined) return false;
    await this.#records.put(this.#name, { writes: [...this.#writes], asked: [...this.#asked] }, DAY_MS);
    return true;
  }

  /** It has no arguments, since a handler's may hold what its caller is not to see. */
  report(): string {
    return listWrites((verdict) => {
      const counts = new Map<string, number>();
      for (const it of this.#writes.values())
        if (it.verdict === verdict) counts.set(it.tool, (counts.get(it.tool) ?? 0) + 1);
      return [...counts].map(([tool, calls]) => (calls > 1 ? `${tool} (${calls} calls)` : tool));
    });
  }

  #freeKey({ name, arguments: args }: Call): string {
    const start = `inner ${digest(canonicalJson([this.#name ?? null, name, args]))}`;
    let number = 1;
    while (this.#taken.has(`${start} ${number}`)) number++;
    return `${start} ${number}`;
  }

  async #load(): Promise<void> {
    const kept = this.#name === undefined ? undefined : (await this.#records.find(this.#name))?.content;
    for (const key of kept?.asked ?? []) this.#asked.add(key);
    for (const [key, write] of kept?.writes ?? []) {
      this.#writes.set(key, write);
      this.#unmet.set(key, write.tool);
    }
  }
}
