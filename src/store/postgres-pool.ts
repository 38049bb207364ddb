import type { PostgresPool } from 'kysely';
import pg from 'pg';
import { STORE_TIMEOUT_MS } from './driver.js';
import { connectionUrls } from './postgres-url.js';

/** A serialization failure, where a database's default isolation is strict, and a deadlock. Neither changed anything. */
const LOST_RACE = ['40001', '40P01'];
const MAX_ATTEMPTS = 20;
const READ_ONLY = '25006';
const NOT_AUTHORIZED = '28000';

/** Connections that mend themselves: none is used again once it is broken, or leads to a node that takes no writes. */
export class Pool implements PostgresPool {
  /** One for each way to connect, with the one that worked last at the front. */
  #pools: pg.Pool[];
  /** When each connection was made, and when a node last refused to write. */
  readonly #madeAt = new WeakMap<pg.PoolClient, number>();
  #readOnlyAt = -1;

  constructor(url: string, queryTimeoutMs = STORE_TIMEOUT_MS) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.#pools = connectionUrls(url).map((connectionString) =>
      new pg.Pool({
        connectionString,
        application_name: 'toolc',
        connectionTimeoutMillis: STORE_TIMEOUT_MS,
        query_timeout: queryTimeoutMs,
        keepAlive: true,
        allowExitOnIdle: true,
        types,
      })
        // A broken connection fails the query that needs it. Unheard, its event would also end the process.
        .on('error', () => {})
        .on('connect', (client) =>
          this.#madeAt.set(
            client.on('error', () => {}),
            performance.now(),
          ),
        ),
    );
  }

  async connect(): ReturnType<PostgresPool['connect']> {
    let client = await this.#checkOut();
    // After a failover the address may lead to another node than it did when these were made.
    while ((this.#madeAt.get(client) as number) < this.#readOnlyAt) {
      client.release(true);
      client = await this.#checkOut();
    }
    // A connection whose query got no answer is still waiting for that, and would hold up whoever used it next.
    let broken: Error | undefined;
    const query = async (text: string, values: unknown[]): Promise<pg.QueryResult> => {
      for (let attempt = 1; broken === undefined; attempt++) {
        try {
          return await client.query(text, values);
        } catch (error) {
          if (!(error instanceof pg.DatabaseError)) broken = error as Error;
          else if (error.code === READ_ONLY) this.#readOnlyAt = performance.now();
          if (!LOST_RACE.includes((error as pg.DatabaseError).code ?? '') || attempt === MAX_ATTEMPTS) throw error;
        }
      }
      throw broken;
    };
    return { query: query as never, release: () => client.release(broken) };
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  async #checkOut(): Promise<pg.PoolClient> {
    const [first, second] = this.#pools as [pg.Pool, pg.Pool?];
    try {
      return await first.connect();
    } catch (error) {
      // pg gives no code to a server's refusal of TLS.
      const { code, message } = error as pg.DatabaseError;
      if (!second || !(code === NOT_AUTHORIZED || /SSL/.test(message))) throw error;
      const client = await second.connect();
      this.#pools = [second, first];
      return client;
    }
  }
}
