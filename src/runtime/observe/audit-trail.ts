import { type AuditRecord, auditEnder, auditWriter } from '../../store/audit.js';
import type { Store } from '../../store/store.js';
import type { Log } from '../log.js';

const TICK_MS = 1000;
const MAX_PENDING_RECORDS = 10_000;

/** Writes each record to the log and the store. Only a write's start waits for the store: other records are kept for it, up to a limit. */
export class AuditTrail {
  readonly #write: (record: AuditRecord) => Promise<unknown>;
  readonly #end: (record: AuditRecord) => Promise<unknown>;
  /** For each kind of flood that was recorded in this tick, one record that stands for its further requests. */
  #floods = new Map<string, AuditRecord | undefined>();
  #unwritten: AuditRecord[] = [];
  readonly #writing = new Set<Promise<unknown>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    store: Store,
    private readonly log: Log,
    /** Told of each record that `add` is given, or that stands for a flood. */
    private readonly count: (record: AuditRecord) => void,
  ) {
    this.#write = auditWriter(store);
    this.#end = auditEnder(store);
  }

  /** Resolves once a write's start is durable. `add` is given the same record, with its outcome, when it ends. */
  start(record: AuditRecord): Promise<unknown> {
    return this.#write(record);
  }

  add(record: AuditRecord): void {
    this.count(record);
    const { request_id, org, subject, credential_id, route, tool, outcome, duration_ms, count } = record;
    const fields = {
      request_id,
      org,
      subject,
      credential_id,
      route,
      tool,
      outcome,
      duration_ms,
      count: count > 1 ? count : undefined,
    };
    this.log.info(tool === null ? 'request' : 'call', fields);
    this.#store(record);
  }

  /** For refusals that no rate limit holds back, and with which anyone could otherwise fill the disk. */
  addUnlimited(record: AuditRecord): void {
    const kind = JSON.stringify([record.org, record.credential_id, record.route, record.outcome]);
    const further = this.#floods.get(kind);
    if (further) {
      further.count++;
      // The name is the caller's to choose, so it cannot be part of the kind. Nor may one tool answer for the others.
      if (further.tool !== record.tool) further.tool = null;
      if (further.reason !== record.reason) further.reason = null;
    } else if (this.#floods.has(kind)) this.#floods.set(kind, record);
    else {
      this.#floods.set(kind, undefined);
      this.#schedule();
      this.add(record);
    }
  }

  /** Writes what is waiting. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    const [floods, unwritten] = [this.#floods, this.#unwritten];
    [this.#floods, this.#unwritten, this.#timer] = [new Map(), [], undefined];
    for (const record of unwritten) this.#store(record);
    for (const record of floods.values()) if (record) this.add(record);
    await this.written();
  }

  /** Waits for the records that are on their way to the store. */
  written(): Promise<unknown> {
    return Promise.allSettled(this.#writing);
  }

  #store(record: AuditRecord): void {
    const written = record.id ? this.#end(record) : this.#write(record);
    // The records of one batch share its promise.
    if (!this.#writing.has(written)) {
      const forget = () => this.#writing.delete(written);
      this.#writing.add(written);
      written.then(forget, forget);
    }
    written.catch(() => {
      if (this.#unwritten.length < MAX_PENDING_RECORDS) this.#unwritten.push(record);
      else
        this.log.error('An audit record is only in this log, as the store is down', { request_id: record.request_id });
      this.#schedule();
    });
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.flush(), TICK_MS).unref();
  }
}
