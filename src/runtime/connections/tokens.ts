import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import type { RuntimeParts } from '../parts.js';
import { refresh } from './refresh.js';
import type { Connection, Vault } from './vault.js';
import type { Vendor } from './vendor.js';

/** A connection that was ended must stop working in every process within a second. */
const REMEMBER_MS = 500;
/** How long a call whose token still works waits for the next one. */
const PATIENCE_MS = 2000;
/** The least time between a refresh that failed and the next. */
const PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;

type Found = Connection | undefined;

interface Refresh {
  result: Promise<Found>;
  /** Settles with `result`, or gives the old connection once it has been waited for long enough. */
  soon: Promise<Found>;
}

const hasPassed = (time: number | undefined): boolean => time !== undefined && time <= Date.now();

/** This process's view of the connections. Calls share each read of the store, and each refresh. */
export class ConnectionTokens {
  readonly #known = new LRUCache<string, { found: Eventually<Found>; until: number }>({ max: 10_000 });
  readonly #refreshes = new Map<string, Refresh>();

  constructor(
    private readonly parts: Pick<RuntimeParts, 'store' | 'log' | 'options'>,
    private readonly vault: Vault,
  ) {}

  /** The connection, with a token that has not expired. */
  async get(vendor: Vendor, id: string): Promise<Found> {
    const found = await this.#find(vendor, id);
    if (!found || !hasPassed(found.grant.staleAt)) return found;
    const hasExpired = () => hasPassed(found.grant.expiresAt);
    if (!found.grant.refreshToken) return hasExpired() ? undefined : found;
    const { result, soon } = this.#refresh(vendor, found);
    const early = hasExpired() ? found : await soon;
    return early === found && hasExpired() ? result : early;
  }

  /** The connection with another token than that of `refused`. */
  async renew(vendor: Vendor, refused: Connection): Promise<Found> {
    if (refused.grant.refreshToken) return this.#refresh(vendor, refused).result;
    this.forget(refused.row.id);
    const found = await this.get(vendor, refused.row.id);
    return found?.row.version === refused.row.version ? undefined : found;
  }

  forget(id: string): void {
    this.#known.delete(id);
  }

  /** Waits for the refreshes under way, whose tokens would otherwise be lost. */
  async settle(): Promise<void> {
    await Promise.allSettled([...this.#refreshes.values()].map((it) => it.result));
  }

  #find(vendor: Vendor, id: string): Eventually<Found> {
    const now = performance.now();
    const known = this.#known.get(id);
    if (known && now < known.until) return known.found;
    const found = this.vault.find(vendor, id, known?.found instanceof Promise ? undefined : known?.found);
    const entry = { found: found as Eventually<Found>, until: now + REMEMBER_MS };
    this.#known.set(id, entry);
    // That there is none is not remembered, so a call works as soon as its person has connected at any replica.
    return found.then((connection) => {
      entry.found = connection;
      if (!connection) entry.until = 0;
      return connection;
    });
  }

  #refresh(vendor: Vendor, stale: Connection): Refresh {
    const { store, log, options } = this.parts;
    const { id, version } = stale.row;
    const key = `${id} ${version}`;
    const running = this.#refreshes.get(key);
    if (running) return running;
    const result = refresh(store, this.vault, vendor, stale).finally(() => this.forget(id));
    const soon = Promise.race([result.catch(() => stale), sleep(PATIENCE_MS, stale, { ref: false })]);
    const started = { result, soon };
    this.#refreshes.set(key, started);
    const end = () => this.#refreshes.delete(key);
    const pause = (ms: number) => setTimeout(end, ms).unref();
    const ended = result.then(
      (found) => (found ? end() : pause(PAUSE_MS)),
      (error) => {
        log.warn('A connection could not be refreshed', { api: vendor.name, error });
        const asked = (error instanceof Failure && error.details.retryAfterMs) || 0;
        pause(Math.min(Math.max(PAUSE_MS, asked), MAX_PAUSE_MS));
      },
    );
    options.waitUntil?.(ended);
    return started;
  }
}
