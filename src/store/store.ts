import type { Kysely } from 'kysely';
import { SetupError } from '../catalog/setup-error.js';
import type { Tables } from './tables.js';

export type Database = Kysely<Tables>;

/** The store could not be read or written. Whatever needed it has not happened. */
export class StoreUnavailable extends Error {
  override name = 'StoreUnavailable';

  constructor(cause: unknown) {
    super(`The store cannot be reached: ${(cause as Error).message}`, { cause });
  }
}

/** toolc's own state. It connects on first use, and again after a failure to. */
export class Store {
  #opening: Promise<Database> | undefined;

  constructor(private readonly open: () => Promise<Database>) {}

  /** The store that the environment names, or else the one in `defaultDir`. */
  static fromEnvironment(defaultDir: string | undefined): Store {
    const dir = process.env.TOOLC_STATE_DIR || defaultDir;
    if (dir === undefined) {
      throw new SetupError('Set TOOLC_STATE_DIR to a folder that outlives this process: it holds the keys.');
    }
    return new Store(async () => (await import('./sqlite.js')).openSqlite(dir));
  }

  async use<T>(work: (db: Database) => Promise<T>): Promise<T> {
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

  async ping(): Promise<void> {
    await this.use((db) => db.selectFrom('schema_version').select('version').execute());
  }

  async close(): Promise<void> {
    const db = await this.#opening?.catch(() => undefined);
    this.#opening = undefined;
    await db?.destroy();
  }
}
