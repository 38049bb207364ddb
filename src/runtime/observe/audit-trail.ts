import { type AuditRecord, auditWriter } from '../../store/audit.js';
import type { Store } from '../../store/store.js';
import type { Log } from '../log.js';

const TICK_MS = 1000;
const MOST_UNWRITTEN = 10_000;

/** Writes each record to the log and the store. A store that is down fails no call: records wait for it, up to a limit. */
export class AuditTrail {
  readonly #write: (record: AuditRecord) => Promise<unknown>;
  /** For each kind of flood that was recorded in this tick, one record that stands for its further requests. */
  #floods = new Map<string, AuditRecord | undefined>();
  #unwritten: AuditRecord[] = [];
  #lastWrite: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    store: Store,
    private readonly log: Log,
  ) {
    this.#write = auditWriter(store);
  }

  add(record: AuditRecord): void {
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
    await this.#lastWrite;
  }

  #store(record: AuditRecord): void {
    this.#lastWrite = this.#write(record).catch(() => {
      if (this.#unwritten.length < MOST_UNWRITTEN) this.#unwritten.push(record);
      else
        this.log.error('An audit record is only in this log, as the store is down', { request_id: record.request_id });
      this.#schedule();
    });
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.flush(), TICK_MS).unref();
  }
}
