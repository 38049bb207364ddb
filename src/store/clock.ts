import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

const TICK_MS = 1000;
/** How old the store's time gets before a server writes it again, while nobody doubts it. */
const VOUCH_MS = 10_000;
/** Long enough for every running server to have seen a doubt, and answered it. */
const GRACE_MS = 2 * TICK_MS;
/** A server's clock that is this near to the store's time is believed. */
export const TOLERANCE_MS = 90_000;
/** One that is further off is believed once no server has agreed with the store for this long, as after a night's stop. */
const SETTLE_MS = 5 * 60_000;

const clocks = new WeakMap<Store, Clock>();

export function clockOf(store: Store): Clock {
  const clock = clocks.get(store) ?? new Clock(store);
  clocks.set(store, clock);
  return clock;
}

/**
 * The time that all the processes of a store go by. It is the wall clock's while that agrees with the time in the store,
 * and otherwise the store's, carried on by the monotonic clock. So no wall clock's jump moves it, not even the database's.
 */
export class Clock {
  /** The store's time, less the monotonic clock's. */
  #offset: number | undefined;
  #starting: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #ticking: Promise<unknown> | undefined;
  #isStopped = false;
  /** Set from when this server has told the store that its wall clock disagrees, until that agrees or is believed. */
  #doubt: { since: number; isOverruled: boolean; heard?: Promise<unknown> } | undefined;

  constructor(private readonly store: Store) {}

  /** Until this has resolved, the time is only the wall clock's. */
  ready(): Promise<void> | undefined {
    if (this.#offset !== undefined) return undefined;
    this.#starting ??= this.#start().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  now(): number {
    const wall = Date.now();
    const carried = this.#carried();
    if (carried === undefined) return wall;
    if (Math.abs(wall - carried) > TOLERANCE_MS) return carried;
    this.#offset = wall - performance.now();
    return wall;
  }

  /** What is due before this may go, whichever clock is right. */
  earliest(): number {
    return Math.min(Date.now(), this.now());
  }

  /** What is kept for a span from this is kept for long enough, whichever clock is right. */
  latest(): number {
    return Math.max(Date.now(), this.now());
  }

  /**
   * For what must neither outlast its time nor end before it. Where the two clocks differ on that, the wall clock is
   * right, as it is after a stop, unless another server stands by the store's time.
   */
  async hasPassed(time: number): Promise<boolean> {
    await this.ready();
    if (time <= this.earliest()) return true;
    if (time > this.latest()) return false;
    // A tick that is under way may have read the wall clock before it jumped.
    await this.#ticking;
    if (!this.#doubt) await this.#tick();
    await this.#heard();
    return time <= (this.#doubt?.isOverruled ? this.now() : Date.now());
  }

  /** A last tick lets processes that each live for moments settle a doubt between them. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    await this.#ticking;
    if (this.latest() - this.earliest() > TOLERANCE_MS) await this.#tick();
  }

  #carried(): number | undefined {
    return this.#offset === undefined ? undefined : Math.round(this.#offset + performance.now());
  }

  async #start(): Promise<void> {
    const tell = await this.#read();
    if (this.#isStopped) return;
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
    // Nobody waits for the write, and the next tick makes up for one that fails.
    this.#tick(tell);
  }

  /** A store that is down is logged by the requests that need it. */
  #tick(work = async () => (await this.#read())()): Promise<unknown> {
    this.#ticking ??= work()
      .catch(() => {})
      .finally(() => {
        this.#ticking = undefined;
      });
    return this.#ticking;
  }

  /** Sets this clock by the store's, and gives the function that sets the store's by this. */
  async #read(): Promise<() => Promise<void>> {
    const row = await this.store.read((db) => db.selectFrom('clock').selectAll().executeTakeFirst());
    const wall = Date.now();
    const carried = Math.max(row?.at ?? wall, this.#carried() ?? 0);
    const isBelieved = !row || Math.abs(wall - carried) <= TOLERANCE_MS || row.doubted_ms >= SETTLE_MS;
    const at = isBelieved ? wall : carried;
    this.#offset = at - performance.now();
    if (isBelieved) {
      this.#doubt = undefined;
      const isDue = !row || row.doubted_ms > 0 || Math.abs(at - row.at) >= VOUCH_MS;
      return async () => (isDue ? this.#write({ at, doubted_ms: 0 }) : undefined);
    }
    // An overruling lapses when the server that gave it stops repeating it.
    if (this.#doubt) this.#doubt.isOverruled = row.doubted_ms < (this.#doubt.isOverruled ? VOUCH_MS : 1);
    return async () => {
      const doubted_ms = row.doubted_ms + Math.max(1, Math.min(at - row.at, VOUCH_MS));
      // A doubt must not replace what another server has just vouched for.
      await this.#write({ at, doubted_ms }, row.at);
      this.#doubt ??= { since: performance.now(), isOverruled: false };
    };
  }

  /** Resolves once the other servers have had their say on this one's doubt. */
  #heard(): Promise<unknown> | undefined {
    const doubt = this.#doubt;
    if (!doubt) return undefined;
    doubt.heard ??= sleep(Math.max(0, doubt.since + GRACE_MS - performance.now())).then(() => this.#tick());
    return doubt.heard;
  }

  async #write(told: Omit<Tables['clock'], 'id'>, ifStillAt?: number): Promise<void> {
    await this.store.write((db) =>
      db
        .insertInto('clock')
        .values({ id: 1, ...told })
        .onConflict((conflict) => {
          const update = conflict.column('id').doUpdateSet(told);
          return ifStillAt === undefined ? update : update.where('clock.at', '=', ifStillAt);
        })
        .execute(),
    );
  }
}
