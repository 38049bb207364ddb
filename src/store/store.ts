import { SetupError } from '../catalog/setup-error.js';
import type { Driver, Work } from './driver.js';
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

  constructor(
    private open: () => Promise<Driver>,
    readonly secret: Secret,
  ) {}

  /** The store that the environment names, or else the one in `defaultDir`. */
  static fromEnvironment(defaultDir: string | undefined): Store {
    const url = process.env.TOOLC_DATABASE_URL;
    // The URL holds a password, so no message repeats it.
    if (url && !/^postgres(ql)?:\/\//.test(url))
      throw new SetupError('TOOLC_DATABASE_URL must start with postgres://.');
    if (url) return new Store(async () => (await import('./postgres.js')).openPostgres(url), Secret.fromEnvironment());
    const dir = process.env.TOOLC_STATE_DIR || defaultDir;
    if (dir !== undefined) return Store.inFolder(dir);
    throw new SetupError(
      'Set TOOLC_DATABASE_URL to a PostgreSQL database, or TOOLC_STATE_DIR to a folder that outlives this process. With throwaway state, a retried write could run twice.',
    );
  }

  static inFolder(dir: string): Store {
    return new Store(async () => (await import('./sqlite.js')).openSqlite(dir), Secret.inFolder(dir));
  }

  static inMemory(): Store {
    return new Store(async () => (await import('./sqlite.js')).openSqlite(), Secret.random());
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.#use(({ db }) => work(db));
  }

  async write<T>(work: Work<T>): Promise<T> {
    try {
      const result = await this.#use((driver) => driver.write(work));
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

  async close(): Promise<void> {
    const driver = await this.#opening?.catch(() => undefined);
    this.#opening = undefined;
    this.open = () => Promise.reject(new Error('it has been closed'));
    await driver?.db.destroy();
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
