import { voidApprovalsOf } from './approvals.js';
import { deleteConnectionsOf } from './connections.js';
import { deleteRecordsOf } from './expiring-records.js';
import type { Store } from './store.js';
import type { User } from './users.js';

/** Ends all that someone who knew the user's password could have left behind. */
export async function signOutEverywhere(store: Store, user: User): Promise<void> {
  await deleteRecordsOf(store, user.id);
  await voidApprovalsOf(store, user.id);
  await deleteConnectionsOf(store, user.id);
}
