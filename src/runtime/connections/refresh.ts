// A refresh token may work only once, so replicas take turns by a lease in the connection's row.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deleteConnection, renewConnection, swapLease } from '../../store/connections.js';
import type { Store } from '../../store/store.js';
import { type Connection, grantOf, type Vault } from './vault.js';
import type { Vendor } from './vendor.js';

const POLL_MS = 100;
/** A lease's holder updates it this often. One that stops changing is abandoned, which can be seen without a shared clock. */
const HEARTBEAT_MS = 1000;
const ABANDONED_MS = 6000;
/** The new tokens are nowhere else, so a store that is down is tried again after each of these. */
const SAVE_WAITS_MS = [100, 400, 1500, 3000, 5000, 10_000];

/** Gives the connection that follows `stale`, whichever replica got it. Nothing if it has ended, or the vendor refuses. */
export async function refresh(
  store: Store,
  vault: Vault,
  vendor: Vendor,
  stale: Connection,
): Promise<Connection | undefined> {
  const { id, version } = stale.row;
  let seen = { lease: null as string | null, at: 0 };
  for (;;) {
    const current = await vault.find(vendor, id, stale);
    if (current?.row.version !== version) return current;
    const { lease } = current.row;
    if (lease !== seen.lease) seen = { lease, at: performance.now() };
    const isFree = lease === null || performance.now() - seen.at > ABANDONED_MS;
    const release = isFree && (await takeLease(store, current));
    if (!release) await sleep(POLL_MS);
    else if (!(await exchange(store, vault, vendor, current).finally(release))) return undefined;
  }
}

/** Gives the function that gives it back, unless another replica was first. */
async function takeLease(store: Store, { row }: Connection): Promise<(() => Promise<void>) | undefined> {
  let held = row.lease;
  async function swap(next: string | null): Promise<boolean> {
    const isSwapped = await swapLease(store, row, held, next);
    if (isSwapped) held = next;
    return isSwapped;
  }
  if (!(await swap(randomUUID()))) return undefined;
  // A lease that cannot be written lapses by itself.
  let beats: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    beats = beats.then(() => swap(randomUUID())).catch(() => {});
  }, HEARTBEAT_MS).unref();
  return async () => {
    clearInterval(timer);
    await beats.then(() => swap(null)).catch(() => {});
  };
}

/** Gives `false` if the vendor refuses in words that leave open whether the connection has ended. */
async function exchange(store: Store, vault: Vault, vendor: Vendor, { row, grant }: Connection): Promise<boolean> {
  const askedAt = Date.now();
  const answer = await vendor.ask({ grant_type: 'refresh_token', refresh_token: grant.refreshToken as string });
  if ('error' in answer) {
    if (answer.isFinal) await deleteConnection(store, row.id, row.version);
    return answer.isFinal;
  }
  const save = async () =>
    renewConnection(store, row, await vault.seal(vendor, row.id, grantOf(answer, askedAt, grant)));
  await SAVE_WAITS_MS.reduce((tried, wait) => tried.catch(() => sleep(wait).then(save)), save());
  return true;
}
