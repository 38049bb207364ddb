import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { inSlices, type Steps } from '../../../base/steps.js';
import type { Catalog } from '../../../catalog/model.js';
import type { Log } from '../../../runtime/log.js';
import { type MockFactory, PROJECT_CATALOG_ID } from '../../../server/tenants.js';
import { readDefinitions, revisionOf, writeDefinitions } from '../../../store/definitions.js';
import type { Store } from '../../../store/store.js';
import { checkFingerprintOf, connectionOf, referenceOf } from './connection.js';
import { type AnyRecord, type Records, recordsOf, type ToolRecord } from './records.js';
import { Snapshot } from './snapshot.js';
import { StoredTools } from './stored-tools.js';
import { TimeShare } from './time-share.js';

/** A change must reach every replica within a second. */
const REMEMBER_MS = 400;
const MAX_CHARACTERS_HELD = 128 * 1024 * 1024;
/** About what an organization costs to hold when it has stored nothing. */
const CHARACTERS_WHEN_EMPTY = 4096;

const sizes = new WeakMap<AnyRecord, number>();

/** What `records` come to as they are stored, in characters. */
export function totalSize(records: Records): number {
  let total = 0;
  for (const record of records.values()) total += sizeOf(record);
  return total;
}

function parseRecord(content: string): AnyRecord {
  const record = JSON.parse(content);
  sizes.set(record, content.length);
  return record;
}

function sizeOf(record: AnyRecord): number {
  if (!sizes.has(record)) sizes.set(record, JSON.stringify(record).length);
  return sizes.get(record) as number;
}

/** The organizations that have been calling. Nothing of one is read before it does. */
export class Tenants {
  readonly #held = new LRUCache<string, Tenant>({
    maxSize: MAX_CHARACTERS_HELD,
    sizeCalculation: () => CHARACTERS_WHEN_EMPTY,
  });

  constructor(
    private readonly project: Catalog,
    private readonly store: Store,
    private readonly log: Log,
    private readonly mockFor?: MockFactory,
  ) {}

  of(org: string): Tenant {
    const known = this.#held.get(org);
    if (known) return known;
    const resized = (characters: number) => {
      // The cache takes a new size only with a new entry.
      this.#held.delete(org);
      this.#held.set(org, tenant, { size: CHARACTERS_WHEN_EMPTY + characters });
    };
    const tenant: Tenant = new Tenant(org, this.project, this.store, this.log, resized, this.mockFor);
    this.#held.set(org, tenant);
    return tenant;
  }
}

/** One organization, as this process knows it. */
export class Tenant {
  readonly time = new TimeShare();
  /** Its lists are made one at a time, and so are its changes. */
  readonly listing = pLimit(1);
  readonly changing = pLimit(1);
  /** The size of the bodies that its changes hold until they end. */
  waitingSize = 0;
  readonly #reading = pLimit(1);
  readonly #tools: StoredTools;
  /** For each tool whose checks have been seen to stand, the API or provider that it then had. */
  readonly #checkedWith = new WeakMap<ToolRecord, object | undefined>();
  #last: Snapshot | undefined;
  #latest: Promise<Snapshot> | undefined;
  #staleAt = 0;

  constructor(
    readonly org: string,
    readonly project: Catalog,
    readonly store: Store,
    private readonly log: Log,
    private readonly resized: (characters: number) => void,
    mockFor?: MockFactory,
  ) {
    this.#tools = new StoredTools(org, project, store.secret, this.time.runCheck, mockFor);
  }

