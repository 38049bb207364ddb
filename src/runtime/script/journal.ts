import { Failure } from '../../base/failures.js';
import { DAY_MS } from '../../base/time.js';
import { clockOf } from '../../store/clock.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import type { Store } from '../../store/store.js';
import type { Caller } from '../caller.js';
import { digest } from '../keyed-call.js';
import { type Quota, ROW_BYTES } from '../quota.js';
import type { Answer, Origin } from './messages.js';

/** With no write to protect, a journal need not outlast the confirmation, and its reads grow stale. */
const READS_ONLY_MS = 40 * 60_000;

/** A write that took effect, or may have. */
export interface Write {
  number: number;
  tool: string;
  /** The start of its arguments' JSON. */
  arguments: string;
  verdict: 'done' | 'unknown';
}

export interface Entry {
  number: number;
  request: string;
  answer: Answer;
}

/** What a run had done when it stopped for a person. */
export interface Journal extends Origin {
  /** In the order in which the script was given them. */
  entries: Entry[];
  writes: Write[];
  /** Those whose results are in it. */
  tools: string[];
}

/** In the store it is sealed, unless the server has no secret. */
interface Kept {
  code: string;
  journal?: Journal;
  sealed?: string;
}

const REUSED = new Failure(
  'idempotency_key_reused',
  'This idempotency key belongs to another script, which waits for a confirmation. Repeat that one unchanged, or use a new key.',
);
const IN_PROGRESS = new Failure(
  'tool_call_in_progress',
  'An earlier call is going on with this script, which had stopped for a confirmation. Wait for its answer.',
);
const LOST = new Failure(
  'idempotency_outcome_unknown',
  'An earlier call went on with this script after a confirmation, and ended without a result. Check what happened, and run what is still needed under a new idempotency key.',
);

/** Where one run's journal is kept: under the run's key, or without one, under its code. */
export class JournalSlot {
  readonly #records: ExpiringRecords<Kept>;
  readonly #name: string;
  readonly #code: string;
  /** Of the journal that was taken, which the quota has counted. */
  #bytes = 0;

  constructor(
    private readonly store: Store,
    { org, credentialId, subject }: Caller,
    code: string,
    key: string | undefined,
  ) {
    this.#records = new ExpiringRecords(store, 'Journal');
    this.#code = digest(code);
    // It holds what was read for its subject, and one credential may serve many.
    this.#name = JSON.stringify([org, credentialId, subject, key ?? { code: this.#code }]);
  }

  /** Of all who ask, one is given the journal. It stays taken if the process is lost, so that no write is made again. */
  async take(timeoutMs: number): Promise<Journal | undefined> {
    const seen = await this.#records.find(this.#name);
    if (!seen) return undefined;
    if (seen.content.code !== this.#code) throw REUSED;
    if (seen.markedAt !== null) throw clockOf(this.store).now() - seen.markedAt < timeoutMs ? IN_PROGRESS : LOST;
    // A server with the wrong secret must fail before the journal is taken.
    if (seen.content.sealed) await this.store.secret.check();
    // Another call may have taken it, and put a longer one in its place, since it was seen.
    const taken = (await this.#records.mark(this.#name)) && (await this.#records.find(this.#name));
    if (!taken) throw IN_PROGRESS;
    const { journal, sealed } = taken.content;
    this.#bytes = bytesOf(taken.content);
    return sealed === undefined ? journal : ((await this.store.secret.open(sealed, this.#name)) as Journal);
  }

  /** Gives whether the quota had room. */
  async put(journal: Journal, quota: Quota): Promise<boolean> {
    const sealed = await this.store.secret.sealIfPossible(journal, this.#name);
    const kept = { code: this.#code, ...(sealed === undefined ? { journal } : { sealed }) };
    const lifetimeMs = journal.writes.length > 0 ? DAY_MS : READS_ONLY_MS;
    const growth = bytesOf(kept) - this.#bytes;
    if (growth > 0 && !quota.hasRoomFor(growth)) return false;
    if (growth > 0) quota.kept.add(growth, lifetimeMs);
    await this.#records.put(this.#name, kept, lifetimeMs);
    return true;
  }

  delete(): Promise<void> {
    return this.#records.delete(this.#name);
  }
}

const bytesOf = (kept: Kept): number => ROW_BYTES + Buffer.byteLength(JSON.stringify(kept));
