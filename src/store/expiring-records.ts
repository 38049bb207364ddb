import { hash } from 'node:crypto';
import { type Clock, clockOf } from './clock.js';
import type { Store } from './store.js';

export interface ExpiringRecord<Content> {
  content: Content;
  markedAt: number | null;
  expiresAt: number;
}

/** An owner is hashed too: it can be all that an application says of a person, which is too long for PostgreSQL's index. */
export const digest = (text: string): string => hash('sha256', text, 'base64url');

export const recordId = (kind: string, name: string): string => digest(`${kind} ${name}`);

/** One kind of thing that is handed out under a name, and expires. Only the name's hash is kept. */
export class ExpiringRecords<Content> {
  readonly #clock: Clock;

  constructor(
    private readonly store: Store,
    private readonly kind: string,
  ) {
    this.#clock = clockOf(store);
  }

  /** Replaces any record of that name. */
  async put(name: string, content: Content, lifetimeMs: number, owner?: string): Promise<void> {
    const row = this.#rowOf(content, lifetimeMs, owner);
    await this.store.write((db) =>
      db
        .insertInto('tickets')
        .values({ id: this.#idOf(name), ...row })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute(),
    );
  }

  /** Leaves any record of that name as it is. Of all who try, in whichever process, one is given `true`. */
  async add(name: string, content: Content, lifetimeMs: number, owner?: string): Promise<boolean> {
    const added = await this.store.write((db) =>
      db
        .insertInto('tickets')
        .values({ id: this.#idOf(name), ...this.#rowOf(content, lifetimeMs, owner) })
        .onConflict((conflict) => conflict.column('id').doNothing())
        .returning('id')
        .executeTakeFirst(),
    );
    return added !== undefined;
  }

  async find(name: string): Promise<ExpiringRecord<Content> | undefined> {
    const row = await this.store.read((db) =>
      db.selectFrom('tickets').selectAll().where('id', '=', this.#idOf(name)).executeTakeFirst(),
    );
    if (!row || (await this.#clock.hasPassed(row.expires_at))) return undefined;
    return { content: JSON.parse(row.content), markedAt: row.marked_at, expiresAt: row.expires_at };
  }

  /** Of all who try, in whichever process, one is given `true`. With `lifetimeMs`, the record lasts that long from now. */
  async mark(name: string, lifetimeMs?: number): Promise<boolean> {
    if (!(await this.find(name))) return false;
    const now = this.#clock.latest();
    const { numUpdatedRows } = await this.store.write((db) =>
      db
        .updateTable('tickets')
        .set({ marked_at: now, expires_at: lifetimeMs && now + lifetimeMs })
        .where('id', '=', this.#idOf(name))
        .where('marked_at', 'is', null)
        .executeTakeFirstOrThrow(),
    );
    return numUpdatedRows > 0;
  }

  /** Deletes a record that is marked. Of all who try, one is given `true`. */
  async takeMarked(name: string): Promise<boolean> {
    if (!(await this.find(name))?.markedAt) return false;
    const { numDeletedRows } = await this.store.write((db) =>
      db
        .deleteFrom('tickets')
        .where('id', '=', this.#idOf(name))
        .where('marked_at', 'is not', null)
        .executeTakeFirstOrThrow(),
    );
    return numDeletedRows > 0;
  }

  /** Keeps a record for at least that long from now. With `disown`, it is nobody's from then on. */
  async extend(name: string, lifetimeMs: number, { disown = false } = {}): Promise<void> {
    const expiresAt = this.#clock.latest() + lifetimeMs;
    await this.store.write((db) =>
      db
        .updateTable('tickets')
        .set({ expires_at: expiresAt, owner: disown ? null : undefined })
        .where('id', '=', this.#idOf(name))
        .where('expires_at', '<', expiresAt)
        .execute(),
    );
  }

  async delete(name: string): Promise<void> {
    await this.store.write((db) => db.deleteFrom('tickets').where('id', '=', this.#idOf(name)).execute());
  }

  #rowOf(content: Content, lifetimeMs: number, owner?: string) {
    return {
      owner: owner ? digest(owner) : null,
      content: JSON.stringify(content),
      marked_at: null,
      expires_at: this.#clock.latest() + lifetimeMs,
    };
  }

  #idOf(name: string): string {
    return recordId(this.kind, name);
  }
}

export async function deleteRecordsOf(store: Store, owner: string): Promise<void> {
  await store.write((db) => db.deleteFrom('tickets').where('owner', '=', digest(owner)).execute());
}

/** Deletes an owner's records, but for the `kept` that expire last. */
export async function trimRecordsOf(store: Store, owner: string, kept: number): Promise<void> {
  await store.write((db) => {
    const owned = db.selectFrom('tickets').select('expires_at').where('owner', '=', digest(owner));
    return db
      .deleteFrom('tickets')
      .where('owner', '=', digest(owner))
      .where(
        'expires_at',
        '<',
        owned
          .orderBy('expires_at', 'desc')
          .limit(1)
          .offset(kept - 1),
      )
      .execute();
  });
}
