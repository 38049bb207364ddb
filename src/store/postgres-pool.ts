import type { PostgresPool } from 'kysely';
import pg from 'pg';
import { STORE_TIMEOUT_MS } from './driver.js';
import { Connector } from './postgres-connector.js';
import { connectionUrls } from './postgres-url.js';

/** A serialization failure, where a database's default isolation is strict, and a deadlock. Neither changed anything. */
const LOST_RACE = ['40001', '40P01'];
const MAX_ATTEMPTS = 20;
const READ_ONLY = '25006';

/** Connections that mend themselves: none is used again once it is broken, or leads to a node that takes no writes. */
export class Pool implements PostgresPool {
  readonly #connector: Connector;
  /** When each connection was made, and when a node last refused to write. */
  readonly #madeAt = new WeakMap<pg.PoolClient, number>();
  #readOnlyAt = -1;

  constructor(url: string, queryTimeoutMs = STORE_TIMEOUT_MS) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    const config = { connectionTimeoutMillis: STORE_TIMEOUT_MS, query_timeout: queryTimeoutMs, types };
    this.#connector = new Connector(connectionUrls(url), config, (client) =>
      this.#madeAt.set(client, performance.now()),
    );
  }

  async connect(): ReturnType<PostgresPool['connect']> {
    let client = await this.#connector.checkOut();
    // After a failover the address may lead to another node than it did when these were made.
    while ((this.#madeAt.get(client) as number) < this.#readOnlyAt) {
      client.release(true);
      client = await this.#connector.checkOut();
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

  end(): Promise<void> {
    return this.#connector.end();
  }
}
