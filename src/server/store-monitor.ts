import { Failure } from '../base/failures.js';
import type { Log } from '../runtime/log.js';
import { SecretUnavailable } from '../store/cipher.js';
import { type Store, StoreUnavailable } from '../store/store.js';
import { clearExpired, probe } from '../store/upkeep.js';

const PROBE_EVERY_MS = 250;
const CLEAR_EVERY_MS = 60_000;

/** Watches over a server's store: whether it can be written, with this server's secret, and that what has expired leaves it. */
export class StoreMonitor {
  #probe: { result: Promise<void>; until: number } | undefined;
  #clearing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly store: Store,
    private readonly retentionMs: number,
    private readonly log: Log,
  ) {
    this.#clearIn(1000);
  }

  /** Anyone may ask, and each probe is a write, so those who ask at about the same time share one. */
  async check(): Promise<void> {
    if (this.#probe === undefined || performance.now() > this.#probe.until) {
      const started = { result: probe(this.store).then(() => this.#checkSecret()), until: Number.POSITIVE_INFINITY };
      const settle = () => {
        started.until = performance.now() + PROBE_EVERY_MS;
      };
      started.result.then(settle, settle);
      this.#probe = started;
    }
    await this.#probe.result;
    if (this.store.hasFailedToWrite) throw new StoreUnavailable(new Error('the last write failed'));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    await this.#clearing;
  }

  async #checkSecret(): Promise<void> {
    await this.store.secret.check().catch((error) => {
      throw error instanceof SecretUnavailable ? new Failure('service_unavailable', error.message) : error;
    });
  }

  #clearIn(ms: number): void {
    const clear = async () => {
      // Not every server has a probe that would tell of it.
      await this.#checkSecret().catch((error) => error instanceof Failure && this.log.error(error.message));
      await clearExpired(this.store, this.retentionMs, () => this.#isStopped).catch((error) =>
        this.log.warn('Expired records could not be cleared', { error }),
      );
      if (!this.#isStopped) this.#clearIn(CLEAR_EVERY_MS);
    };
    this.#timer = setTimeout(() => {
      this.#clearing = clear();
    }, ms).unref();
  }
}