  /** What it had a moment ago. While the store is down that is what it last had, so that reads go on. */
  snapshot(): Promise<Snapshot> {
    if (performance.now() >= this.#staleAt) this.fresh().catch(() => {});
    return this.#latest as Promise<Snapshot>;
  }

  /** What it has now. */
  fresh(): Promise<Snapshot> {
    const began = performance.now();
    const loading = this.#load();
    const latest = loading.catch((error) => this.#last ?? Promise.reject(error));
    const settle = (snapshot?: Snapshot) => {
      if (this.#latest !== latest) return;
      this.#staleAt = (snapshot ? began : performance.now()) + REMEMBER_MS;
    };
    [this.#latest, this.#staleAt] = [latest, Number.POSITIVE_INFINITY];
    loading.then(settle, () => settle());
    latest.catch(() => {});
    return loading;
  }

  /** Stores contents by id, and deletes where there is none. Gives `false`, with nothing changed, if `base` is out of date. */
  async write(base: Snapshot, changes: [id: string, content: string | undefined][]): Promise<boolean> {
    if (changes.length === 0) return true;
    if (!(await writeDefinitions(this.store, this.org, base.revision, changes))) return false;
    // What the store now holds is known, and need not be read back.
    await this.#reading(() => {
      if (this.#last !== base) return;
      const records = new Map(base.records);
      for (const [id, content] of changes) {
        if (content === undefined) records.delete(id);
        else records.set(id, parseRecord(content));
      }
      this.#last = this.#shelve(base.revision + 1, records);
    });
    // The change is made, whether or not the store can be reached just now.
    await this.fresh().catch(() => {});
    return true;
  }

  /** Runs long work on a catalog. The project's own is no organization's doing, so its share is not charged for that. */
  inSlices<T>(catalogId: number, steps: Steps<T>): Promise<T> {
    return catalogId === PROJECT_CATALOG_ID ? inSlices(steps) : this.time.inSlices(steps);
  }

  /** The tools among `records` that have not been checked against their connections as those now are. */
  unchecked(records: Records): ToolRecord[] {
    const { project } = this;
    return recordsOf(records, 'tool').filter((tool) => {
      const source = records.get(referenceOf(tool.fields) ?? '');
      if (this.#checkedWith.has(tool) && this.#checkedWith.get(tool) === source) return false;
      if (tool.compiled?.basis !== checkFingerprintOf(tool, connectionOf(tool, records, project), project)) return true;
      this.#checkedWith.set(tool, source);
      return false;
    });
  }

  async #load(): Promise<Snapshot> {
    const known = this.#last;
    const revision = await revisionOf(this.store, this.org);
    if (revision === this.#last?.revision) return this.#last;
    // Of all who find it out of date at once, the first reads it.
    return this.#reading(async () => {
      const now = this.#last === known ? revision : await revisionOf(this.store, this.org);
      if (now !== this.#last?.revision) this.#last = await this.#read(now, this.#last);
      return this.#last;
    });
  }

  async #read(revision: number, last: Snapshot | undefined): Promise<Snapshot> {
    const { org, project, store } = this;
    // A lower revision means that the database was restored from a backup.
    const since = last && last.revision < revision ? last.revision : 0;
    const records = new Map<string, AnyRecord>();
    for (const { id, content } of revision === 0 ? [] : await readDefinitions(store, org, since)) {
      const record = content === null ? last?.records.get(id) : parseRecord(content);
      // So does an old record that is not known, if the revision has risen again since.
      if (!record) return this.#read(revision, undefined);
      records.set(id, record);
    }
    // What toolc.yaml shares may have changed. Replicas differ in that during a deployment, so the outcome is not stored.
    const stale = this.unchecked(records);
    for (const tool of stale.length > 0
      ? await (await import('./compile.js')).compileTools(stale, records, project, this.org)
      : []) {
      records.set(tool.id, tool);
      if (tool.compiled?.problem)
        this.log.warn('A stored tool can no longer run', {
          org,
          tool: tool.fields.name,
          problem: tool.compiled.problem,
        });
    }
    return this.#shelve(revision, records);
  }

  #shelve(revision: number, records: Records): Snapshot {
    this.resized(totalSize(records));
    return new Snapshot(this.project, revision, records, this.#tools.serve);
  }
}
