import { OTHER_RUNTIME } from '../base/runtimes.js';
import { SetupError } from '../base/setup-error.js';
import { Cipher } from './cipher.js';
import type { Driver, Index, Work } from './driver.js';
import { databaseIn, locateStore } from './location.js';
import { Secret } from './secret.js';

/** The store could not be read or written. */
export class StoreUnavailable extends Error {
  override name = 'StoreUnavailable';

  constructor(cause: unknown) {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`The store cannot be reached: ${message || code}`, { cause });
  }
}

/** toolc's own state. It connects on first use, and again after a failure to. */
export class Store {
  /** Whether the last write failed. A full disk still answers reads. */
  hasFailedToWrite = false;
  #opening: Promise<Driver> | undefined;
  readonly secret: Secret;

  private constructor(
    private open: () => Promise<Driver>,
    cipher: Cipher,
  ) {
    this.secret = new Secret(cipher, this);
  }

  /** The store that the environment names, or else the one in `defaultDir`. */
  static fromEnvironment(defaultDir: string | undefined): Store {
    const location = locateStore(defaultDir);
    if ('dir' in location) return Store.inFolder(location.dir);
    return new Store(async () => (await import('./postgres.js')).openPostgres(location.url), Cipher.fromEnvironment());
  }

  static inFolder(dir: string): Store {
    if (OTHER_RUNTIME)
      throw new SetupError(
        `${OTHER_RUNTIME} cannot load SQLite's addon. Set TOOLC_DATABASE_URL to a PostgreSQL database, or run this on Node.`,
      );
    return new Store(async () => (await import('./sqlite.js')).openSqlite(databaseIn(dir)), Cipher.inFolder(dir));
  }

  static inMemory(): Store {
    return new Store(async () => (await import('./sqlite.js')).openSqlite(), Cipher.random());
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.#use((driver) => driver.read(work));
  }

  async write<T>(work: Work<T>, isAtomic = false): Promise<T> {
    try {
      const result = await this.#use((driver) => driver.write(work, isAtomic));
      this.hasFailedToWrite = false;
      return result;
    } catch (error) {
      this.hasFailedToWrite = true;
      throw error;
    }
  }

  transact<T>(work: Work<T>): Promise<T> {
    return this.#use((driver) => driver.transact(work));
  }

  /** Has indexes made once the store is open. No migration makes them, so only who uses their feature pays for them. */
  keepIndexes(indexes: readonly Index[], onError: (error: unknown) => void): void {
    const add = (driver: Driver) => {
      driver.addIndexes(indexes).catch(onError);
      return driver;
    };
    const { open } = this;
    this.open = () => open().then(add);
    // Whoever is opening it is told if that fails.
    this.#opening?.then(add, () => {});
  }

  async close(): Promise<void> {
    const driver = await this.#opening?.catch(() => undefined);
    this.#opening = undefined;
    this.open = () => Promise.reject(new Error('it has been closed'));
    await driver?.close();
  }

  async #use<T>(work: (driver: Driver) => Promise<T>): Promise<T> {
    try {
      this.#opening ??= this.open().catch((error) => {
        this.#opening = undefined;
        throw error;
      });
      return await work(await this.#opening);
    } catch (error) {
      throw error instanceof SetupError ? error : new StoreUnavailable(error);
    }
  }
}
