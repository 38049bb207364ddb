import pg from 'pg';

const NOT_AUTHORIZED = '28000';

/** A pool that tries each of `connectionUrls` in turn. */
export class Connector {
  /** One for each way to connect, with the one that worked last at the front. */
  #pools: pg.Pool[];

  constructor(urls: string[], config: pg.PoolConfig = {}, onConnect?: (client: pg.PoolClient) => void) {
    this.#pools = urls.map((connectionString) =>
      new pg.Pool({ connectionString, application_name: 'toolc', keepAlive: true, allowExitOnIdle: true, ...config })
        // A broken connection fails the query that needs it. Unheard, its event would also end the process.
        .on('error', () => {})
        .on('connect', (client) => {
          client.on('error', () => {});
          onConnect?.(client);
        }),
    );
  }

  async checkOut(): Promise<pg.PoolClient> {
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

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }
}
