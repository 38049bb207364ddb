import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { Failure } from '../base/failures.js';
import { SetupError } from '../base/setup-error.js';
import { shorten } from '../base/words.js';
import { DEFAULT_TIMEOUT_MS, type Tool } from '../catalog/model.js';
import type { Store } from '../store/store.js';
import { UsageCounter } from './usage-counter.js';

/** About what a row and its index entries take, apart from a result or arguments. */
export const ROW_BYTES = 250;

const DEFAULT_MB = 256;
/** Calls that are running when the quota is reached may still store their results, up to this multiple of it. */
const CEILING = 1.25;
/** The part of the quota that is set aside for a call of a tool that has given no result yet. */
const FIRST_GUESS = 1 / 256;

const CROWDED = new Failure(
  'quota_exceeded',
  "The calls that are running may need the rest of this organization's quota in the store. Nothing ran: try again shortly.",
  { retryAfterMs: 1000 },
);

function quotaMb(): number {
  const megabytes = Number(process.env.TOOLC_QUOTA_MB || DEFAULT_MB);
  if (megabytes > 0 && Number.isFinite(megabytes)) return megabytes;
  throw new SetupError('TOOLC_QUOTA_MB must be a number of megabytes above 0, such as 1000.');
}

/** What each organization may keep in the store: so much for retries and confirmations, and as much again of a day's audit. */
export class Quotas {
  readonly #megabytes = quotaMb();
  readonly #quotas = new LRUCache<string, Quota>({
    max: 20_000,
    memoMethod: (org) => new Quota(this.store, org, this.#megabytes),
  });

  constructor(private readonly store: Store) {}

  of(org: string): Quota {
    // An audit record has no more of a name than this.
    return this.#quotas.memo(shorten(org, 200));
  }

  async flush(): Promise<void> {
    await Promise.all([...this.#quotas.values()].flatMap(({ kept, audit }) => [kept.flush(), audit.flush()]));
  }
}

export class Quota {
  /** Claims and tasks with their results, and calls that wait for a person. */
  readonly kept: UsageCounter;
  /** The audit records of the last day. */
  readonly audit: UsageCounter;
  readonly #bytes: number;
  /** About the largest of each tool's recent results. */
  readonly #sizes = new WeakMap<Tool, number>();

  constructor(
    store: Store,
    org: string,
    private readonly megabytes: number,
  ) {
    this.#bytes = megabytes * 1e6;
    const account = (kind: string) =>
      new UsageCounter(store, hash('sha256', `${kind} ${org}`, 'base64url'), this.#bytes / 100);
    this.kept = account('kept');
    this.audit = account('audit');
  }

  /** From here on the audit leaves out arguments and folds refusals, so that the rest is there for writes. */
  get isAuditTight(): boolean {
    return this.audit.used >= this.#bytes / 2;
  }

  /** Whether a keyed call would wait, or be refused. */
  get isTaken(): boolean {
    return this.kept.used + this.kept.reserved >= this.#bytes;
  }

  /** Why a write cannot be put on record, if it cannot. */
  async refuseRecord(): Promise<Failure | undefined> {
    await this.audit.refresh();
    return this.audit.used < this.#bytes ? undefined : this.#refusal("a day's audit records", 'within 24 hours');
  }

  /** Why no claim or confirmation can be added, if none can. */
  async refuseKeeping(): Promise<Failure | undefined> {
    await this.kept.refresh();
    if (this.kept.used < this.#bytes) return undefined;
    return this.#refusal('keyed calls and approvals', 'as they expire (proposals after 14 days, the rest after one)');
  }

  /** Sets room aside for a keyed call's result, and gives the function that frees it. It waits while running calls have the rest. */
  async reserve(tool: Tool): Promise<(() => void) | Failure> {
    const { kept } = this;
    const waitMs = tool.task ? Math.min(tool.timeoutMs, DEFAULT_TIMEOUT_MS) : tool.timeoutMs;
    for (const until = performance.now() + waitMs; performance.now() < until; await sleep(25)) {
      const refusal = await this.refuseKeeping();
      if (refusal) return refusal;
      if (this.isTaken) continue;
      const bytes = ROW_BYTES + Math.ceil(this.#sizes.get(tool) ?? this.#bytes * FIRST_GUESS);
      kept.reserved += bytes;
      return () => {
        kept.reserved -= bytes;
      };
    }
    return CROWDED;
  }

  noteResult(tool: Tool, bytes: number): void {
    this.#sizes.set(tool, Math.max(bytes, (this.#sizes.get(tool) ?? 0) * 0.9));
  }

  /** An outcome that is no larger than its row is always kept. */
  hasRoomFor(bytes: number): boolean {
    return bytes <= ROW_BYTES || this.kept.used + bytes <= this.#bytes * CEILING;
  }

  #refusal(what: string, when: string): Failure {
    const message = `This organization has used its quota of ${this.megabytes} MB for ${what}. Nothing ran. Room returns ${when}, or the operator can raise TOOLC_QUOTA_MB. Retries of earlier calls are still answered.`;
    return new Failure('quota_exceeded', message, { retryAfterMs: 600_000 });
  }
}
