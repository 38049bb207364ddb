import { type Cipher, SecretUnavailable } from './cipher.js';
import type { Driver } from './driver.js';

/** The setting that holds a sealed value, which only the store's secret opens. */
const PROOF = 'secret_proof';
const CREDENTIALS_TRIED = 50;

const mismatch = () =>
  new SecretUnavailable(
    'This server\'s TOOLC_SECRET is missing, or is not the one that the store is encrypted with. Give it the right one. If that is lost, run "toolc secret reset".',
  );

/** What credentials are sealed for: they open for no other organization, record or origin. */
export function sealingContext(org: string, id: string, origin: string): string {
  return JSON.stringify([org, id, origin]);
}

/** The one secret of a store. The first to seal anything decides it, and a process with another seals nothing. */
export class Secret {
  /** Once known, it spares each check a search of the definitions. */
  #hasNoOlderCredentials = false;

  constructor(
    private readonly cipher: Cipher,
    private readonly store: Pick<Driver, 'read' | 'write'>,
  ) {}

  /** Encrypts a JSON value. It opens only with the same `context`, so it cannot be moved to another record. */
  async seal(value: unknown, context: string): Promise<string> {
    if (!(await this.check())) await this.#claim();
    return this.cipher.seal(value, context);
  }

  /** As `seal`, for what may be kept in the clear, and gives nothing where neither the server nor the store has a secret. */
  async sealIfPossible(value: unknown, context: string): Promise<string | undefined> {
    // Where the store has a secret, a server without it must not keep the value in the clear.
    await this.check();
    try {
      return await this.seal(value, context);
    } catch (error) {
      if (error instanceof SecretUnavailable && !process.env.TOOLC_SECRET) return undefined;
      throw error;
    }
  }

  open(sealed: string, context: string): Promise<unknown> {
    return this.cipher.open(sealed, context);
  }

  /** Rejects if the store has another secret. Gives whether it has this one on record. */
  async check(): Promise<boolean> {
    const proof = await this.store.read((db) =>
      db.selectFrom('settings').select('value').where('name', '=', PROOF).executeTakeFirst(),
    );
    const samples = proof ? [{ sealed: proof.value, context: PROOF }] : await this.#olderCredentials();
    if (samples.length === 0) return false;
    await Promise.any(samples.map(({ sealed, context }) => this.open(sealed, context))).catch(() => {
      throw mismatch();
    });
    if (!proof) await this.#claim();
    return true;
  }

  /** Makes this secret the store's. What another one sealed stays unreadable until it is sent again. */
  reset(): Promise<void> {
    return this.#record(true);
  }

  async #claim(): Promise<void> {
    await this.#record(false);
    // Another process may have come first.
    await this.check();
  }

  async #record(replaces: boolean): Promise<void> {
    const value = await this.cipher.seal(true, PROOF);
    await this.store.write((db) =>
      db
        .insertInto('settings')
        .values({ name: PROOF, value })
        .onConflict((it) => (replaces ? it.column('name').doUpdateSet({ value }) : it.column('name').doNothing()))
        .execute(),
    );
  }

  /** A database from before version 4 has no proof, so its stored credentials stand in for one. */
  async #olderCredentials(): Promise<{ sealed: string; context: string }[]> {
    if (this.#hasNoOlderCredentials) return [];
    const rows = await this.store.read((db) =>
      db
        .selectFrom('definitions')
        .select(['org', 'id', 'content'])
        .where('content', 'like', '%"auth":{"outline":%')
        .limit(CREDENTIALS_TRIED)
        .execute(),
    );
    const samples = rows.flatMap(({ org, id, content }) => {
      const { auth } = JSON.parse(content);
      return auth ? { sealed: auth.text, context: sealingContext(org, id, auth.origin) } : [];
    });
    this.#hasNoOlderCredentials = samples.length === 0;
    return samples;
  }
}
